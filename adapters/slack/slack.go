// Package slack connects Parley to a Slack workspace, over Socket Mode or signed
// HTTP requests.
package slack

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/internal/cache"
	"github.com/parley/parley/adapters/internal/network"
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

type adapter struct {
	api         *slackapi.Client
	client      *http.Client
	endpoint    *url.URL
	botToken    string
	log         *slog.Logger
	drops       *dropped.Reporter
	refusals    *dropped.Reporter // of requests that are not known to be for this app
	socketMode  bool
	credentials credentials
	timing      timing
	streaming   feature
	agentView   feature

	self     atomic.Pointer[identity]
	running  atomic.Bool
	dispatch atomic.Pointer[dispatcher] // nil until Run has signed in
	sockets  atomic.Int32               // connections that Slack has greeted

	profiles *cache.Lookups[account]
	channels *cache.Lookups[conversation]
	groups   *cache.Lookups[[]string]          // of members
	handles  *cache.Lookups[map[string]string] // of groups

	fullMembers *cache.Lookups[map[string]bool] // of the workspace
	teams       *cache.Lookups[[]string]        // of the organisation
	groupTeams  *lru.Cache[string, string]      // where each group was found

	streams  *lru.Cache[string, stream]
	statuses *lru.Cache[string, string] // what each thread's status was last set for
}

var _ interface {
	adapters.Adapter
	platform.Browser
	platform.Connection
	platform.Directory
	platform.Downloader
	health.Examiner
	platform.Historian
	platform.Indicator
	platform.Installed
	platform.SelfNamer
	platform.Pacer
	platform.Recaller
	platform.Rechecker
	platform.Resolver
	platform.RichSender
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
	client := &http.Client{
		Timeout:   callTimeout,
		Transport: network.NewTransport(5 * time.Second),
		// A redirect would send the post, and the token in it, a second time.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	a := &adapter{
		api: slackapi.New(botToken, slackapi.OptionAppLevelToken(appToken),
			slackapi.OptionAPIURL(endpoint.String()), slackapi.OptionHTTPClient(bearer{client, endpoint.String(), botToken})),
		client:      client,
		endpoint:    endpoint,
		botToken:    botToken,
		streaming:   feature{name: "streaming", wanted: config.Streaming},
		agentView:   feature{name: "agent view", wanted: config.AgentView},
		log:         cmp.Or(config.Logger, slog.Default()).With("platform", "slack"),
		socketMode:  appToken != "",
		credentials: given,
		streams:     cache.NewLRU[stream](maxStreams),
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
	a.profiles = cache.NewLookups[account](maxCached, a.keepFor)
	a.channels = cache.NewLookups[conversation](maxCached, a.keepFor)
	a.groups = cache.NewLookups[[]string](maxCached, a.keepFor)
	a.handles = cache.NewLookups[map[string]string](maxCached, a.keepFor)
	a.fullMembers = cache.NewLookups[map[string]bool](1, a.keepFor)
	a.teams = cache.NewLookups[[]string](1, a.keepFor)
	a.groupTeams = cache.NewLRU[string](maxCached)
	return a, nil
}

func (*adapter) Name() string { return "slack" }

func apiEndpoint(setting string) (*url.URL, error) {
	endpoint := cmp.Or(strings.TrimSpace(setting), slackapi.APIURL)
	parsed, err := url.Parse(strings.TrimRight(endpoint, "/") + "/")
	if err != nil || !network.IsWebURL(parsed) {
		return nil, errors.New("slack: SLACK_API_URL must be an http or https address, such as " + slackapi.APIURL)
	}
	return parsed, nil
}
