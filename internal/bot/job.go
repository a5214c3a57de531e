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
	retryDelay = time.Second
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
	release := queue.Release{Delay: retryDelay * time.Duration(held.Claimed.Attempt)}
	pause, postponed := errors.AsType[*postponedError](err)
	switch cause := context.Cause(held.Context()); {
	case errors.Is(cause, errHandover):
		log.Info("turn handed over")
		release = queue.Release{Refund: true}
	case errors.Is(cause, queue.ErrLost):
		log.Warn("turn abandoned: another worker has the session")
	case postponed:
		log.Warn("delivery postponed", "error", err)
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
	defer func() {
		if cause := recover(); cause != nil {
			// The value could hold message text, so only its type is logged.
			err = fmt.Errorf("panic of type %T\n%s", cause, debug.Stack())
		}
	}()
	spent := held.Claimed.Attempt - l.Limits.Attempts
	j, err := l.newJob(held)
	if unreadable, ok := errors.AsType[*unreadableError](err); ok && spent > 0 {
		l.log.Error("dropped an entry that cannot be read", "error", err)
		return map[string]string{unreadable.id: outcomeUnreadable}, nil
	}
	switch {
	case err != nil:
		return nil, err
	case spent > 2*spareAttempts:
		j.log.Error("dropped a message whose failure cannot be shown", "message", j.anchor.id)
		return map[string]string{j.anchor.id: outcomeUndelivered}, nil
	case spent > spareAttempts, spent > 0 && !j.anchor.isQuestion():
		return j.giveUp(held.Context())
	case j.anchor.isQuestion():
		return j.turn(held.Context())
	default:
		return j.command(held.Context())
	}
}

func (l *lane) newJob(held *lease.Lease) (*job, error) {
	entries, err := decodeEntries(held.Claimed.Entries)
	if err != nil {
		return nil, err
	}
	j := &job{lane: l, held: held}
	resumed := held.Claimed.Checkpoint != nil
	if resumed {
		if err := json.Unmarshal(held.Claimed.Checkpoint, &j.progress); err != nil {
			l.log.Error("ignored a checkpoint that cannot be read", "session", held.Claimed.Session, "error", err)
		}
	}
	j.anchor, j.batch = batchOf(entries, j.progress.Anchor)
	j.progress.Anchor = j.anchor.id
	j.at = l.locate(j.anchor.payload)
	j.at.Session, j.at.Thread = held.Claimed.Session, j.anchor.Thread

	j.reply = l.newReply(j.at.Place, &j.anchor.Message, refOf(j.anchor.id))
	j.reply.posted, j.reply.resumed, j.reply.owner = j.progress.Reply, resumed, j
	return j, nil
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

// giveUp is the last resort, when not even a failure can be stored.
func (j *job) giveUp(ctx context.Context) (map[string]string, error) {
	j.log.Error("gave up after too many attempts", "ref", j.reply.ref, "session", j.at.Session)
	shown, err := j.settle(ctx, j.reply.deliver(ctx, noticeGaveUp+" (ref "+j.reply.ref+")"), j.anchor.age)
	outcomes := map[string]string{}
	for _, e := range j.batch {
		outcomes[e.id] = outcomeIf(shown, outcomeFailed)
	}
	return outcomes, err
}

// settle judges a delivery that has been due for some time. With a nil error the
// job is over, whether or not the text was shown.
func (j *job) settle(ctx context.Context, delivery error, due time.Duration) (shown bool, err error) {
	if delivery == nil {
		return true, nil
	}
	reason, final := undeliverable(delivery)
	_, postponed := errors.AsType[*postponedError](delivery)
	if !final && (!postponed || due < j.Limits.MaxAge) {
		return false, delivery
	}
	j.log.Error("reply cannot be delivered", "ref", j.reply.ref, "session", j.at.Session, "error", delivery)
	j.reply.apologize(ctx, reason)
	return false, nil
}

func outcomeIf(shown bool, outcome string) string {
	if shown {
		return outcome
	}
	return outcomeUndelivered
}
