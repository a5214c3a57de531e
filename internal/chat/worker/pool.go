package worker

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/store/lease"
)

const (
	// An instance is woken by its own intake. It polls only for what others left:
	// lapsed leases, handovers and overflow.
	pollInterval = 500 * time.Millisecond
	claimBatch   = 64
	claimTimeout = 5 * time.Second
)

// Pool claims sessions for an instance's workers, up to a number at once.
type Pool struct {
	workers     []*Worker
	leases      *lease.Keeper
	concurrency int
	log         *slog.Logger

	wake        chan struct{}
	running     sync.WaitGroup
	busy        atomic.Int64
	queueIsDown bool
}

// NewPool returns a pool with no workers.
func NewPool(leases *lease.Keeper, concurrency int, log *slog.Logger) *Pool {
	return &Pool{leases: leases, concurrency: concurrency, log: log, wake: make(chan struct{}, 1)}
}

// Add gives the pool a platform's worker. It must come before Run.
func (p *Pool) Add(w *Worker) {
	book := schedule.Book{Records: w.Consents.Due.Records, Library: w.Engine.Library, Teams: w.Queue.Rules.Teams}
	w.Runs = &entry.Runs{Queue: w.Queue, Book: book, AtOnce: min(max(p.concurrency/4, 1), entry.MaxRunsAtOnce)}
	p.workers = append(p.workers, w)
}

// Wake tells the pool that there may be work. It does not block.
func (p *Pool) Wake() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// Run claims sessions and gives each a goroutine, until ctx ends. It returns when those
// have finished, or have been handed over at the end of the drain.
func (p *Pool) Run(ctx context.Context, drain time.Duration) {
	work, handOver := context.WithCancelCause(context.WithoutCancel(ctx))
	defer handOver(nil)
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for ctx.Err() == nil {
		p.claim(work)
		select {
		case <-ctx.Done():
		case <-p.wake:
		case <-poll.C:
		}
	}
	p.log.Info("stopping", "running_turns", p.busy.Load(), "drain", drain)
	deadline := time.AfterFunc(drain, func() { handOver(reply.ErrHandover) })
	defer deadline.Stop()
	p.running.Wait()
}

func (p *Pool) claim(work context.Context) {
	byLane := map[string]*Worker{}
	for _, w := range p.workers {
		for _, lane := range w.lanes() {
			byLane[lane] = w
		}
	}
	room := min(p.concurrency-int(p.busy.Load()), claimBatch)
	if room <= 0 || len(byLane) == 0 {
		return
	}
	// Stopping does not cut a claim short: its leases would have to run out.
	ctx, cancel := context.WithTimeout(work, claimTimeout)
	defer cancel()
	leases, err := p.leases.Claim(ctx, work, slices.Collect(maps.Keys(byLane)), room)
	p.logOutage(err)
	for _, held := range leases {
		p.busy.Add(1)
		p.running.Go(func() {
			more := byLane[held.Claimed.Lane].work(held)
			stillBusy := int(p.busy.Add(-1))
			if wasFull := stillBusy == p.concurrency-1; more || wasFull {
				p.Wake()
			}
		})
	}
	if len(leases) == room {
		p.Wake()
	}
}

// logOutage logs an outage of the queue once, and its end.
func (p *Pool) logOutage(err error) {
	switch {
	case err != nil && !p.queueIsDown:
		p.log.Error("the queue is unreachable", "error", err)
	case err == nil && p.queueIsDown:
		p.log.Info("the queue is back")
	}
	p.queueIsDown = err != nil
}
