package lease

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/parley/parley/internal/store/queue"
)

var errEnded = errors.New("lease ended")

// Lease is this process's hold on one session.
type Lease struct {
	// Claimed is the session's backlog when the lease began.
	Claimed queue.Lease
	// Began is when the lease was asked for, so Claimed is no older than that.
	Began time.Time

	keeper *Keeper
	hold   queue.Hold
	ctx    context.Context
	cancel context.CancelCauseFunc

	mu      sync.Mutex
	renewed time.Time // when the last good renewal was asked for
	signal  string
	listen  func(signal string)
}

// Context ends with the cause queue.ErrLost once another worker has the session.
func (l *Lease) Context() context.Context { return l.ctx }

// Check returns nil if the lease is surely still held. It asks the store only
// when renewals are overdue, as after a pause of the whole process. Call it
// before any effect that the store cannot fence, such as a post.
func (l *Lease) Check(ctx context.Context) error {
	l.mu.Lock()
	fresh := time.Since(l.renewed) < l.keeper.ttl/2
	l.mu.Unlock()
	if fresh {
		return context.Cause(l.ctx)
	}
	return l.Confirm(ctx)
}

// Confirm renews the lease now.
func (l *Lease) Confirm(ctx context.Context) error {
	if err := l.keeper.renew(ctx, l.keeper.ttl, l); err != nil {
		return err
	}
	return context.Cause(l.ctx)
}

// Checkpoint renews the lease and stores what a successor needs.
func (l *Lease) Checkpoint(ctx context.Context, checkpoint json.RawMessage) error {
	asked := time.Now()
	err := l.keeper.queue.Checkpoint(ctx, l.hold, l.keeper.ttl, checkpoint)
	if err == nil || errors.Is(err, queue.ErrLost) {
		l.update(queue.Status{Held: err == nil}, asked)
	}
	return err
}

// Finish ends the lease and removes the entries that have an outcome. It
// reports whether others wait.
func (l *Lease) Finish(outcomes map[string]string) (more bool, err error) {
	ctx, done := l.end()
	defer done()
	return l.keeper.queue.Finish(ctx, l.hold, outcomes)
}

// Release ends the lease and leaves the entries for a later one. If it fails,
// the lease runs out by itself.
func (l *Lease) Release(release queue.Release) error {
	ctx, done := l.end()
	defer done()
	return l.keeper.queue.Release(ctx, l.hold, release)
}

// end stops the renewals. Its context outlives the holder's, so that a cancelled
// turn still hands its session over at once.
func (l *Lease) end() (context.Context, context.CancelFunc) {
	l.cancel(errEnded)
	l.keeper.drop(l)
	return context.WithTimeout(context.WithoutCancel(l.ctx), min(l.keeper.ttl, 5*time.Second))
}

func (l *Lease) update(status queue.Status, asked time.Time) {
	if !status.Held {
		l.cancel(queue.ErrLost)
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if asked.After(l.renewed) {
		l.renewed = asked
	}
	if status.Signal != "" && status.Signal != l.signal {
		l.signal = status.Signal
		if l.listen != nil {
			l.listen(l.signal)
		}
	}
}

// Signal returns the session's signal as of the last renewal, or "".
func (l *Lease) Signal() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.signal
}

// OnSignal has listen called with the session's signal, if it has one, and with
// each later one. Signals come with renewals. listen must not block.
func (l *Lease) OnSignal(listen func(signal string)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listen = listen
	if l.signal != "" {
		listen(l.signal)
	}
}
