package bot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/parley/parley/internal/lease"
	"github.com/parley/parley/internal/locate"
	"github.com/parley/parley/internal/queue"
	"github.com/parley/parley/internal/storage"
)

// What the queue remembers of a finished entry.
const (
	outcomeDelivered   = "delivered"
	outcomeFailed      = "failed"
	outcomeUndelivered = "undeliverable"
	outcomeCommand     = "command"
	outcomeUnreadable  = "unreadable"
)

const (
	// retryDelay, times the attempt, is the pause after a fault on our side.
	retryDelay, maxRetryDelay = time.Second, 30 * time.Second
	// redeliveryDelay is the pause while the platform is not taking messages.
	redeliveryDelay = 5 * time.Second
	// spareAttempts past the cap are for storing and delivering the failure.
	spareAttempts = 2
)

// job is one worker's hold on a session: one turn, or one command.
type job struct {
	*lane
	held     *lease.Lease
	at       locate.Location
	anchor   entry
	batch    []entry
	progress checkpoint
	reply    *reply
}

// work does the next job of a claimed session and ends the lease. It reports
// whether more entries are due.
func (l *lane) work(held *lease.Lease) (more bool) {
	log := l.log.With("session", held.Claimed.Session, "attempt", held.Claimed.Attempt)
	outcomes, err := l.attempt(held)
	if err == nil {
		for id := range outcomes {
			l.acks.cancel(id)
		}
		if more, err = held.Finish(outcomes); err != nil {
			log.Warn("could not finish; a successor will find the work done", "error", err)
		}
		return more
	}
	release := queue.Release{Delay: min(retryDelay*time.Duration(held.Claimed.Attempt), maxRetryDelay)}
	pause, postponed := errors.AsType[*postponedError](err)
	switch cause := context.Cause(held.Context()); {
	case errors.Is(cause, errHandover):
		log.Info("turn handed over")
		release = queue.Release{Refund: true}
	case errors.Is(cause, queue.ErrLost):
		log.Warn("turn abandoned: another worker has the session")
	case postponed:
		log.Warn("turn postponed", "error", err)
		release = queue.Release{Delay: max(pause.wait, redeliveryDelay), Refund: true}
	default:
		log.Error("attempt failed", "error", err)
	}
	if err := held.Release(release); err != nil && !errors.Is(err, queue.ErrLost) {
		log.Warn("could not release; the lease will run out", "error", err)
	}
	return false
}

// attempt returns the outcome of each entry that it dealt with.
func (l *lane) attempt(held *lease.Lease) (outcomes map[string]string, err error) {
	entries, unreadable := decodeEntries(held.Claimed.Entries)
	if unreadable != nil {
		if unreadable.Format > storage.Format && unreadable.age < l.Limits.MaxAge {
			return nil, &postponedError{error: unreadable} // for an instance of the newer release
		}
		l.log.Error("dropped an entry that cannot be read", "error", unreadable)
		return map[string]string{unreadable.id: outcomeUnreadable}, nil
	}
	ctx, j := held.Context(), l.newJob(held, entries)
	err = guard(func() (err error) {
		outcomes, err = j.run(ctx)
		return err
	})
	// No count of attempts drops a message unseen: only a failure that still cannot
	// be shown once the message is too old.
	if err != nil && ctx.Err() == nil && j.overdrawn() > spareAttempts && j.anchor.age >= l.Limits.MaxAge {
		l.log.Error("dropped a message whose failure cannot be shown", "message", j.anchor.id, "error", err)
		return map[string]string{j.anchor.id: outcomeUndelivered}, nil
	}
	return outcomes, err
}

// guard turns a panic into an error, so that one message cannot end the process.
func guard(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			// The value could hold message text, so only its type is logged.
			err = fmt.Errorf("panic of type %T\n%s", cause, debug.Stack())
		}
	}()
	return run()
}

func (j *job) run(ctx context.Context) (map[string]string, error) {
	switch {
	case j.overdrawn() > spareAttempts:
		return j.giveUp(ctx)
	case j.anchor.isQuestion():
		return j.turn(ctx)
	default:
		return j.command(ctx)
	}
}

// overdrawn is how far this attempt is past the cap.
func (j *job) overdrawn() int { return j.held.Claimed.Attempt - j.Limits.Attempts }

func (l *lane) newJob(held *lease.Lease, entries []entry) *job {
	j := &job{lane: l, held: held}
	saved := held.Claimed.Checkpoint
	if saved != nil {
		if err := json.Unmarshal(saved, &j.progress); err != nil {
			l.log.Error("ignored a checkpoint that cannot be read", "session", held.Claimed.Session, "error", err)
		}
	}
	j.anchor, j.batch = batchOf(entries, j.progress.Anchor)
	j.progress.Anchor = j.anchor.id
	j.at = l.locate(j.anchor.payload)
	j.at.Session, j.at.Thread = held.Claimed.Session, j.anchor.Thread

	j.reply = l.newReply(j.at.Place, &j.anchor.Message, refOf(j.anchor.id))
	j.reply.posted, j.reply.owner = j.progress.Reply, j
	j.reply.resumed = saved != nil || held.Claimed.Attempt > 1
	return j
}

// save renews the lease and stores the job's progress.
func (j *job) save(ctx context.Context) error {
	j.progress.Reply = j.reply.posted
	encoded, err := json.Marshal(j.progress)
	if err != nil {
		return err
	}
	return j.held.Checkpoint(ctx, encoded)
}
