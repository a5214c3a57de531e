// Package chat assembles a bot from its parts, runs its adapters and reports its health.
// The parts keep the promise that every accepted message gets one outcome, in order.
//
// A mention goes through these files:
//
//	intake/intake.go    queues it as an entry, once addressee.go finds that it is for the bot
//	worker/pool.go      claims its session, in the call that queues it if there is room
//	worker/worker.go    makes one attempt at the session's next job, and ends the lease
//	worker/job.go       picks the work by the entry's kind
//	worker/turn.go      has the engine answer and store the turn
//	reply/deliver.go    puts the text on the platform
//
// Intake and the worker share three packages: entry is the queue's content, gate checks
// access and runs commands, and history applies edits and deletions.
package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/gate"
	"github.com/parley/parley/internal/chat/worker"
	"github.com/parley/parley/internal/document"
	"github.com/parley/parley/internal/platform"
)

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
		pool:        worker.NewPool(config.Backend.Queue(), config.Engine.Leases, limits.Concurrency, config.Logger),
		drain:       limits.Drain,
		storeHealth: storeHealth{backend: config.Backend, log: config.Logger},
	}
	var gates []*gate.Gate
	for _, able := range platform.Together(config.Adapters) {
		if err := b.checkRoomFor(able); err != nil {
			return nil, fmt.Errorf("bot: %w", err)
		}
		c := assemble(config, able, b.pool)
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
