package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"slices"

	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/store/lease"
)

// Failure is the error of a turn that the model did not answer.
type Failure struct {
	Notice string // safe to show anyone
	Cause  error
	// Advice, if not empty, tells whoever runs Parley the cause and the fix.
	Advice string
}

func (f *Failure) Error() string { return f.Notice }
func (f *Failure) Unwrap() error { return f.Cause }

// Ask runs one turn for a caller who waits for it. It takes the session's lease,
// so it never interleaves with another turn, from chat or from any process. The
// caller sees a failure at once, so a turn that fails is not stored, unless it has actions.
func (e *Engine) Ask(ctx context.Context, request Request) (draft Draft, err error) {
	turn := waitedTurn(request)
	if request.isUnstored() {
		return failureOf(e.Run(ctx, turn))
	}
	if err := e.open(ctx, request); err != nil {
		return Draft{}, err
	}
	err = e.Leases.Hold(ctx, request.At.Session, func(held *lease.Lease) error {
		turn.Lease = held
		turn.Renew = held.Confirm
		draft, err = failureOf(e.Run(held.Context(), turn))
		return err
	})
	return draft, err
}

// failureOf turns a turn that ended with no answer into an error.
func failureOf(draft Draft, err error) (Draft, error) {
	return draft, cmp.Or(err, draft.failure())
}

// failure is nil for an answered turn.
func (d *Draft) failure() error {
	if d.Turn.Outcome == session.Answered {
		return nil
	}
	return &Failure{Notice: cmp.Or(d.Turn.Notice, noticeSessionChanged), Cause: cmp.Or(d.cause, errTurnEnded), Advice: d.advice}
}

// open checks a stored turn's address, and its actor's right to the session.
func (e *Engine) open(ctx context.Context, request Request) error {
	if request.Actor == nil {
		return request.At.Check()
	}
	return e.Manage.OpenForTurn(ctx, *request.Actor, request.At)
}

// waitedTurn is a turn whose failure is returned as an error, and so is not stored.
func waitedTurn(request Request) Turn {
	if request.Turn == "" {
		request.Turn = NewRef()
	}
	answer := func(ctx context.Context, attempt *Attempt) (*Draft, error) {
		draft, err := attempt.Answer(ctx, &request)
		if err != nil || attempt.journal.started { // a record has to be ended
			return draft, err
		}
		return draft, draft.failure()
	}
	turn := Turn{At: request.At.Address, ID: request.Turn, Unstored: request.Unstored, Answer: answer, isWaitedFor: true}
	if request.CheckSession != nil {
		turn.Prepare = func(_ context.Context, view session.View) (bool, error) { return false, request.CheckSession(view) }
	}
	return turn
}

// NewRef returns a random ID, short enough for a person to quote to an operator.
func NewRef() string {
	var id [8]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}

// DryRun returns the JSON that Ask would send first. It stores nothing.
func (e *Engine) DryRun(ctx context.Context, request Request) (body []byte, err error) {
	view := *cmp.Or(request.Unstored, &session.View{})
	if !request.isUnstored() {
		if err := e.open(ctx, request); err != nil {
			return nil, err
		}
		if view, err = e.Read(ctx, request.At.Address); err != nil {
			return nil, err
		}
	}
	_, calls, err := e.prepare(ctx, &view, &request, &journal{engine: e})
	if err != nil {
		return nil, err
	}
	defer calls.close()
	calls.room = &room{}
	defer calls.room.release()
	if err := calls.load(ctx); err != nil {
		return nil, err
	}
	return llm.Body(calls.model.Config, calls.request(calls.tools.offered))
}

// PromptSize is how much of a thread the model would see.
type PromptSize struct {
	Turns int
	// Summarized counts the first turns that a summary stands in for.
	Summarized int
	// Tokens is an estimate, and Budget its bound.
	Tokens, Budget int
	// Omitted says what the model lacks, and Doubts what it may misread, in a sentence for each thing.
	Omitted, Doubts []string
}

// MeasurePrompt measures the prompt of a thread's next turn, less its question. It loads no attachments.
func (e *Engine) MeasurePrompt(ctx context.Context, view session.View, request Request) (PromptSize, error) {
	at := request.At
	request.Setting = prompt.Setting{Platform: at.Platform, Direct: at.Place.Direct} // the names add only a few tokens
	p, err := e.buildPrompt(ctx, &view, &request)
	if err != nil {
		return PromptSize{}, err
	}
	if err := e.addContextFiles(ctx, p); err != nil {
		return PromptSize{}, err
	}
	model := e.modelNamed(p.setup.Model.Name)
	reader := e.newFileReader(p)
	p.noteReach(model != nil && model.takesTools() && reader != nil)
	next := e.newShrinker(p, p.setup.Model.Name)
	if model != nil {
		tools := e.config.Tools
		if reader != nil {
			tools = append(slices.Clip(tools), reader.tool())
		}
		next.keepTo(e.budgetFor(model, tools, llm.Options{}))
	}
	size := PromptSize{Tokens: next.fitted.Tokens(), Budget: next.limits.Tokens}
	for _, position := range next.fitted.Positions {
		if position >= next.fitted.Start { // one before that is only the thread's first message
			size.Turns++
		}
	}
	var missing, doubts []session.Omission
	for _, omission := range statusOmissions(view, next.fitted) {
		if omission.Doubt {
			doubts = append(doubts, omission)
		} else {
			missing = append(missing, omission)
		}
	}
	size.Omitted = prompt.Sentences(missing)
	size.Doubts = prompt.Sentences(doubts)
	if next.fitted.Summary != "" {
		size.Summarized = view.ThreadHead.Summary.Through
	}
	return size, nil
}
