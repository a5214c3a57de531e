package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/forget"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
)

// commitPatience is how long a finished answer waits for a store that is down,
// before it is given up and the model is asked again.
const commitPatience = 30 * time.Second

// ErrStateMoved reports a turn that was not stored, since it changed a state that
// someone without the lease changed too. That takes a store whose users do not
// share their leases, or a session that was removed meanwhile.
var ErrStateMoved = refusal.New(refusal.Conflict, "The session's state was changed during the turn, so the turn was not stored. Ask again.")

// ErrErased reports a turn that was not stored, since its prompt may have held text that
// has been removed from the session since.
var ErrErased = refusal.New(refusal.Conflict, "Messages were removed from the session during the turn, so the turn was not stored. Ask again.")

// commit stores the draft, and leaves in it the turn that is now stored under its ID:
// its own, or one that another worker stored first.
//
// Commands change a session without the lease, so after a conflict commit repeats the
// turn's first three steps, and puts the draft on top of what it finds.
func (e *Engine) commit(ctx context.Context, turn Turn, view *session.View, draft *Draft) error {
	err := turn.Lease.Check(ctx) // spares a paused process the race with its successor
	if err == nil {
		draft.Written, err = e.write(ctx, view, draft)
	}
	if err == nil || errors.Is(err, store.ErrTooLarge) {
		return err
	}
	return e.commitAgain(ctx, turn, view, draft)
}

func (e *Engine) commitAgain(ctx context.Context, turn Turn, view *session.View, draft *Draft) error {
	turn.Renew = turn.Lease.Confirm // the caller has no new progress to save
	stored, err := backoff.Retry(ctx, func() (stored session.Turn, err error) {
		err = store.Contend(ctx, func() error {
			stored, err = e.commitAfresh(ctx, turn, view.Head, draft)
			return err
		})
		if errors.Is(err, queue.ErrLost) || errors.Is(err, ErrStateMoved) || errors.Is(err, ErrErased) || errors.Is(err, store.ErrTooLarge) {
			err = backoff.Permanent(err)
		}
		return stored, err
	}, backoff.WithMaxElapsedTime(commitPatience))
	if err == nil {
		draft.Turn = stored
	}
	return err
}

func (e *Engine) commitAfresh(ctx context.Context, turn Turn, read session.Head, draft *Draft) (session.Turn, error) {
	view, stored, err := e.readRenewFind(ctx, turn)
	if err != nil {
		return session.Turn{}, err
	}
	if stored != nil && stored.Outcome == session.Running {
		return session.Turn{}, backoff.Permanent(errRecordMoved)
	}
	if stored != nil {
		return *stored, nil
	}
	if draft.effects != nil {
		if err := draft.effects.checkStillValid(read, view.Head); err != nil {
			return session.Turn{}, err
		}
	}
	_, err = e.write(ctx, &view, draft)
	return draft.Turn, err
}

// write returns Draft.Written.
func (e *Engine) write(ctx context.Context, view *session.View, draft *Draft) (*session.View, error) {
	edit := draft.editOf(*view)
	if f := draft.effects; f != nil && f.retry != nil && !f.retry.change.IsEmpty() {
		if err := forget.Replaced(ctx, e.Sessions, &edit, f.retry.turn); err != nil {
			return nil, err
		}
	}
	written, err := e.Sessions.CommitTurn(ctx, &edit)
	if err == nil && draft.summary != nil {
		draft.summary.startIfDue(edit.ThreadHead)
	}
	return written, err
}

// editOf returns the edit that adds the draft to the viewed thread.
func (d *Draft) editOf(view session.View) session.Edit {
	edit := session.Edit{View: view, Append: []session.Turn{d.Turn}}
	d.at.Stamp(&edit.Head)
	edit.ThreadHead.Starter = cmp.Or(edit.ThreadHead.Starter, d.asker)
	if d.at.Extent != locate.Named {
		edit.Head.Queued = session.Mark{Turn: d.Turn.ID, Position: view.Length}
		noteFirstFile(&edit)
	}
	if d.effects != nil {
		d.effects.applyTo(&edit)
	}
	return edit
}

// MarkUndelivered records that nobody saw a stored turn, which keeps it out of
// later prompts, but for its actions. An unfinished turn is withdrawn.
func (e *Engine) MarkUndelivered(ctx context.Context, at session.Address, id string) error {
	if _, err := e.Withdraw(ctx, at, id, noticeInterrupted); err != nil {
		return err
	}
	return e.amend(ctx, at, id, func(turn *session.Turn) { turn.Outcome = session.Undelivered })
}

// MarkStopped records that someone stopped the delivery of a stored turn.
func (e *Engine) MarkStopped(ctx context.Context, at session.Address, id string) error {
	return e.amend(ctx, at, id, func(turn *session.Turn) { turn.Fault = outcome.Stopped })
}

func (e *Engine) amend(ctx context.Context, at session.Address, id string, change func(*session.Turn)) error {
	return e.Sessions.Update(ctx, at, 1, func(edit *session.Edit) error {
		turn, position, err := e.Sessions.Find(ctx, edit.View, id)
		if err != nil || turn == nil {
			return cmp.Or(err, session.ErrUnchanged)
		}
		change(turn)
		edit.Replace = map[int]session.Turn{position: *turn}
		return nil
	})
}
