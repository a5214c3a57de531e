package rig

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing/synctest"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
)

// The settings of every instance, unless a test changes them.
const (
	Lease  = 10 * time.Second
	MaxAge = time.Hour
)

// Instance is one running bot, as its adapter sees it.
type Instance struct {
	platform.Host
	Engine  *engine.Engine
	link    *link
	stop    context.CancelFunc
	stopped chan struct{}
}

// Start runs another instance until the test ends.
func (r *Rig) Start(changes ...func(*chat.Config)) *Instance {
	r.t.Helper()
	link := &link{Queue: r.Backend.Queue()}
	backend := linkedBackend{r.Backend, link}
	log := slog.New(slog.NewTextHandler(r.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	items, err := library.New(backend.Records(), nil)
	r.Check(err)
	turns, err := engine.New(engine.Config{
		Backend: backend, Library: items, Logger: log, Models: []engine.ModelConfig{{Name: engine.DefaultModel, Streamer: r.Model}},
		Budget: prompt.Budget{Messages: cmp.Or(r.Messages, 100), Tokens: cmp.Or(r.Tokens, 64000)}, Summaries: r.Model.Summarize != nil,
		Lease: Lease, Timeout: 10 * time.Minute, ToolTimeout: time.Minute, ToolRounds: 5, ToolSets: r.ToolSets, Limits: r.Limits,
	})
	r.Check(err)
	adapter := connection{Chat: r.Chat, hosts: make(chan platform.Host)}
	config := chat.Config{
		Backend: backend, Engine: turns, Logger: log, Adapters: []adapters.Adapter{adapter},
		Runner: &command.Runner{
			Engine: turns, Mutes: command.Mutes{Records: backend.Records()}, Logger: log,
			Schedules: schedule.Book{Records: backend.Records(), Library: items},
		},
		Limits: chat.Limits{Concurrency: 100, Attempts: 5, SessionDepth: 50, TotalDepth: 1000, MaxAge: MaxAge},
	}
	for _, change := range changes {
		change(&config)
	}
	bot, err := chat.New(config)
	r.Check(err)
	ctx, stop := context.WithCancel(r.t.Context())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := bot.Run(ctx); err != nil {
			r.t.Error(err)
		}
		turns.Close(ctx)
	}()
	r.Bot = &Instance{Host: <-adapter.hosts, Engine: turns, link: link, stop: stop, stopped: stopped}
	r.t.Cleanup(r.Bot.Stop)
	synctest.Wait()
	return r.Bot
}

// Stop ends the instance as SIGTERM does.
func (i *Instance) Stop() {
	i.stop()
	<-i.stopped
}

// Kill ends the instance with no word to the queue, so its leases have to run out.
func (i *Instance) Kill() {
	i.Disconnect()
	i.Stop()
}

// Disconnect makes the instance's calls about leases fail. Its turns go on.
func (i *Instance) Disconnect() { i.link.down.Store(true) }

// Reconnect undoes Disconnect.
func (i *Instance) Reconnect() { i.link.down.Store(false) }

// LoseFinishes leaves each job in the queue although its work is done.
func (i *Instance) LoseFinishes() { i.link.losesFinishes.Store(true) }

// connection is one instance's adapter.
type connection struct {
	*Chat
	hosts chan platform.Host
}

func (c connection) Run(ctx context.Context, inbox adapters.Inbox) error {
	c.hosts <- inbox.(platform.Host)
	<-ctx.Done()
	return nil
}

type linkedBackend struct {
	store.Backend
	link *link
}

func (b linkedBackend) Queue() queue.Queue { return b.link }

// link is one instance's way to the queue.
type link struct {
	queue.Queue
	down          atomic.Bool
	losesFinishes atomic.Bool
}

var errDown = errors.New("the queue is out of reach")

func (l *link) Claim(ctx context.Context, claim queue.Claim) ([]queue.Lease, error) {
	if l.down.Load() {
		return nil, errDown
	}
	return l.Queue.Claim(ctx, claim)
}

func (l *link) EnqueueAndClaim(ctx context.Context, offer queue.Offer, claim queue.Claim) (queue.Admission, []queue.Lease, error) {
	if l.down.Load() {
		claim.Max = 0 // as with Enqueue, the entry is still taken
	}
	return l.Queue.EnqueueAndClaim(ctx, offer, claim)
}

func (l *link) Renew(ctx context.Context, holds []queue.Hold, ttl time.Duration) ([]queue.Status, error) {
	if l.down.Load() {
		return nil, errDown
	}
	return l.Queue.Renew(ctx, holds, ttl)
}

func (l *link) Checkpoint(ctx context.Context, hold queue.Hold, ttl time.Duration, checkpoint json.RawMessage) error {
	if l.down.Load() {
		return errDown
	}
	return l.Queue.Checkpoint(ctx, hold, ttl, checkpoint)
}

func (l *link) Release(ctx context.Context, hold queue.Hold, release queue.Release) error {
	if l.down.Load() {
		return errDown
	}
	return l.Queue.Release(ctx, hold, release)
}

func (l *link) Finish(ctx context.Context, hold queue.Hold, outcomes map[string]string) (bool, error) {
	if l.down.Load() || l.losesFinishes.Load() {
		return false, errDown
	}
	return l.Queue.Finish(ctx, hold, outcomes)
}
