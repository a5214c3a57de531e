package engine

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/session/state"
	"github.com/parley/parley/internal/usage"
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

func newDraft(request *Request, ending session.Outcome, notice string) Draft {
	return Draft{at: request.At, asker: request.Asker, Turn: session.Turn{
		ID: request.Turn, At: time.Now().UTC(), Outcome: ending, Notice: notice,
		Messages: slices.Clone(request.Input), Task: request.Task, Entry: request.Entry,
	}}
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
func (a *Attempt) Fail(request *Request, fault, notice string, cause error) *Draft {
	log := a.engine.config.Logger.With("ref", request.Turn, "session", request.At.Session, "outcome", fault)
	switch fault { // a refusal is Parley working as it was set up, and must page nobody
	case outcome.OverBudget:
		log.Info("turn refused: a budget or limit is used up", "reason", cause)
	case outcome.Refused:
		log.Info("turn refused", "reason", cause)
	default:
		log.Error("turn failed", "error", cause)
	}
	draft := newDraft(request, session.Failed, joinNotices(notice, omissionNotice(request.Omitted), "(ref "+request.Turn+")"))
	draft.Turn.Fault = fault
	draft.cause = cause
	return new(a.journal.failed(draft))
}

func (a *Attempt) stoppedEarly(request *Request) *Draft {
	draft := newDraft(request, session.Failed, joinNotices("Stopped before there was an answer.", omissionNotice(request.Omitted)))
	draft.Turn.Fault = outcome.Stopped
	draft.cause = ErrStopped
	return new(a.journal.failed(draft))
}
