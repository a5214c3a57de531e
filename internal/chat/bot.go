// Package chat assembles a bot from its parts, runs its adapters and reports its health.
// The parts keep the promise that every accepted message gets one outcome, in order.
//
// A mention goes through these files:
//
//	intake/intake.go    decides that it is for the bot, and queues it as an entry
//	worker/pool.go      claims its session
//	worker/worker.go    makes one attempt at the session's next job, and ends the lease
//	worker/job.go       picks the work by the entry's kind
//	worker/turn.go      has the engine answer and store the turn
//	reply/deliver.go    puts the text on the platform
//
// Intake and the worker share three packages: entry is the queue's content, gate checks
// access and runs commands, and history applies edits and deletions.
package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/access"
	"github.com/parley/parley/internal/chat/budgets"
	"github.com/parley/parley/internal/chat/catchup"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/consent"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/gate"
	"github.com/parley/parley/internal/chat/history"
	"github.com/parley/parley/internal/chat/intake"
	"github.com/parley/parley/internal/chat/reading"
	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/chat/worker"
	"github.com/parley/parley/internal/document"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
)

// Config is what a bot needs.
type Config struct {
	Backend  store.Backend
	Engine   *engine.Engine
	Runner   *command.Runner
	Adapters []adapters.Adapter
	Rules    locate.Rules
	Access   access.Policy
	Manners  Manners
	Limits   Limits
	Logger   *slog.Logger
	// ReadFile is the Read of the process's document.Reader. If it is nil, only text files are read.
	ReadFile document.ReadFunc
}

// Manners say when the bot speaks without a mention, and what it shows.
type Manners struct {
	Follow intake.Following
	// ChannelFollow overrides Follow by channel ID.
	ChannelFollow map[string]intake.Following
	// NoButtons leaves Stop, Retry and the buttons for feedback off the answers.
	NoButtons bool
}

// Limits keep any message from blocking a session, or the process, for good.
type Limits struct {
	Concurrency  int           // turns at once in this process
	Attempts     int           // tries at a turn that keeps dying
	SessionDepth int           // messages waiting in one session
	TotalDepth   int           // messages waiting in all
	MaxAge       time.Duration // the longest wait for a turn, and again for its delivery
	Drain        time.Duration // how long a stopping bot goes on with its turns
}

// Bot is one instance. Any number of them can share a backend.
type Bot struct {
	// Adapters are those of the Config.
	Adapters []adapters.Adapter

	connections []*connection
	pool        *worker.Pool
	drain       time.Duration
	storeHealth storeHealth
	// These say whether the instance has finished starting and has not begun to stop.
	runningSince atomic.Pointer[time.Time] // nil before Run, and once it is told to stop
	wasReady     atomic.Bool
}

// New returns a bot that is ready to run.
func New(config Config) (*Bot, error) {
	limits := config.Limits
	if min(limits.Concurrency, limits.Attempts, limits.SessionDepth, limits.TotalDepth) < 1 || limits.MaxAge <= 0 {
		return nil, errors.New("bot: every limit must be above zero")
	}
	if config.ReadFile == nil {
		config.ReadFile = document.ReadText
	}
	b := &Bot{
		Adapters:    config.Adapters,
		pool:        worker.NewPool(config.Engine.Leases, limits.Concurrency, config.Logger),
		drain:       limits.Drain,
		storeHealth: storeHealth{backend: config.Backend, log: config.Logger},
	}
	var gates []*gate.Gate
	for _, able := range platform.Together(config.Adapters) {
		if err := b.checkRoomFor(able); err != nil {
			return nil, fmt.Errorf("bot: %w", err)
		}
		c := assemble(config, able, b.pool.Wake)
		b.connections = append(b.connections, c)
		b.pool.Add(c.worker)
		gates = append(gates, c.intake.Gate)
	}
	for _, g := range gates {
		g.All = gates
	}
	return b, nil
}

// checkRoomFor returns an error if an adapter cannot run beside those that the bot has.
func (b *Bot) checkRoomFor(adapter *platform.Adapter) error {
	label := adapter.Label()
	if label == "" || slices.ContainsFunc(b.connections, func(c *connection) bool { return c.adapter.Label() == label }) {
		return fmt.Errorf("each adapter needs a name of its own, or on Slack an ID, and %q is not one", label)
	}
	for _, c := range b.connections {
		if c.adapter.Name() != adapter.Name() {
			continue
		}
		if err := c.adapter.Clash(adapter.Adapter); err != nil {
			return err
		}
	}
	return nil
}

