package bridge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat"
	"github.com/parley/parley/internal/chat/access"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/reading"
	"github.com/parley/parley/internal/document"
	"github.com/parley/parley/internal/tools/web"
)

// botLimits are the stock bot's defaults.
var botLimits = chat.Limits{Concurrency: 2000, Attempts: 5, SessionDepth: 50, TotalDepth: 10_000, MaxAge: time.Hour, Drain: closingGrace}

// BotConfig describes a [Bot].
type BotConfig struct {
	// Adapters has one for each platform or Slack app, and at least one.
	Adapters []adapters.Adapter
	Access   Access
}

// Access says who may use a [Bot], and where. The zero value lets in every full
// member, anywhere but in channels shared with another organisation.
type Access struct {
	// Admins may change the library of contexts, as the platform's own admins may.
	// They are IDs of people, Slack user groups and Discord roles.
	Admins []string
	// Deny wins. Of Allow, the workspaces, the places (categories and channels
	// together) and the people (roles and users together) each apply if any is listed.
	Allow, Deny IDs
	// NoDirectMessages refuses direct messages.
	NoDirectMessages bool
	// Guests lets in Slack's guests.
	Guests bool
	// SharedChannels lets the bot work in channels shared with another organisation.
	SharedChannels bool
}

// IDs names things on any platform. Workspaces include Discord's servers, and Roles
// include Slack's user groups.
type IDs struct {
	Workspaces, Categories, Channels, Roles, Users []string
}

// Bot answers on chat platforms with a [Bridge]'s model, state and tools. Each
// thread or direct conversation there is a session. It has all of Parley's commands,
// so whoever may use it can print, set and clear the state of their conversation.
type Bot struct {
	core    *core
	bot     *chat.Bot
	handler http.Handler
	started atomic.Bool
}

// Bot checks config and returns a bot that is ready to run. Accepted messages outlast
// a crash only with a redis or sqlite store.
func (b *Bridge[S]) Bot(config BotConfig) (*Bot, error) {
	if len(config.Adapters) == 0 || slices.Contains(config.Adapters, nil) {
		return nil, errors.New("bot: it needs at least one adapter, and none may be nil")
	}
	if b.noSchema != nil {
		return nil, fmt.Errorf("bot: its state commands need a JSON Schema of the state's type: %w", b.noSchema)
	}
	files := document.NewReader()
	b.firstBot.Do(func() { b.engine.Library.Extract = document.ReadFunc(files.Read).ForContext })
	// The only error is that an earlier Bot has added the set.
	_ = b.engine.Sets().Add(reading.NewSet())
	_ = b.engine.Sets().Add(web.New(web.Config{ReadFile: files.Read}))
	rules := config.Access
	inner, err := chat.New(chat.Config{
		Backend:  b.backend,
		Engine:   b.engine,
		Runner:   command.NewRunner(b.engine, b.backend.Records(), nil, b.logger),
		Adapters: config.Adapters,
		Logger:   b.logger,
		ReadFile: files.Read,
		Access: access.Policy{
			Admins: rules.Admins, Allow: access.List(rules.Allow), Deny: access.List(rules.Deny),
			NoDirectMessages: rules.NoDirectMessages, Guests: rules.Guests, SharedChannels: rules.SharedChannels,
		},
		Limits: botLimits,
	})
	if err != nil {
		return nil, err
	}
	return &Bot{core: b.core, bot: inner, handler: inner.Handler()}, nil
}

// Run serves until ctx ends or the Bridge is closed. It then goes on with its turns
// for up to 20 seconds, leaves the rest in the queue and returns nil. An adapter that
// fails leaves the others running; Run returns an error when none is left. A Bot runs
// only once.
func (b *Bot) Run(ctx context.Context) error {
	if b.started.Swap(true) {
		return errors.New("run the bot: it has been run already")
	}
	return b.core.call(ctx, "run the bot", b.bot.Run)
}

// Handler serves the adapters' webhooks, /healthz and /readyz while the bot runs. It
// is safe to make public. Slack's Socket Mode and Discord's gateway do not need it.
func (b *Bot) Handler() http.Handler { return b.handler }
