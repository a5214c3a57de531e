package console

import (
	"encoding/json"
	"errors"

	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/library/pattern"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
)

type playgroundPage struct {
	Pickers  []picker
	Models   []engine.Model
	HasModel bool
	Draft    library.Draft
}

// picker is the menu of one kind of item.
type picker struct {
	Kind   library.Kind
	Names  []string
	Picked string
}

// showPlayground also takes the editor's form, to try a text that is not saved.
func showPlayground(v *visit) error {
	shelf, err := v.Operator.Shelf(v.ctx)
	if err != nil {
		return err
	}
	p := playgroundPage{Models: v.Operator.Engine.Models(locate.Location{}), HasModel: v.Operator.Engine.HasModel(), Draft: sentDraft(v)}
	for _, s := range sections {
		p.Pickers = append(p.Pickers, picker{s.Kind, shelf.Names(s.Kind), v.field(string(s.Kind))})
	}
	if !v.isAdmin() {
		if p.Pickers[0], err = v.grantedPicker(); err != nil {
			return err
		}
	}
	return render(v, "playground", "playground", "Playground", p)
}

// update is one line of a streamed turn.
type update struct {
	Request string `json:"request,omitempty"`
	Text    string `json:"text,omitempty"`
	Problem string `json:"problem,omitempty"`
	// Field is the ID of the field in which the problem can be mended.
	Field string `json:"field,omitempty"`
	// Activity is the line on what the turn is doing, which is empty once that is over.
	Activity *string `json:"activity,omitempty"`
	// Consent is a call that waits, and Decided says what became of the request.
	Consent *waitingCall `json:"consent,omitempty"`
	Decided string       `json:"decided,omitempty"`
	// Calls say how each call of a set's tool went.
	Calls []string `json:"calls,omitempty"`
	// These end an answered turn.
	Trial   string   `json:"trial,omitempty"`
	State   string   `json:"state,omitempty"`
	Notice  string   `json:"notice,omitempty"`
	Sources string   `json:"sources,omitempty"`
	Cost    string   `json:"cost,omitempty"`
	Tools   []string `json:"tools,omitempty"`
	Input   int      `json:"input,omitempty"`
	Output  int      `json:"output,omitempty"`
}

func playTurn(v *visit) error {
	send := streamUpdates[update](v.w)
	if err := play(v, send); err != nil {
		v.report(err)
		failed := update{Problem: v.problem}
		if _, missing := errors.AsType[pattern.MissingError](err); missing {
			failed.Problem += " Give each above as name=value, and send again."
			failed.Field = "variables"
		}
		send(failed)
	}
	return nil
}

func play(v *visit, send func(update)) error {
	request, err := trialRequest(v)
	if err != nil {
		return err
	}
	view, err := trialView(v, request.At.Address)
	if err != nil {
		return err
	}
	request.Unstored = &view
	body, err := v.Operator.Engine.DryRun(v.ctx, request)
	if err != nil {
		return err
	}
	send(update{Request: indented(body)})
	request.OnText = func(delta string) { send(update{Text: delta}) }
	request.OnActivity = func(line string) { send(update{Activity: &line}) }
	request.Consent = askOnPage(v, send)
	draft, err := v.Operator.Engine.Ask(v.ctx, request)
	if calls := draft.Turn.CallLines(); len(calls) > 0 {
		send(update{Calls: calls})
	}
	if failure, ok := errors.AsType[*engine.Failure](err); ok {
		problem := failure.Notice
		if failure.Advice != "" && v.isOperator() {
			problem += " " + failure.Advice
		}
		send(update{Problem: problem})
		return nil
	}
	if err != nil {
		return err
	}
	next, err := json.Marshal(trial{Turns: append(request.Unstored.Tail, draft.Turn), State: draft.State})
	if err != nil {
		return err
	}
	end := update{Trial: string(next), State: indented(draft.State), Notice: draft.Turn.Notice, Sources: draft.SourcesLine, Input: int(draft.Usage.Input), Output: int(draft.Usage.Output)}
	end.Cost = v.Operator.Engine.Usage.Currency.Describe(draft.Usage)
	for i, message := range draft.Turn.Messages {
		// Calls has told of the actions, some of which may not have run.
		if message.Role != session.Tool || message.Action != "" {
			continue
		}
		if call, found := session.CallAnsweredAt(draft.Turn.Messages, i); found {
			end.Tools = append(end.Tools, call.Name)
		}
	}
	send(end)
	return nil
}