// assemble builds the parts that serve one adapter.
func assemble(config Config, adapter *platform.Adapter, wake func()) *connection {
	limits, manners := config.Limits, config.Manners
	log := config.Logger.With("platform", adapter.Name())
	if label := adapter.Label(); label != adapter.Name() {
		log = log.With("app", label)
	}
	entries := &entry.Queue{
		Store: config.Backend.Queue(), Meters: config.Backend.Meters(), Adapter: adapter, Rules: config.Rules,
		SessionDepth: limits.SessionDepth, TotalDepth: limits.TotalDepth,
	}
	policy := config.Access
	policy.NoOutsideAdmins = adapter.HasSiblings()
	guard := &gate.Gate{
		Adapter: adapter, Policy: policy, Teams: config.Rules.Teams, Library: config.Engine.Library, Runner: config.Runner, Log: log,
		Names: config.Engine.Names,
	}
	reading.Serve(config.Engine.Sets(), reading.Platform{Gate: guard, Queue: entries, Engine: config.Engine})
	editor := &history.Editor{Queue: entries, Engine: config.Engine, Mutes: config.Runner.Mutes, Wake: wake}
	replies := &reply.Sender{
		Adapter: adapter, Meters: config.Backend.Meters(), OwnLane: entries.OwnLane, Log: log,
		NoButtons: manners.NoButtons, TurnTimeout: config.Engine.Timeout(), CrowdedAt: limits.Concurrency / 2,
	}
	records := config.Backend.Records()
	consents := entry.Consents{Requests: consent.Requests{Records: records}, Due: entry.Due{Queue: entries, Records: records}, Wake: wake}
	c := &connection{adapter: adapter, log: log}
	guard.IsStopped = func() bool { return !c.canDeliver() }
	c.intake = &intake.Intake{
		Queue: entries, Gate: guard, History: editor, Replies: replies, Engine: config.Engine, Mutes: config.Runner.Mutes, Wake: wake, Log: log,
		Consents:  consents,
		Following: func(channel string) intake.Following { return cmp.Or(manners.ChannelFollow[channel], manners.Follow) },
	}
	c.catchUp = &catchup.Watcher{Queue: entries, Inbox: c.intake, Records: records, Engine: config.Engine, Log: log}
	c.budgets = &budgets.Watcher{Due: consents.Due, Gate: guard, Engine: config.Engine, Wake: wake, Log: log}
	c.worker = &worker.Worker{
		Queue: entries, Gate: guard, History: editor, Replies: replies, Engine: config.Engine, Mutes: config.Runner.Mutes, Log: log,
		Attempts: limits.Attempts, MaxAge: limits.MaxAge, CanDeliver: c.canDeliver, Finished: c.intake.Finished, ReadFile: config.ReadFile,
		Consents: consents,
	}
	return c
}

// Run serves until ctx ends. It then stops listening, goes on with its turns for
// Limits.Drain, and hands the rest over. An adapter that fails leaves the others
// running; Run returns an error when none is left that may yet recover.
func (b *Bot) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	b.runningSince.Store(new(time.Now()))
	context.AfterFunc(ctx, func() { b.runningSince.Store(nil) })
	stopIfAllLost := func() {
		if b.lost() != nil {
			stop()
		}
	}
	var listeners sync.WaitGroup
	for _, c := range b.connections {
		c.intake.Open(ctx, b.drain)
		defer c.intake.Close()
		listeners.Go(func() { c.keepListening(ctx, stopIfAllLost) })
		listeners.Go(func() { c.watchToken(ctx) })
		listeners.Go(func() { c.catchUp.Run(ctx) })
		listeners.Go(func() { c.budgets.Run(ctx) })
		listeners.Go(func() { c.intake.Gate.RecordTeams(ctx) })
		listeners.Go(func() { c.intake.Gate.KeepWorkspaceNames(ctx) })
		listeners.Go(func() { c.worker.WatchAbandoned(ctx) })
		listeners.Go(func() { c.worker.WatchDue(ctx) })
	}
	b.pool.Run(ctx, b.drain)
	listeners.Wait()
	return b.lost()
}

// lost returns the adapters' failures once each has failed for good. A denial at start-up
// counts as that: it is most likely a wrong setting, which the operator should hear of at once.
func (b *Bot) lost() error {
	var failures []error
	for _, c := range b.connections {
		failure := c.failed()
		if failure == nil || isDenied(failure) && c.worked.Load() {
			return nil
		}
		failures = append(failures, failure)
	}
	return errors.Join(failures...)
}
