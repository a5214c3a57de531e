package engine

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/state"
)

const (
	resultNotKept = "The tool ran, and its result was not kept. Call it again if you need the result."
	imagesNotKept = "\n(Its images were not kept.)"
)

// journal holds a turn's rounds of calls. From the first action on, it keeps them in the
// store as an unfinished turn, which is the record that a successor goes on from.
// journal_store.go says when it is written, and journal_write.go how.
type journal struct {
	engine *Engine
	turn   Turn
	// live has the rounds as its messages, with results as the model is given them, and the actions.
	live session.Turn
	// unkept are the positions of the results that must not be stored.
	unkept []int
	// hidesReads keeps read_file's arguments out of the store, since they may name a file
	// of a context that has an audience.
	hidesReads bool
	// before is the state without this turn, state the state as its tools have left it, and
	// saved the state that the store should have.
	before, state, saved json.RawMessage
	// erased is the session's Head.Erased as the attempt first read it.
	erased time.Time

	// started is set once the turn has an action of its own. opening is then its first write.
	started bool
	opening Draft
	// stored is the record as it was last found or written, and tried the stamp of the last
	// write, which may have landed even if it failed.
	stored *session.Turn
	tried  string
	// resumed is set if the record is from an earlier attempt, and announced once Turn.OnRecord has been called.
	resumed, announced bool
	// failure is why the attempt cannot go on, and ended the turn that then stands, if one does.
	failure error
	ended   *session.Turn
}

// open begins on a view and the running turn that it has, if any. It returns the view as it
// would be without that turn.
func (j *journal) open(view session.View, running *session.Turn) session.View {
	j.erased = view.Head.Erased
	j.saved = j.engine.StateOf(view.Head)
	j.state = j.saved
	j.before = j.saved
	if running == nil {
		return view
	}
	j.stored = running
	j.started = true
	j.resumed = true
	record := running.Clone()
	j.live = session.Turn{Messages: record.Output(), Actions: record.Actions, Progress: new(*record.Progress)}
	if record.Change != nil && !record.Change.IsEmpty() {
		view.Head.State = j.engine.Schema.Mend(record.Change.Revert(view.Head.State), view.Head.State)
		j.before = j.engine.StateOf(view.Head)
	}
	if at := slices.IndexFunc(view.Tail, func(turn session.Turn) bool { return turn.ID == running.ID }); at >= 0 {
		view.Length -= len(view.Tail) - at
		view.Tail = view.Tail[:at:at]
	}
	return view
}

// restate returns a resumed request with the record's question in the place of its own.
func (j *journal) restate(request Request) *Request {
	record := j.stored.Clone()
	request.Input = record.Input()
	request.Task = record.Task
	request.Retry = false
	request.Entry = record.Entry
	request.Seen = record.Progress.Seen
	request.Omitted = slices.Clone(record.Progress.Omitted)
	if record.Progress.Platform != "" {
		request.Asker = record.Progress.Asker.ID
	}
	if request.Task.OnThread && request.Subject == "" {
		request.Subject = "(The thread is no longer shown. Finish from the calls and their results.)"
		request.OmitThisTurn("subject:"+request.Turn, "I did not read the thread again after using tools.")
	}
	return &request
}

// prepare readies a new turn's journal for its first write.
func (j *journal) prepare(p *plan) {
	request := &p.request
	j.opening = newDraft(request, session.Running, "")
	j.opening.effects = &effects{system: request.System, context: p.picked, retry: p.retry}
	j.hidesReads = p.files.Count > 0 && len(p.setup.Context.Item.Audience) > 0
	isPrivate := request.Asker != "" && !request.At.Place.Direct && !p.setup.Context.Item.Audience.Covers(request.At.Platform, request.At.Place)
	if j.resumed {
		j.live.Progress.Private = j.live.Progress.Private || isPrivate // the audience may have narrowed
		return
	}
	j.before = p.prompt.State
	j.state = p.prompt.State
	j.live.Progress = &session.Progress{
		Asker: askerOf(request), Team: p.setup.Account.Team, Seen: request.Seen, Omitted: slices.Clip(request.Omitted),
		Private: isPrivate, Restored: j.turn.Restored,
	}
	if request.Asker != "" {
		j.live.Progress.Platform = request.At.Platform
	}
	if p.retry != nil {
		j.opening.Turn.Replaces = p.retry.entry
		j.inherit(p.retry.replaced)
	}
}

