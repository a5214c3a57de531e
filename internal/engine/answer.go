package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
)

var (
	errTimeout = errors.New("turn timed out")
	errNoModel = refusal.New(refusal.Invalid, "No model is set up. Set OPENAI_MODEL, with OPENAI_API_KEY or OPENAI_BASE_URL.")
)

// Draft is a finished turn that is not stored yet.
type Draft struct {
	Turn session.Turn
	// Cause is why a failed turn failed. It is safe to log, and not to show in chat.
	Cause error

	request Request
	picked  library.Ref
}

// Answer builds the prompt and streams the model. When the model fails, the
// result is a failed turn. An error means that the turn did not take place: the
// request was refused, the store failed or ctx ended.
func (e *Engine) Answer(ctx context.Context, view session.View, request Request) (Draft, error) {
	if e.model == nil {
		return Draft{}, errNoModel
	}
	p, err := e.plan(ctx, view, request)
	if err != nil {
		return Draft{}, err
	}
	limited, cancel := context.WithTimeoutCause(ctx, e.config.Timeout, errTimeout)
	defer cancel()
	reply, err := e.model.Stream(limited, p.request(), request.OnText)
	if err != nil && ctx.Err() != nil {
		return Draft{}, context.Cause(ctx)
	}
	if err != nil && limited.Err() != nil {
		err = errTimeout
	}
	if strings.TrimSpace(reply.Text) == "" {
		return e.Fail(request, failureNotice(reply, err), orEmptyAnswer(err)), nil
	}
	draft := newDraft(request, session.Answered, joinNotices(endNotice(reply, err), missingNotice(p.Context)))
	draft.picked = p.picked
	draft.Turn.Messages = append(draft.Turn.Messages, session.Message{Role: session.Assistant, Text: reply.Text})
	return draft, nil
}

// Fail logs the cause, and returns a failed turn whose notice refers to that line.
func (e *Engine) Fail(request Request, notice string, cause error) Draft {
	e.config.Logger.Error("turn failed", "ref", request.Turn, "session", request.At.Session, "error", cause)
	draft := newDraft(request, session.Failed, notice+" (ref "+request.Turn+")")
	draft.Cause = cause
	return draft
}

func newDraft(request Request, outcome session.Outcome, notice string) Draft {
	return Draft{request: request, Turn: session.Turn{
		ID: request.Turn, At: time.Now().UTC(), Outcome: outcome, Notice: notice, Messages: slices.Clone(request.Input),
	}}
}

func orEmptyAnswer(err error) error {
	if err == nil {
		return errors.New("the model gave no text")
	}
	return err
}
