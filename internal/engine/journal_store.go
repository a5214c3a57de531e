package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
)

// lastWritePatience bounds a write that goes ahead although the attempt has been cancelled.
const lastWritePatience = 10 * time.Second

const (
	noticeRecordGone     = "The session was reset while I was using tools, so I did not go on. Some may have run: check before you ask again."
	noticeSessionChanged = "The session was changed while I was using tools, so I did not go on."
	noticeInterrupted    = "The turn was interrupted."
)

var (
	errRecordMoved = refusal.New(refusal.Conflict, "Another process has gone on with this turn.")
	errTurnEnded   = errors.New("the turn was ended in the store")
)

// A write of the record is fenced or not. One that lets a call begin needs the lease. One that
// tells how a call ended is worth storing without it, as long as no successor has moved on.
const (
	needsLease = true
	evenIfLost = false
)

// save stores the turn so far. After an error the attempt cannot go on.
func (j *journal) save(fenced bool) error {
	if !j.started || j.turn.Lease == nil {
		return nil
	}
	for {
		_, j.failure = j.put(j.record(session.Running), fenced)
		// Only the first write has the question's files. See commitWhatFits.
		if !errors.Is(j.failure, store.ErrTooLarge) || j.stored != nil || !dropLargestFile(&j.opening.Turn) {
			return j.failure
		}
		j.omit(session.Omission{Key: "unkept:" + j.turn.ID, Text: noticeFilesNotKept})
	}
}

// announce tells the turn's caller of the record, once.
func (j *journal) announce() error {
	if j.turn.OnRecord != nil && j.turn.Lease != nil && !j.announced {
		j.announced = true
		j.failure = j.turn.OnRecord(j.turn.Lease.Context())
	}
	return j.failure
}

// conclude is step 5 for a turn that has a record, given what step 4 returned.
func (j *journal) conclude(ctx context.Context, draft Draft, err error) (Draft, error) {
	switch {
	case j.ended != nil:
		return Draft{Turn: *j.ended}, nil
	case err == nil:
		draft.Turn, err = j.commit(ctx, draft, needsLease)
		return draft, err
	case !j.turn.isWaitedFor:
		return draft, err
	}
	draft = j.opening
	draft.Turn.Outcome = session.Failed
	draft.Turn.Notice = noticeInterrupted
	draft = j.failed(draft)
	if _, err := j.commit(ctx, draft, evenIfLost); err != nil {
		j.engine.config.Logger.Warn("could not end a turn's record; the thread's next turn will", "ref", j.turn.ID, "error", err)
	}
	if session.ActionsNotice(draft.Turn.Actions) != "" {
		err = &Failure{Notice: draft.Turn.Notice, Cause: err}
	}
	return draft, err
}

// commit returns the turn that is stored.
func (j *journal) commit(ctx context.Context, draft Draft, fenced bool) (session.Turn, error) {
	if !draft.Turn.IsUnfinished() {
		ctx, cancel := detached(ctx)
		defer cancel()
		if err := j.engine.auditClosed(ctx, *j.live.Progress, j.live.Actions, draft.Turn.Actions); err != nil {
			return session.Turn{}, err
		}
		j.engine.countEnded(j.live.Actions, draft.Turn.Actions)
	}
	if j.turn.Lease == nil {
		return draft.Turn, nil
	}
	stored, err := j.put(draft, fenced)
	if errors.Is(err, errTurnEnded) {
		return *j.ended, nil
	}
	return stored, err
}

func detached(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), lastWritePatience)
}

// put writes a form of the turn, and waits for a store that is down while the lease lasts.
func (j *journal) put(draft Draft, fenced bool) (session.Turn, error) {
	if draft.Turn.Progress != nil {
		j.tried = NewRef()
		draft.Turn.Progress = new(*draft.Turn.Progress)
		draft.Turn.Progress.Stamp = j.tried
	}
	held := j.turn.Lease.Context()
	return backoff.Retry(held, func() (stored session.Turn, err error) {
		ctx, cancel := detached(held)
		defer cancel()
		err = store.Contend(ctx, func() error {
			stored, err = j.putOnce(ctx, draft, fenced)
			return err
		})
		isFinal := func(final error) bool { return errors.Is(err, final) }
		if slices.ContainsFunc([]error{queue.ErrLost, store.ErrTooLarge, ErrStateMoved, ErrErased, errRecordMoved, errTurnEnded}, isFinal) {
			err = backoff.Permanent(err)
		}
		return stored, err
	}, backoff.WithMaxElapsedTime(commitPatience))
}
