package engine

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/session"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
)

func (r *rig) state() string { return string(r.view().Head.State) }

func (r *rig) results() (texts []string) {
	for _, message := range r.sent().Messages {
		if message.Role == "tool" {
			texts = append(texts, message.Text)
		}
	}
	return texts
}

func TestParallelCallsAllRunInOrderHoweverTheyAreStreamed(t *testing.T) {
	for name, style := range map[string]fakemodel.ToolStyle{
		"OpenAI": fakemodel.OpenAI, "Ollama": fakemodel.Ollama, "Gemini": fakemodel.Gemini, "repeating": fakemodel.Repeating,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.model.Next(func(c *fakemodel.Call) {
				c.Tools(style,
					fakemodel.ToolCall{Name: "update_state", Arguments: `{"topic":"old","notes":{"a":"é"}}`},
					fakemodel.ToolCall{Name: "update_state", Arguments: `{"topic":"R&D","notes":{"b":"<2>"}}`})
			}, fakemodel.Says("Noted."))
			same(t, "the answer", r.ask("remember").Answer(), "Noted.")
			same(t, "the results", r.results(), []string{"The state is updated.", "The state is updated."})
			const want = `{"notes":{"a":"é","b":"<2>"},"topic":"R&D"}`
			same(t, "the state", r.state(), want)
			r.answersAtOnce("and?")
			has(t, r.sent().System(), want)
		})
	}
}

func TestReasoningIsEchoedWithinItsTurnAndNeverStored(t *testing.T) {
	r := newRig(t)
	r.model.Next(func(c *fakemodel.Call) {
		c.Reasoning("pondering")
		c.Tools(fakemodel.Gemini, fakemodel.ToolCall{Name: "update_state", Extra: json.RawMessage(`{"google":{"thought_signature":"sealed"}}`)})
	})
	r.ask("one")
	has(t, string(r.sent().Body), `"reasoning_content":"pondering"`, `"thought_signature":"sealed"`)
	stored := must(r.config.Backend.Sessions().Read(t.Context(), "s", session.MainThread, 1))
	has(t, string(stored.Tail[0]), "update_state")
	lacks(t, string(stored.Tail[0])+r.answersAtOnce("two"), "pondering", "sealed")
}

func TestWhateverGoesWrongInAToolGoesBackToTheModel(t *testing.T) {
	changed := json.RawMessage(`{"topic":"changed"}`)
	gives := func(result ToolResult, err error) func(context.Context) (ToolResult, error) {
		return func(context.Context) (ToolResult, error) { return result, err }
	}
	for name, tc := range map[string]struct {
		tool, arguments, want string
		run                   func(context.Context) (ToolResult, error)
	}{
		"broken JSON":     {tool: "update_state", arguments: `{"topic":`, want: "Error: the arguments are not valid JSON"},
		"no object":       {tool: "update_state", arguments: `["a"]`, want: "must be a JSON object"},
		"a wrong type":    {tool: "update_state", arguments: `{"topic":"t","notes":{"a":1}}`, want: "Error: nothing was changed: notes: "},
		"a strange field": {tool: "update_state", arguments: `{"mood":"t"}`, want: "mood"},
		"a strange tool":  {tool: "no.such tool", want: "Error: there is no tool"},
		"an error":        {tool: "own", want: "Error: out of stock", run: gives(ToolResult{State: changed}, errors.New("out of stock"))},
		"a broken state":  {tool: "own", want: "state is not JSON", run: gives(ToolResult{State: changed[1:]}, nil)},
		"a huge state":    {tool: "own", want: "at most 256 KiB", run: gives(ToolResult{State: []byte(`"` + strings.Repeat("x", 300<<10) + `"`)}, nil)},
		"a huge result":   {tool: "own", want: "(Cut at the limit of 64 KiB.)", run: gives(ToolResult{Text: strings.Repeat("€", 30<<10)}, nil)},
		"a panic":         {tool: "own", want: "Error: the tool own crashed", run: func(context.Context) (ToolResult, error) { panic("oops") }},
		"a time-out": {tool: "own", want: "did not finish within 1s", run: func(ctx context.Context) (ToolResult, error) {
			<-ctx.Done()
			return ToolResult{}, ctx.Err()
		}},
		"a hang": {tool: "own", want: "did not finish within 1s", run: func(context.Context) (ToolResult, error) {
			<-t.Context().Done()
			return ToolResult{State: changed}, nil
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, func(c *Config) { c.ToolTimeout = time.Second })
			own := Tool{ToolSpec: llm.ToolSpec{Name: "own"}, Run: func(ctx context.Context, _ ToolUse) (ToolResult, error) { return tc.run(ctx) }}
			r.model.Next(fakemodel.CallsTools(fakemodel.ToolCall{Name: tc.tool, Arguments: tc.arguments}), fakemodel.Says("Sorry."))
			same(t, "the answer", r.send(Request{Input: said("go"), Tools: []Tool{own}}).Answer(), "Sorry.")
			has(t, strings.Join(r.results(), ""), tc.want)
			same(t, "the state", r.state(), "")
			r.answersAtOnce("again")
		})
	}
}

