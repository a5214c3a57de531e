// Package worker takes entries from the queue and gives each its one outcome. A job is the
// next work in a session: a turn, a command or a revision. It may take several attempts,
// on any instances, and each leaves a checkpoint for the next.
package worker

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/gate"
	"github.com/parley/parley/internal/chat/history"
	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/document"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/health/panics"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/lease"
	"github.com/parley/parley/internal/store/queue"
)

const (
	// retryDelay, times the attempt, is the pause after a fault on our side.
	retryDelay, maxRetryDelay = time.Second, 30 * time.Second
	// redeliveryDelay is the pause while the platform is not taking messages.
	redeliveryDelay = 5 * time.Second
)

// failures are the outcomes that an operator should look into.
var failures = []string{outcome.ModelError, outcome.GaveUp, outcome.Undeliverable, outcome.Unreadable}

// Worker does the jobs of one platform, any number at once.
type Worker struct {
	Queue    *entry.Queue
	Gate     *gate.Gate
	History  *history.Editor
	Replies  *reply.Sender
	Engine   *engine.Engine
	Mutes    command.Mutes
	Consents entry.Consents
	Log      *slog.Logger
	// ReadFile turns an attachment into text and images.
	ReadFile document.ReadFunc
	// Attempts is how often a job that keeps dying is tried. MaxAge is the longest
	// wait for a turn, and again for its delivery.
	Attempts int
	MaxAge   time.Duration
	// CanDeliver is false while the adapter is stopped or its token is refused.
	CanDeliver func() bool
	// Finished is told the ID of each entry that has its outcome.
	Finished func(id string)
	// Runs is set by Pool.Add, since runs get a share of the pool.
	Runs *entry.Runs

	noChecksUntil atomic.Pointer[time.Time]
}

// ending is how a job ended, and the IDs of the entries that it dealt with.
type ending struct {
	record  outcome.Record
	entries []string
}

// work makes one attempt at the next job of a claimed session, and ends the lease. It
// reports whether more work is due at once.
func (w *Worker) work(held *lease.Lease) (more bool) {
	log := w.Log.With("session", held.Claimed.Session, "attempt", held.Claimed.Attempt)
	var ended ending
	err := panics.Catch(func() (err error) {
		ended, err = w.attempt(held, log)
		return err
	})
	if err != nil {
		w.release(held, log, err)
		return errors.Is(err, errRevised)
	}
	outcomes := map[string]string{}
	for _, id := range ended.entries {
		w.Finished(id)
		w.Engine.Observer.Outcome(w.Queue.Adapter.Name(), ended.record.Outcome)
		outcomes[id] = ended.record.String()
	}
	if slices.Contains(failures, ended.record.Outcome) {
		w.Engine.Usage.Failed(ended.record.Ref, held.Claimed.Session, ended.record.Outcome)
	}
	if more, err = held.Finish(outcomes); err != nil {
		log.Warn("could not finish; a successor will find the work done", "error", err)
	}
	return more
}

func (w *Worker) attempt(held *lease.Lease, log *slog.Logger) (ended ending, err error) {
	ctx := platform.WithLabel(held.Context(), w.Queue.Adapter.Label())
	entries, unreadable := entry.Decode(held.Claimed.Entries)
	var progress checkpoint
	if saved := held.Claimed.Checkpoint; saved != nil {
		if err := json.Unmarshal(saved, &progress); err != nil {
			log.Error("ignored a checkpoint that cannot be read", "error", err)
		}
	}
	// Work that has begun comes first, since finishing any entry clears its checkpoint.
	begun := slices.IndexFunc(entries, func(e entry.Entry) bool { return e.ID == progress.Anchor })
	if unreadable != nil && begun < 0 {
		if unreadable.Format > store.Format && unreadable.Age < w.MaxAge {
			return ended, &reply.PostponedError{Cause: unreadable.Fault} // for an instance of the newer release
		}
		log.Error("dropped an entry that cannot be read", "error", unreadable.Fault)
		return ending{outcome.Record{Outcome: outcome.Unreadable}, []string{unreadable.ID}}, nil
	}
	anchor := max(begun, 0)
	if err := w.checkOwn(ctx, entries[anchor]); err != nil {
		return ended, err
	}
	j := w.newJob(held, log, entries, anchor, progress)
	// A panic is caught here as well as in work, so that it counts towards dropping the message.
	err = panics.Catch(func() (err error) {
		ended, err = j.run(ctx)
		return err
	})
	if errors.Is(err, session.ErrNewerFormat) && !j.isTooOld() {
		return ended, &reply.PostponedError{Cause: err}
	}
	// No count of attempts drops a message unseen: only a failure that still cannot
	// be shown once the message is too old.
	if err != nil && ctx.Err() == nil && j.attemptsPastCap() > spareAttempts && j.isTooOld() {
		log.Error("dropped a message whose failure cannot be shown", "message", j.anchor.ID, "error", err)
		_ = j.endStoredTurn(ctx, noticeGaveUp) // failing that, the thread's next question does it
		return j.end(outcome.Undeliverable), nil
	}
	return ended, err
}

// release gives a session back to the queue after an attempt that ended in an error. The
// attempt is refunded unless the job itself may be at fault.
func (w *Worker) release(held *lease.Lease, log *slog.Logger, err error) {
	release := queue.Release{Delay: min(retryDelay*time.Duration(held.Claimed.Attempt), maxRetryDelay)}
	postponed, isPostponed := errors.AsType[*reply.PostponedError](err)
	misplaced, isMisplaced := errors.AsType[*misplacedError](err)
	switch cause := context.Cause(held.Context()); {
	case errors.Is(cause, reply.ErrHandover):
		log.Info("turn handed over")
		release = queue.Release{Refund: true}
	case errors.Is(cause, queue.ErrLost):
		log.Warn("turn abandoned: another worker has the session")
	case isMisplaced:
		log.Debug("session left to another installation", "lane", misplaced.lane)
		release = queue.Release{Lane: misplaced.lane, Delay: misplaced.delay, Refund: true}
	case errors.Is(err, errRevised):
		log.Debug("turn starts over", "reason", err)
		release = queue.Release{Refund: true}
	case isPostponed:
		log.Warn("turn postponed", "error", err)
		release = queue.Release{Delay: max(postponed.Wait, redeliveryDelay), Refund: true}
	default:
		log.Error("attempt failed", "error", err)
	}
	if err := held.Release(release); err != nil && !errors.Is(err, queue.ErrLost) {
		log.Warn("could not release; the lease will run out", "error", err)
	}
}
