package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/session/state"
	"github.com/parley/parley/internal/usage"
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

// Draft is a finished turn, with all that its commit needs.
type Draft struct {
	Turn session.Turn
	// Usage is what this attempt used, on all its models.
	Usage usage.Amount
	// State is the session's state after an answered turn.
	State json.RawMessage
	// SourcesLine names what the model was given of the context's files. It may be empty.
	SourcesLine string
	// Written is the session as this attempt's one write has left it, with the turn alone as its
	// tail. It is nil for a turn that was found, or that took several writes or tries.
	Written *session.View

	at    locate.Location
	asker string
	// cause is why a failed turn failed. It is safe to log, and not to show in chat.
	cause error
	// advice is as in Trouble.
	advice string
	// effects is nil for a failed turn, and summary also if none may follow the turn.
	effects *effects
	summary *summaryJob
}

// Answer builds the prompt and streams the model. When the model fails, the
// result is a failed turn. An error means that the turn did not take place: the
// request was refused, the store failed or ctx ended.
func (a *Attempt) Answer(ctx context.Context, request *Request) (Draft, error) {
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

func (a *Attempt) stoppedEarly(request *Request) Draft {
	draft := newDraft(request, session.Failed, joinNotices("Stopped before there was an answer.", omissionNotice(request.Omitted)))
	draft.Turn.Fault = outcome.Stopped
	draft.cause = ErrStopped
	return a.journal.failed(draft)
}

func (a *Attempt) answer(ctx context.Context, request *Request) (Draft, error) {
	e := a.engine
	if e.config.DryRun {
		return Draft{}, errDryRun
	}
	p, calls, err := e.prepare(ctx, &a.View, request, &a.journal)
	if err != nil {
		return Draft{}, err
	}
	defer calls.close()
	if calls.model.Streamer == nil {
		return Draft{}, errNoModel
	}
	if err := e.Usage.CheckPrice(p.setup.Account, calls.model.Name, calls.model.Price); err != nil {
		return Draft{}, err
	}
	calls.room = &a.room
	calls.learnWindow(ctx)
	if err := calls.load(ctx); err != nil {
		return Draft{}, err
	}
	if !a.journal.resumed { // a turn is admitted once
		if err := e.Usage.Admit(ctx, p.setup.Account, request.Turn); err != nil {
			return Draft{}, err
		}
	}
	return a.draftOf(ctx, request, p, calls, calls.converse(ctx))
}

// draftOf records what an exchange has cost, and makes a turn of it.
func (a *Attempt) draftOf(ctx context.Context, request *Request, p *plan, calls *caller, x exchange) (Draft, error) {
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
		return Draft{}, a.journal.failure
	}
	if errors.Is(x.err, errNeedsConsent) {
		progress.Counted = true
		return a.journal.record(session.Waiting), nil
	}
	if interrupted && (!stopped || !hasText) {
		return Draft{}, context.Cause(ctx)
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
	return draft, nil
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

func answeredDraft(p *plan, calls *caller, x exchange) Draft {
	request, stateAfter := p.request, calls.tools.journal.state
	if calls.sending.dropped == overheard {
		request.Input = slices.DeleteFunc(slices.Clone(request.Input), isOverheard)
	}
	draft := newDraft(&request, session.Answered, joinNotices(session.ActionsNotice(x.actions), answerNotices(p, calls, x)))
	draft.Turn.Actions = x.actions
	draft.Turn.Basis = basisOf(p, calls.model)
	request.Omitted = slices.Concat(request.Omitted, calls.toolOmissions())
	draft.Turn.Omitted = toStore(lacked(p.view, calls), &request)
	draft.SourcesLine = sourcesLine(p, calls)
	if request.Entry != "" { // only a queued turn is delivered from the store
		draft.Turn.SourcesLine = draft.SourcesLine
	}
	draft.Usage = calls.bill.total
	draft.State = stateAfter
	draft.effects = newEffects(p, calls, stateAfter)
	if calls.reader != nil {
		x.messages = session.WithoutCalls(x.messages, readFileSpec.Name)
	}
	draft.Turn.Messages = append(draft.Turn.Messages, x.messages...)
	if p.retry != nil {
		draft.Turn.Replaces = p.retry.entry
	}
	if slices.ContainsFunc(x.messages, func(m session.Message) bool { return m.Role == session.Tool }) {
		draft.Turn.Change = new(state.Diff(p.prompt.State, stateAfter))
	}
	if errors.Is(x.err, ErrStopped) {
		draft.Turn.Fault = outcome.Stopped
	}
	return draft
}

// Fail logs the cause, and returns a failed turn whose notice refers to that line.
func (a *Attempt) Fail(request *Request, fault, notice string, cause error) Draft {
	a.engine.config.Logger.Error("turn failed", "ref", request.Turn, "session", request.At.Session, "outcome", fault, "error", cause)
	draft := newDraft(request, session.Failed, joinNotices(notice, omissionNotice(request.Omitted), "(ref "+request.Turn+")"))
	draft.Turn.Fault = fault
	draft.cause = cause
	return a.journal.failed(draft)
}

func newDraft(request *Request, ending session.Outcome, notice string) Draft {
	return Draft{at: request.At, asker: request.Asker, Turn: session.Turn{
		ID: request.Turn, At: time.Now().UTC(), Outcome: ending, Notice: notice,
		Messages: slices.Clone(request.Input), Task: request.Task, Entry: request.Entry,
	}}
}
