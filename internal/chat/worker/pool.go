package worker

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/store/lease"
	"github.com/parley/parley/internal/store/queue"
)

const (
	// An instance claims what its own intake takes in. It polls only for what others left:
	// lapsed leases, handovers and overflow.
	pollInterval = 500 * time.Millisecond
	claimBatch   = 64
	claimTimeout = 5 * time.Second
)

// Pool claims sessions for an instance's workers, up to a number at once.
type Pool struct {
	workers []*Worker
	queue   queue.Queue
	leases  *lease.Keeper
	seats   seats
	log     *slog.Logger

	wake        chan struct{}
	queueIsDown bool
}

// NewPool returns a pool with no workers. The keeper is of the same queue.
func NewPool(q queue.Queue, leases *lease.Keeper, concurrency int, log *slog.Logger) *Pool {
	p := &Pool{queue: q, leases: leases, log: log, wake: make(chan struct{}, 1)}
	p.seats = seats{total: concurrency, onRoom: p.Wake}
	return p
}

// Add gives the pool a platform's worker. It must come before Run.
func (p *Pool) Add(w *Worker) {
	book := schedule.Book{Records: w.Consents.Due.Records, Library: w.Engine.Library, Teams: w.Queue.Rules.Teams}
	w.Runs = &entry.Runs{Queue: w.Queue, Book: book, AtOnce: min(max(p.seats.total/4, 1), entry.MaxRunsAtOnce)}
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
	p.seats.open(ctx, work)
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for ctx.Err() == nil {
		p.claim()
		select {
		case <-ctx.Done():
		case <-p.wake:
		case <-poll.C:
		}
	}
	p.log.Info("stopping", "running_turns", p.seats.countTaken(), "drain", drain)
	deadline := time.AfterFunc(drain, func() { handOver(reply.ErrHandover) })
	defer deadline.Stop()
	p.seats.waitUntilFree()
}

func (p *Pool) claim() {
	byLane := p.workersByLane()
	if len(byLane) == 0 {
		return
	}
	work, room := p.seats.take(claimBatch)
	if room == 0 {
		return
	}
	// Stopping does not cut a claim short: its leases would have to run out.
	ctx, cancel := context.WithTimeout(work, claimTimeout)
	defer cancel()
	leases, err := p.leases.Claim(ctx, work, slices.Collect(maps.Keys(byLane)), room)
	p.logOutage(err)
	p.seats.free(room - len(leases))
	for _, held := range leases {
		go p.serve(byLane[held.Claimed.Lane], held)
	}
	if len(leases) == room {
		p.Wake()
	}
}

// serve has a worker do a claimed session's next job, and then frees its seat.
func (p *Pool) serve(w *Worker, held *lease.Lease) {
	defer p.seats.free(1)
	if more := w.work(held); more {
		p.Wake()
	}
}

func (p *Pool) workersByLane() map[string]*Worker {
	byLane := map[string]*Worker{}
	for _, w := range p.workers {
		for _, lane := range w.lanes() {
			byLane[lane] = w
		}
	}
	return byLane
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
