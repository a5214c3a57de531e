package engine

import (
	"context"
	"crypto/rand"
	"encoding/hex"

	"github.com/parley/parley/internal/queue"
	"github.com/parley/parley/internal/session"
)

// Failure is the error of a turn that the model did not answer.
type Failure struct {
	Notice string // safe to show anyone
	Cause  error
}

func (f *Failure) Error() string { return f.Notice }
func (f *Failure) Unwrap() error { return f.Cause }

// Ask runs one turn for a caller who waits for it. It takes the session's lease,
// so it never interleaves with another turn, from chat or from any process. The
// caller sees a failure at once, so a turn that fails is not stored.
func (e *Engine) Ask(ctx context.Context, request Request) (session.Turn, error) {
	if request.Turn == "" {
		request.Turn = NewRef()
	}
	if request.At.Session == "" {
		draft, err := e.answerOrFail(ctx, session.View{}, request)
		return draft.Turn, err
	}
	if err := request.At.Check(); err != nil {
		return session.Turn{}, err
	}
	held, err := e.Leases.Acquire(ctx, request.At.Session)
	if err != nil {
		return session.Turn{}, err
	}
	defer func() { _ = held.Release(queue.Release{}) }() // otherwise it runs out
	ctx = held.Context()

	view, err := e.Read(ctx, request.At.Address)
	if err != nil {
		return session.Turn{}, err
	}
	if err := held.Confirm(ctx); err != nil {
		return session.Turn{}, err
	}
	draft, err := e.answerOrFail(ctx, view, request)
	if err != nil {
		return session.Turn{}, err
	}
	return e.Commit(ctx, held, view, draft)
}

func (e *Engine) answerOrFail(ctx context.Context, view session.View, request Request) (Draft, error) {
	draft, err := e.Answer(ctx, view, request)
	if err == nil && draft.Turn.Outcome == session.Failed {
		err = &Failure{Notice: draft.Turn.Notice, Cause: draft.Cause}
	}
	return draft, err
}

// NewRef returns a random ID, short enough for a person to quote to an operator.
func NewRef() string {
	var id [8]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}
