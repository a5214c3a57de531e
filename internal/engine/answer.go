package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/outcome"
)

// ErrStopped, as the cause of Answer's context, ends the turn with what has been
// said so far.
var ErrStopped = errors.New("someone stopped the answer")

var (
	errTimeout = errors.New("turn timed out")
	errNoText  = errors.New("the model gave no text")
	errDryRun  = refusal.New(refusal.Forbidden, "This is a dry run, so no model was asked.")
	errNoModel = refusal.New(refusal.Invalid, "No model is set up. Set OPENAI_MODEL, with OPENAI_API_KEY or OPENAI_BASE_URL.")
)

// Answer builds the prompt and streams the model. When the model fails, the
// result is a failed turn. An error means that the turn did not take place: the
// request was refused, the store failed or ctx ended.
func (a *Attempt) Answer(ctx context.Context, request *Request) (*Draft, error) {
	if a.journal.resumed {
		request = a.journal.restate(*request)
	} else if a.journal.turn.Recorded {
		return a.Fail(request, outcome.Refused, noticeRecordGone, errors.New("the record of its calls is gone")), nil
	}
	draft, err := a.answer(ctx, request)
	if err != nil && a.journal.failure == nil && errors.Is(context.Cause(ctx), ErrStopped) {
		return a.stoppedEarly(request), nil
	}
	return draft, err
}

func (a *Attempt) answer(ctx context.Context, request *Request) (*Draft, error) {
	e := a.engine
	if e.config.DryRun {
		return nil, errDryRun
	}
	p, calls, err := e.prepare(ctx, &a.View, request, &a.journal)
	if err != nil {
		return nil, err
	}
	defer calls.close()
	if calls.model.Streamer == nil {
		return nil, errNoModel
	}
	if err := e.Usage.CheckPrice(p.setup.Account, calls.model.Name, calls.model.Price); err != nil {
		return nil, err
	}
	calls.room = &a.room
	calls.learnWindow(ctx)
	if err := calls.load(ctx); err != nil {
		return nil, err
	}
	if !a.journal.resumed { // a turn is admitted once
		if err := e.Usage.Admit(ctx, p.setup.Account, request.Turn); err != nil {
			return nil, err
		}
	}
	return a.draftOf(ctx, request, p, calls, calls.converse(ctx))
}

// draftOf records what an exchange has cost, and makes a turn of it.
func (a *Attempt) draftOf(ctx context.Context, request *Request, p *plan, calls *caller, x exchange) (*Draft, error) {
	e := a.engine
	interrupted := x.err != nil && ctx.Err() != nil
	if interrupted {
		x.err = context.Cause(ctx)
	}
	stopped := errors.Is(x.err, ErrStopped)
	hasText := session.Turn{Messages: x.messages}.Answer() != ""

	progress := a.journal.live.Progress
	triedAgain := !a.journal.turn.isWaitedFor && (interrupted && !stopped || a.journal.failure != nil)
	if !triedAgain && !progress.Counted { // the first attempt that finishes or parks the turn counts it
		calls.bill.addTurn(calls.model)
	}
	calls.bill.record()
	if a.journal.failure != nil {
		return nil, a.journal.failure
	}
	if errors.Is(x.err, errNeedsConsent) {
		progress.Counted = true
		return new(a.journal.record(session.Waiting)), nil
	}
	if interrupted && (!stopped || !hasText) {
		return nil, context.Cause(ctx)
	}
	if !hasText {
		draft := a.Fail(request, x.fault(), x.failureNotice(calls.sending.blamed), cmp.Or(x.err, errNoText))
		draft.Usage = calls.bill.total
		draft.advice = e.advice(calls.model, x.err)
		draft.Turn.Refused = x.refusedQuestion(calls.sending.blamed)
		return draft, nil
	}
	draft := answeredDraft(p, calls, x)
	if e.config.Summaries && !p.request.Task.OnThread && !calls.model.unlisted {
		draft.summary = e.newSummaryJob(p.view, draft, calls, p.setup.Account)
	}
	return &draft, nil
}

// prepare builds the prompt, chooses the model and gathers the tools. The caller
// that it returns must be closed.
func (e *Engine) prepare(ctx context.Context, view *session.View, request *Request, record *journal) (*plan, *caller, error) {
	p, err := e.buildPrompt(ctx, view, request)
	if err != nil {
		return nil, nil, err
	}
	if err := e.checkContext(p.setup.Context, request.At); err != nil {
		return nil, nil, err
	}
	if err := e.addContextFiles(ctx, p); err != nil {
		return nil, nil, err
	}
	reader := e.newFileReader(p)
	tools, err := e.newToolbox(ctx, p, reader, record)
	if err != nil {
		return nil, nil, err
	}
	model, err := e.modelFor(request, p.setup.Model)
	if err != nil {
		return nil, nil, err
	}
	model.abilities.Refresh(ctx)
	p.noteReach(reader != nil && model.takesTools())
	return p, e.newCaller(p, model, tools, reader), nil
}

func (e *Engine) newCaller(p *plan, model *model, tools *toolbox, reader *fileReader) *caller {
	request := &p.request
	calls := &caller{
		engine: e, ref: request.Turn, model: model, fallback: e.fallbackFor(request, p.setup.Model), reader: reader,
		bill:    bill{engine: e, account: p.setup.Account},
		session: request.At.Session, sending: e.newShrinker(p, model.Name), tools: tools, options: request.Options,
		output: output{onText: request.OnText, onRewind: request.OnRewind}, activity: activity{onChange: request.OnActivity},
	}
	calls.fitWindow()
	tools.activity = &calls.activity
	tools.results.limit = calls.sending.limits.Tokens * resultBytesPerToken
	tools.call.Models = []string{model.Name}
	if calls.fallback != nil {
		tools.call.Models = append(tools.call.Models, calls.fallback.Name)
	}
	return calls
}