func TestTheLastRoundOffersNoTools(t *testing.T) {
	r := newRig(t)
	r.model.Handle(func(c *fakemodel.Call) {
		if len(c.Request.Tools) == 0 {
			c.Text("Enough.")
		} else {
			updates(`{}`)(c)
		}
	})
	same(t, "the answer", r.ask("go").Answer(), "Enough.")
	same(t, "the calls", r.model.Count(), 4)
}

func TestStateIsStoredWithAnAnswerOrNotAtAll(t *testing.T) {
	for notice, then := range map[string]fakemodel.Handler{
		"not available":      outage,
		"empty answer":       fakemodel.Says(" "),
		"kept calling tools": updates(`{"topic":"more"}`),
	} {
		t.Run(notice, func(t *testing.T) {
			r := newRig(t)
			r.model.Next(updates(`{"topic":"lost"}`))
			r.model.Handle(then)
			attempt := Attempt{View: r.view(), engine: r.Engine}
			draft := must(attempt.Answer(t.Context(), &Request{At: r.at, Turn: "1", Input: said("go")}))
			has(t, draft.Turn.Notice, notice)
			edit := draft.editOf(r.view())
			same(t, "the state", string(edit.Head.State), "")
			same(t, "the messages", edit.Append[0].Messages, said("go"))
		})
	}
}

func TestAProviderThatRejectsToolsStillAnswers(t *testing.T) {
	t.Run("by name, which is remembered", func(t *testing.T) {
		r := newRig(t)
		r.model.SetRules(fakemodel.Rules{NoTools: true})
		same(t, "the answer", r.ask("one").Answer(), "You said: one")
		lacks(t, r.answersAtOnce("two"), "update_state")
	})
	t.Run("in words of its own", func(t *testing.T) {
		r := newRig(t)
		r.fill(2, 0)
		r.model.Next(failsWith(http.StatusBadRequest, "bad schema"))
		same(t, "the notice", r.ask("one").Notice, "")
		has(t, string(r.sent().Body), "q0.")
		lacks(t, string(r.sent().Body), "update_state")
	})
}

func TestRetryUndoesItsOwnChangeAndNoOther(t *testing.T) {
	r := newRig(t, func(c *Config) { c.InitialState = []byte(`{"topic":"start"}`) })
	r.model.Next(updates(`{"notes":{"a":"1"}}`))
	r.ask("one")
	r.edit(func(edit *session.Edit) { edit.Head.State = must(r.Schema.Set(edit.Head.State, "notes.b", "2")) })

	r.model.Next(outage)
	same(t, "the failed retry", r.send(Request{Retry: true}).Outcome, session.Failed)
	has(t, r.state(), `"a":"1"`)

	same(t, "the answer", r.send(Request{Retry: true}).Answer(), "You said: one")
	same(t, "the messages sent", len(r.sent().Messages), 2)
	same(t, "the state", r.state(), `{"notes":{"b":"2"},"topic":"start"}`)
	same(t, "the old turn", r.view().Tail[0].Outcome, session.Removed)
}
