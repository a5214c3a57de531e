package worker

import (
	"context"
	"slices"

	"github.com/parley/parley/internal/chat/consent"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/store/lease"
)

// withdrawer ends the unfinished turns of a held session. It posts nothing, so any installation
// may use it: a request's message is closed by the entry that it queues.
type withdrawer struct {
	engine   *engine.Engine
	consents *entry.Consents
	held     *lease.Lease
}

// endTurn ends a turn if it is stored and unfinished, and returns it.
func (w withdrawer) endTurn(ctx context.Context, at session.Address, id, reason string) (session.Turn, error) {
	if err := w.held.Check(ctx); err != nil {
		return session.Turn{}, err
	}
	return w.engine.Withdraw(ctx, at, id, reason)
}

// turnOf returns a zero turn if the request's is gone.
func (w withdrawer) turnOf(ctx context.Context, request consent.Request) (session.Turn, error) {
	view, err := w.engine.Read(ctx, request.Address())
	if err != nil {
		return session.Turn{}, err
	}
	turn, _, err := w.engine.Sessions.Find(ctx, view, request.Turn)
	if turn == nil {
		return session.Turn{}, err
	}
	return *turn, err
}

// queueWithdrawals queues one for each request of a turn, and returns those requests.
func (w withdrawer) queueWithdrawals(ctx context.Context, at session.Address, turn string, cause consent.Cause) ([]consent.Request, error) {
	requests, err := w.consents.InThread(ctx, at)
	requests = slices.DeleteFunc(requests, func(r consent.Request) bool { return r.Turn != turn })
	for _, request := range requests {
		if err := w.consents.Withdraw(ctx, request, cause); err != nil {
			return nil, err
		}
	}
	return requests, err
}

// withdrawRevised withdraws the session's requests whose question a revision is about to
// change, and returns the others.
func (w withdrawer) withdrawRevised(ctx context.Context, sessionID string, change entry.Revision) (others []consent.Request, err error) {
	requests, err := w.consents.InSession(ctx, sessionID)
	if err != nil {
		return nil, err
	}
	for _, request := range requests {
		turn, err := w.turnOf(ctx, request)
		if err != nil {
			return nil, err
		}
		if !changesQuestion(change, turn) {
			others = append(others, request)
			continue
		}
		if err := w.consents.Withdraw(ctx, request, consent.Revised); err != nil {
			return nil, err
		}
		if _, err := w.endTurn(ctx, request.Address(), turn.ID, consent.Revised.Sentence()); err != nil {
			return nil, err
		}
	}
	return others, nil
}

// withdrawLapsed withdraws those of the requests whose turn no longer waits for a decision.
func (w withdrawer) withdrawLapsed(ctx context.Context, requests []consent.Request) error {
	for _, request := range requests {
		turn, err := w.turnOf(ctx, request)
		if _, waits := turn.ConsentRequest(); err == nil && !waits {
			err = w.consents.Withdraw(ctx, request, consent.Lapsed)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// changesQuestion is false for an edit that the turn had when it was asked.
func changesQuestion(change entry.Revision, turn session.Turn) bool {
	return change.Of != "" && !change.Preview && slices.ContainsFunc(turn.Input(), func(m session.Message) bool {
		return m.ID == change.Of && !m.Heard && (change.Deleted || change.Edited.After(m.Edited))
	})
}
