package engine

import (
	"cmp"
	"context"

	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/store/lease"
)

// Turn is one turn to run, with the steps that differ between front ends.
type Turn struct {
	At session.Address
	// ID is the same in every attempt, so that a successor finds the turn if it is stored.
	ID string
	// Lease is the caller's hold on the session. If it is nil, the turn is answered on
	// top of Unstored, and nothing is read or stored.
	Lease    *lease.Lease
	Unstored *session.View

	// OnRecord, if set, is called once the turn's record is stored, before any call that may
	// change something. The caller notes that outside the session, and sets Recorded in later
	// attempts, and when it resumes a turn. If the record is then gone, as after a reset, the
	// turn fails and does not start over.
	OnRecord func(ctx context.Context) error
	Recorded bool
	// Restored is set if the question came from a backup. It may have been answered since,
	// so every call that may change something needs consent.
	Restored bool

	// Renew renews the lease at the store, and fails if the lease is lost.
	Renew func(ctx context.Context) error
	// Prepare, if set, is called only for a turn that is not stored, or is running. Its error ends the
	// attempt. It reports whether it wrote to the session, which is then read again.
	Prepare func(ctx context.Context, view session.View) (wrote bool, err error)
	// Answer builds the request, and returns the attempt's answer to it or a failure.
	// The draft is stored, even a failed one, unless there is an error. It may then be nil.
	//
	// For a running turn, the record's question, task, asker, entry and omissions take the
	// place of the request's. Such a request needs only At, Turn, Parks, Setting and its callbacks.
	Answer func(ctx context.Context, attempt *Attempt) (*Draft, error)

	// isWaitedFor is set if no later attempt will come, so a record must not be left running.
	isWaitedFor bool
}

// Run takes a turn through its five steps, for every front end:
//
//  1. Read the thread, with the session's version.
//  2. Renew the lease.
//  3. Look for the turn. If an earlier attempt stored it, that is the result, unless it is still running.
//  4. Answer.
//  5. Commit, on condition that the version is still that of step 1.
//
// The order is the fence that lets a turn be stored only once. A worker that lost its
// lease before step 1 fails at step 2. One that lost it later races its successor for one
// version, and the loser stores nothing.
//
// A turn with actions is stored during step 4 too, by the same steps: see journal.
//
// The result's Turn is the one that is stored. An error of the turn's own functions is
// returned as it is.
func (e *Engine) Run(ctx context.Context, turn Turn) (Draft, error) {
	attempt := &Attempt{engine: e, journal: journal{engine: e, turn: turn}}
	defer attempt.room.release() // the files stay in memory until they are stored

	// Steps 1 to 3.
	finished, err := attempt.open(ctx)
	if err != nil {
		return Draft{}, err
	}
	if finished != nil {
		return Draft{Turn: *finished}, nil
	}

	// Step 4.
	draft, err := turn.Answer(ctx, attempt)

	// Step 5.
	return attempt.store(ctx, cmp.Or(draft, &Draft{}), err)
}

// open gives the attempt its view, unless the turn is stored and is not running. It then returns that turn.
func (a *Attempt) open(ctx context.Context) (finished *session.Turn, err error) {
	view, stored, err := a.engine.begin(ctx, a.journal.turn)
	if err != nil {
		return nil, err
	}
	if stored != nil && stored.Outcome != session.Running {
		return stored, nil
	}
	a.View = a.journal.open(view, stored)
	return nil, nil
}

// store takes the results of Turn.Answer. Without a record, the attempt's view is still the one that was read.
func (a *Attempt) store(ctx context.Context, draft *Draft, err error) (Draft, error) {
	if a.journal.started {
		return a.journal.conclude(ctx, *draft, err)
	}
	if err == nil && a.journal.turn.Lease != nil {
		err = a.engine.commitWhatFits(ctx, a.journal.turn, &a.View, draft)
	}
	return *draft, err
}

// begin is steps 1 to 3, with what has to be written before a turn can be answered.
func (e *Engine) begin(ctx context.Context, turn Turn) (view session.View, stored *session.Turn, err error) {
	if turn.Lease == nil {
		return *cmp.Or(turn.Unstored, &session.View{}), nil, nil
	}
	view, stored, err = e.readRenewFind(ctx, turn)
	if err == nil && turn.Prepare != nil && (stored == nil || stored.Outcome == session.Running) {
		var wrote bool
		wrote, err = turn.Prepare(ctx, view)
		if err == nil && wrote {
			view, stored, err = e.readRenewFind(ctx, turn)
		}
	}
	for err == nil {
		id, reason := toWithdraw(view, stored)
		if id == "" {
			break
		}
		if _, err = e.Withdraw(ctx, turn.At, id, reason); err == nil {
			view, stored, err = e.readRenewFind(ctx, turn)
		}
	}
	return view, stored, err
}

// toWithdraw names an unfinished turn that must not go on: the one to be run if it is from a
// backup, or one that a new turn finds before it.
func toWithdraw(view session.View, stored *session.Turn) (id, reason string) {
	if stored != nil && stored.IsUnfinished() && stored.Progress.FromBackup {
		return stored.ID, noticeFromBackup
	}
	if earlier, _ := view.Unfinished(); earlier != nil && stored == nil {
		return earlier.ID, noticeSuperseded
	}
	return "", ""
}

// readRenewFind is steps 1 to 3. A turn may be written only over a view that came from here.
func (e *Engine) readRenewFind(ctx context.Context, turn Turn) (view session.View, stored *session.Turn, err error) {
	view, err = e.Read(ctx, turn.At)
	if err != nil {
		return view, nil, err
	}
	if err := turn.Renew(ctx); err != nil {
		return view, nil, err
	}
	stored, _, err = e.Sessions.Find(ctx, view, turn.ID)
	return view, stored, err
}

// Attempt is step 4 of a turn, and the only way to ask a model for an answer. It is
// valid until the turn's Answer function returns.
type Attempt struct {
	// View is the thread as step 1 read it, up to the turn's own record if it has one.
	View session.View

	engine  *Engine
	room    room
	journal journal
}

// IsResumed reports whether the attempt goes on from a record, which has the question.
func (a *Attempt) IsResumed() bool { return a.journal.resumed }
