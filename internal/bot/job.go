package bot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/parley/parley/internal/lease"
	"github.com/parley/parley/internal/locate"
	"github.com/parley/parley/internal/outcome"
	"github.com/parley/parley/internal/queue"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/storage"
)

const (
	// retryDelay, times the attempt, is the pause after a fault on our side.
	retryDelay, maxRetryDelay = time.Second, 30 * time.Second
	// redeliveryDelay is the pause while the platform is not taking messages.
	redeliveryDelay = 5 * time.Second
	// spareAttempts past the cap are for storing and delivering the failure.
	spareAttempts = 2
)

// job is one worker's hold on a session: one turn, command or revision.
type job struct {
	*lane
	held     *lease.Lease
	at       locate.Location
	anchor   entry
	batch    []entry
	progress checkpoint
	reply    *reply
}

// ending is how a job ended, and the entries that it dealt with.
type ending struct {
	outcome.Record
	entries []string
}

// failures are the outcomes that an operator should look into.
var failures = []string{outcome.ModelError, outcome.GaveUp, outcome.Undeliverable, outcome.Unreadable}

// end is the job's ending for its anchor and any other entries.
func (j *job) end(how string, others ...string) ending {
	ended := ending{Record: outcome.Record{Outcome: how, Ref: j.reply.ref}, entries: others}
	if !slices.Contains(others, j.anchor.id) {
		ended.entries = append(others, j.anchor.id)
	}
	for _, p := range j.reply.Pieces {
		ended.Replies = append(ended.Replies, p.ID)
	}
	return ended
}

// work does the next job of a claimed session and ends the lease. It reports
// whether more entries are due.
func (l *lane) work(held *lease.Lease) (more bool) {
	log := l.log.With("session", held.Claimed.Session, "attempt", held.Claimed.Attempt)
	ended, err := l.attempt(held)
	if err == nil {
		outcomes := map[string]string{}
		for _, id := range ended.entries {
			l.acks.cancel(id)
			l.Engine.Observer.Outcome(l.name, ended.Outcome)
			outcomes[id] = ended.String()
		}
		if slices.Contains(failures, ended.Outcome) {
			l.Engine.Usage.Failed(ended.Ref, held.Claimed.Session, ended.Outcome)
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

func (l *lane) attempt(held *lease.Lease) (ended ending, err error) {
	entries, unreadable := decodeEntries(held.Claimed.Entries)
	progress := l.progressOf(held)
	// Work that has begun comes first, since finishing any entry clears its checkpoint.
	begun := slices.ContainsFunc(entries, func(e entry) bool { return e.id == progress.Anchor })
	if unreadable != nil && !begun {
		if unreadable.Format > storage.Format && unreadable.age < l.Limits.MaxAge {
			return ended, &postponedError{error: unreadable} // for an instance of the newer release
		}
		l.log.Error("dropped an entry that cannot be read", "error", unreadable)
		return ending{Record: outcome.Record{Outcome: outcome.Unreadable}, entries: []string{unreadable.id}}, nil
	}
	ctx, j := held.Context(), l.newJob(held, entries, progress)
	err = guard(func() (err error) {
		ended, err = j.run(ctx)
		return err
	})
	if errors.Is(err, session.ErrNewerFormat) && j.anchor.age < l.Limits.MaxAge {
		return ended, &postponedError{error: err}
	}
	// No count of attempts drops a message unseen: only a failure that still cannot
	// be shown once the message is too old.
	if err != nil && ctx.Err() == nil && j.overdrawn() > spareAttempts && j.anchor.age >= l.Limits.MaxAge {
		l.log.Error("dropped a message whose failure cannot be shown", "message", j.anchor.id, "error", err)
		return j.end(outcome.Undeliverable), nil
	}
	return ended, err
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

func (j *job) run(ctx context.Context) (ending, error) {
	switch {
	case j.anchor.withdrawn:
		return j.end(outcome.Withdrawn), nil
	case j.anchor.Revision != nil:
		return j.end(outcome.Revised), j.revise(ctx, *j.anchor.Revision)
	case j.overdrawn() > 0:
		return j.spare(ctx)
	default:
		return j.handle(ctx)
	}
}

// spare makes an attempt past the cap. Only one that has begun and not come through
// counts towards giving up: a slow or absent store uses up claims too, and the last
// resort would then put its notice in the place of a good answer.
func (j *job) spare(ctx context.Context) (ending, error) {
	if attempt := j.held.Claimed.Attempt; !slices.Contains(j.progress.Spares, attempt) { // a refunded one comes again
		if len(j.progress.Spares) >= spareAttempts {
			return j.giveUp(ctx)
		}
		j.progress.Spares = append(j.progress.Spares, attempt)
		if err := j.save(ctx); err != nil {
			return ending{}, err
		}
	}
	ended, err := j.handle(ctx)
	if err == nil {
		j.progress.Spares = nil
		_ = j.save(ctx) // matters only if the finish fails too
	}
	return ended, err
}

func (j *job) handle(ctx context.Context) (ending, error) {
	switch {
	case j.progress.Result != nil:
		return j.conclude(ctx)
	case j.anchor.isQuestion():
		return j.turn(ctx)
	default:
		return j.command(ctx)
	}
}

// overdrawn is how far this attempt is past the cap.
func (j *job) overdrawn() int { return j.held.Claimed.Attempt - j.Limits.Attempts }

func (l *lane) progressOf(held *lease.Lease) (progress checkpoint) {
	if saved := held.Claimed.Checkpoint; saved != nil {
		if err := json.Unmarshal(saved, &progress); err != nil {
			l.log.Error("ignored a checkpoint that cannot be read", "session", held.Claimed.Session, "error", err)
		}
	}
	return progress
}

func (l *lane) newJob(held *lease.Lease, entries []entry, progress checkpoint) *job {
	j := &job{lane: l, held: held, progress: progress}
	applyRevisions(entries, j.progress.Anchor)
	j.anchor, j.batch = batchOf(entries, j.progress.Anchor)
	j.progress.Anchor = j.anchor.id
	if j.overdrawn() > 0 {
		j.batch = slices.DeleteFunc(j.batch, func(e entry) bool { return e.id != j.anchor.id && !slices.Contains(progress.Tried, e.id) })
	}
	j.at = l.locate(j.anchor.payload)
	j.at.Session, j.at.Thread = held.Claimed.Session, j.anchor.Thread

	j.reply = l.newReply(j.at.Place, &j.anchor.Message, refOf(j.anchor.id))
	j.reply.posted, j.reply.owner = j.progress.Reply, j
	if j.anchor.Unposted {
		j.reply.asked = nil
	}
	if j.reply.resumed = held.Claimed.Checkpoint != nil || held.Claimed.Attempt > 1; j.reply.resumed {
		l.Engine.Observer.Takeover(l.name)
	}
	return j
}

func (j *job) batchIDs() (ids []string) {
	for _, e := range j.batch {
		ids = append(ids, e.id)
	}
	return ids
}

// save renews the lease and stores the job's progress.
func (j *job) save(ctx context.Context) error {
	j.progress.Reply, j.progress.Tried = j.reply.posted, j.batchIDs()
	encoded, err := json.Marshal(j.progress)
	if err != nil {
		return err
	}
	return j.held.Checkpoint(ctx, encoded)
}