// askerOf has the asker's name too, if one of the turn's messages gives it.
func askerOf(request *Request) adapters.Person {
	for _, message := range request.Input {
		if request.Asker != "" && message.Author.ID == request.Asker {
			return message.Author
		}
	}
	return adapters.Person{ID: cmp.Or(request.Asker, request.Via, "program")}
}

// inherit takes over from a turn that is answered again its rounds, up to the last call that
// may have changed something, and the state that they left. Answering again undoes no effect.
func (j *journal) inherit(replaced session.Turn) {
	if !slices.ContainsFunc(replaced.Actions, session.Action.MayHaveChanged) {
		return
	}
	replaced = replaced.Clone()
	output, end, changed := replaced.Output(), 0, false
	for i, message := range output {
		action := replaced.Action(message.Action)
		changed = message.Role == session.Tool && (changed || action != nil && action.MayHaveChanged())
		if changed {
			end = i + 1
		}
		if message.Role == session.Assistant {
			output[i].Text = ""
		}
	}
	j.live.Messages = slices.DeleteFunc(output[:end], session.Message.IsEmptyAnswer)
	for _, action := range replaced.Actions {
		if _, isKept := j.live.CallOf(action.ID); isKept || action.MayHaveChanged() {
			action.Inherited = true
			j.live.Actions = append(j.live.Actions, action)
		}
	}
	j.state = j.saved
}

// omit keeps an omission with the record, so that it is reported even by a successor.
func (j *journal) omit(omission session.Omission) {
	if progress := j.live.Progress; !hasKey(progress.Omitted, omission.Key) {
		progress.Omitted = append(slices.Clip(progress.Omitted), omission)
	}
}

// kept returns the rounds and actions as they may be stored.
func (j *journal) kept() session.Turn {
	kept := j.live.Clone()
	for i, message := range kept.Messages {
		if slices.Contains(j.unkept, i) {
			kept.Messages[i].Text = resultNotKept
		} else if len(message.Files) > 0 {
			kept.Messages[i].Text += imagesNotKept
		}
		kept.Messages[i].Files = nil
		for k, call := range message.ToolCalls {
			if j.hidesReads && call.Name == readFileSpec.Name {
				message.ToolCalls[k].Arguments = "{}"
			}
		}
	}
	return kept
}

// record returns the turn so far, as running or waiting.
func (j *journal) record(outcome session.Outcome) Draft {
	draft := j.withRounds(j.opening, j.kept())
	draft.Turn.At = time.Now().UTC()
	draft.Turn.Outcome = outcome
	if outcome == session.Waiting {
		draft.Turn.Notice = session.ActionsNotice(draft.Turn.Actions)
	}
	return draft
}

// failed adds to a failed turn what its tools did, if it has a record.
func (j *journal) failed(draft Draft) Draft {
	if !j.started {
		return draft
	}
	draft.Turn.Messages = j.opening.Turn.Messages
	draft.Turn.Replaces = j.opening.Turn.Replaces
	draft = j.withRounds(draft, j.kept().Closed())
	draft.Turn.Notice = joinNotices(draft.Turn.Notice, session.ActionsNotice(draft.Turn.Actions))
	return draft
}

func (j *journal) withRounds(draft Draft, rounds session.Turn) Draft {
	draft.Turn.Messages = slices.Concat(draft.Turn.Messages, rounds.Messages)
	draft.Turn.Actions = rounds.Actions
	draft.Turn.Progress = rounds.Progress
	draft.Turn.Change = new(state.Diff(j.before, j.state))
	return draft
}
