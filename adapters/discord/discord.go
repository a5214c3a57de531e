// Package discord connects Parley to Discord: messages arrive over the gateway,
// and slash commands over the gateway or as signed HTTP requests.
package discord

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/internal/cache"
	"github.com/parley/parley/internal/health"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/dropped"
)

// Config holds the credentials of one Discord application, and how it behaves.
type Config struct {
	// BotToken is the token of the application's bot. It is required.
	BotToken string
	// APIURL replaces https://discord.com/api/, for a proxy or a test.
	APIURL string
	// PublicKey is the application's, in hexadecimal. With it, interactions are
	// also taken as signed HTTP requests.
	PublicKey string
	// Shards is the number of gateway connections that each instance keeps. If it
	// is 0, Discord's recommendation is followed.
	Shards int
	// InPlace answers a mention in its channel, instead of opening a thread.
	InPlace bool
	// Servers are served by a public application although its owner, or its owning
	// team, has no member in them. It refuses any other such server.
	Servers []string
	// AllowedIDs are the servers, categories, channels and roles that access rules
	// allow. A server that holds one counts as one of Servers.
	AllowedIDs []string
	// Logger defaults to slog.Default. It is given no secret and no message text.
	Logger *slog.Logger
}

const (
	maxShards = 256
	tokenFix  = "set DISCORD_BOT_TOKEN to the token under the application's Bot page in the Developer Portal"
	intentFix = "switch on Message Content Intent under the application's Bot page in the Developer Portal; from 10,000 users, apply for it there"
)

// adapter holds the connection to Discord. Each embedded part gives it one ability.
type adapter struct {
	*gatekeeper
	*historyReader
	*poster

	config   Config
	timing   timing
	log      *slog.Logger
	drops    *dropped.Reporter
	rest     *discordgo.Session
	known    *lookups
	messages *messageReader

	running      atomic.Bool
	gateway      atomic.Pointer[gateway]      // nil until Run has signed in
	interactions atomic.Pointer[interactions] // nil unless Run is running
	// application is the ID of the token's application, and nil until Run has learnt it.
	application atomic.Pointer[string]
}

var _ interface {
	health.Examiner
	platform.Browser
	platform.Connection
	platform.DirectOpener
	platform.Directory
	platform.Downloader
	platform.FileSender
	platform.Finder
	platform.Gatekeeper
	platform.Historian
	platform.Indicator
	platform.Installed
	platform.Pacer
	platform.Placer
	platform.PostPooler
	platform.Reacher
	platform.Recaller
	platform.Rechecker
	platform.Resolver
	platform.RichSender
	platform.Roster
	platform.SelfNamer
	platform.WorkspaceLister
} = (*adapter)(nil)

// timing holds the waits and limits that tests shorten.
type timing struct {
	firstRetry time.Duration
	handshake  time.Duration // for a new connection to become ready
	heartbeat  time.Duration // at most, for the answer to a heartbeat
	login      time.Duration // between logins: Discord's 5 s and a margin
	drain      time.Duration // for buffered events, once Run is told to stop
	buffered   int           // events that may wait for the store
}

// New checks config and returns the adapter. It does not use the network: Run
// reports a token that Discord refuses.
func New(config Config) (adapters.Adapter, error) {
	config.BotToken = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(config.BotToken), "Bot "))
	config.APIURL = strings.TrimSpace(config.APIURL)
	config.PublicKey = strings.TrimSpace(config.PublicKey)
	switch {
	case config.BotToken == "":
		return nil, errors.New("discord: the bot token is missing: " + tokenFix)
	case config.Shards < 0 || config.Shards > maxShards:
		return nil, fmt.Errorf("discord: the number of shards must be from 1 to %d, or 0 to follow Discord's recommendation", maxShards)
	}
	rest, err := newRESTClient(config)
	if err != nil {
		return nil, err
	}
	log := cmp.Or(config.Logger, slog.Default()).With("platform", "discord")
	known := newLookups(rest)
	messages := &messageReader{known: known}
	return &adapter{
		gatekeeper:    &gatekeeper{known: known, log: log, servers: config.Servers, allowedIDs: config.AllowedIDs},
		historyReader: &historyReader{rest: rest, known: known, messages: messages, titles: cache.NewLRU[string](maxRecent)},
		poster:        newPoster(rest, known, log),
		config:        config,
		log:           log,
		drops:         dropped.NewReporter(log),
		rest:          rest,
		known:         known,
		messages:      messages,
		timing: timing{
			firstRetry: 250 * time.Millisecond,
			handshake:  20 * time.Second,
			heartbeat:  15 * time.Second,
			login:      5250 * time.Millisecond,
			drain:      3 * time.Second,
			buffered:   10_000,
		},
	}, nil
}

func (*adapter) Name() string { return "discord" }
