// Package slack connects Parley to a Slack workspace, over Socket Mode or signed
// HTTP requests.
package slack

import (
	"cmp"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/internal/cache"
	"github.com/parley/parley/internal/health"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/dropped"
	"github.com/parley/parley/internal/platform/slackapp"
)

// Config holds the credentials of one installed Slack app.
type Config struct {
	// ID tells the apps of one bot apart, and may be empty for one of them. Logs and
	// probes call the app slack.workspaces.ID. Nothing stored depends on it.
	ID string
	// BotToken is the bot user's token (xoxb-). It is required.
	BotToken string
	// AppToken is an app-level token (xapp-). It selects Socket Mode.
	AppToken string
	// SigningSecret selects signed HTTP requests, unless AppToken is set.
	SigningSecret string
	// APIURL replaces https://slack.com/api/, for a proxy or a test.
	APIURL string
	// Streaming shows a slow answer through Slack's native streaming, in place of
	// edits, where Slack allows it.
	Streaming bool
	// AgentView shows a status, a title and a stop button in each thread, and answers
	// each direct message in a thread. The app must be declared an agent.
	AgentView bool
	// Logger defaults to slog.Default. It is given no secret and no message text.
	Logger *slog.Logger
}

const callTimeout = 15 * time.Second

// timing holds the deadlines that tests shorten.
type timing struct {
	receive    time.Duration // for work before an acknowledgement, inside the 3 s that Slack waits
	ping       time.Duration // between our pings on a socket
	silence    time.Duration // without a whole frame, after which a socket is closed
	firstRetry time.Duration
	directory  time.Duration // for which a person, channel or group is remembered
}

// adapter holds the connection to Slack. Each embedded part gives it one ability.
type adapter struct {
	*directory
	*readership

	api          *slackapi.Client
	web          *webAPI
	installation *installation
	streamer     *streamer

	credentials credentials
	socketMode  bool
	timing      timing
	log         *slog.Logger
	drops       *dropped.Reporter
	refusals    *dropped.Reporter // of requests that are not known to be for this app

	agentView feature
	statuses  *lru.Cache[string, string] // what each thread's status was last set for

	running  atomic.Bool
	dispatch atomic.Pointer[dispatcher] // nil until Run has signed in
	sockets  atomic.Int32               // connections that Slack has greeted
}

var _ interface {
	adapters.Adapter
	health.Examiner
	platform.Browser
	platform.Connection
	platform.DirectOpener
	platform.Directory
	platform.Downloader
	platform.FileSender
	platform.Finder
	platform.Historian
	platform.Indicator
	platform.Installed
	platform.Pacer
	platform.Recaller
	platform.Rechecker
	platform.Resolver
	platform.RichSender
	platform.Roster
	platform.SelfNamer
	platform.Sibling
	platform.Whisperer
	platform.WorkspaceLister
} = (*adapter)(nil)

// New checks config and returns the adapter. It does not use the network: Run
// reports a token that Slack refuses.
func New(config Config) (adapters.Adapter, error) {
	botToken, appToken := strings.TrimSpace(config.BotToken), strings.TrimSpace(config.AppToken)
	given := credentials{Settings: slackapp.Settings(config.ID), BotToken: botToken, AppToken: appToken, SigningSecret: strings.TrimSpace(config.SigningSecret)}
	if err := given.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", given.Settings.Section(), err)
	}
	endpoint, err := apiEndpoint(config.APIURL)
	if err != nil {
		return nil, err
	}
	web := newWebAPI(endpoint, botToken, appToken)
	a := &adapter{
		api:         web.api,
		web:         web,
		agentView:   feature{name: "agent view", wanted: config.AgentView},
		log:         cmp.Or(config.Logger, slog.Default()).With("platform", "slack"),
		socketMode:  appToken != "",
		credentials: given,
		statuses:    cache.NewLRU[string](maxStreams),
		timing: timing{
			receive:    2500 * time.Millisecond,
			ping:       5 * time.Second,
			silence:    20 * time.Second,
			firstRetry: 250 * time.Millisecond,
			directory:  5 * time.Minute,
		},
	}
	a.refusals = dropped.NewReporter(a.log)
	if config.ID != "" {
		a.log = a.log.With("app", a.Label())
	}
	a.drops = dropped.NewReporter(a.log)
	a.installation = &installation{api: web.api, agentView: config.AgentView, teams: cache.NewLookups[[]string](1, a.keepFor)}
	a.directory = newDirectory(web, a.installation, a.keepFor)
	a.readership = &readership{web: web, installation: a.installation, fullMembers: cache.NewLookups[map[string]bool](1, a.keepFor)}
	a.streamer = &streamer{
		api: web.api, directory: a.directory, log: a.log,
		streaming: feature{name: "streaming", wanted: config.Streaming}, streams: cache.NewLRU[stream](maxStreams),
	}
	return a, nil
}

func (*adapter) Name() string { return "slack" }
