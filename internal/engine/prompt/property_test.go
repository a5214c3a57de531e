package prompt

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/test/fakes"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
)

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "") }

func someText(t *rapid.T) string { return pick(t, "", " \n", "text", "\xff", "日本語") }

func someID(t *rapid.T) string { return pick(t, "a", "a", "b", "") }

func someCall(t *rapid.T) session.ToolCall {
	return session.ToolCall{ID: someID(t), Name: pick(t, "f", "f", "a.b c", ""), Arguments: pick(t, `{"a":1}`, "", "{", "[]")}
}

func someFile(t *rapid.T) session.File {
	return session.File{Type: pick(t, "image/png", "text/plain"), Content: []byte(someText(t))}
}

// someMessages heeds no order of roles, as an imported or half-forgotten history may not.
func someMessages(least int, roles ...session.Role) *rapid.Generator[[]session.Message] {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) session.Message {
		return session.Message{
			Role: pick(t, roles...), Text: someText(t), Author: adapters.Person{Name: pick(t, "", "asker")}, Heard: pick(t, false, true),
			Quoted: pick(t, nil, nil, &session.Message{}), ToolCallID: someID(t),
			ToolCalls: rapid.SliceOfN(rapid.Custom(someCall), 0, 3).Draw(t, "calls"),
			Files:     rapid.SliceOfN(rapid.Custom(someFile), 0, 1).Draw(t, "files"),
		}
	}), least, 6)
}

func someTurn(t *rapid.T) session.Turn {
	return session.Turn{
		Outcome:  pick(t, session.Answered, session.Answered, session.Answered, session.Failed),
		Messages: someMessages(0, session.Assistant, session.Tool, session.User, session.Tool, session.System, session.Meta).Draw(t, "messages"),
	}
}

func TestAnyHistoryTrimmedAnywhereMakesAValidRequest(t *testing.T) {
	model := fakemodel.New(t)
	model.SetRules(fakemodel.Rules{Unrecorded: true})
	model.Handle(fakemodel.Says("ok"))
	client, err := llm.New(llm.Config{BaseURL: model.URL(), APIKey: fakemodel.Key, Model: fakemodel.Name})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	fakes.Check(t, func(rt *rapid.T) {
		budget := Budget{Messages: pick(rt, 100, 100, 5), Tokens: pick(rt, 64000, 1500, 100)}
		history := rapid.SliceOfN(rapid.Custom(someTurn), 0, 8).Draw(rt, "history")
		window := Fit(Prompt{Chat: pick(rt, false, true)}, Thread{View: session.View{Length: len(history), Tail: history}}, Limits{Budget: budget}).History
		if size := (&Prompt{History: window}).Tokens(); size > budget.Tokens {
			rt.Fatalf("the window has %d tokens of %d", size, budget.Tokens)
		}
		p := Prompt{
			Context: someText(rt), Summary: someText(rt), Current: someMessages(1, session.User).Draw(rt, "question"),
			NameSpeakers: pick(rt, false, true), Raw: pick(rt, false, true), NoImages: pick(rt, false, true), Plain: pick(rt, false, false, true),
		}
		for start := range len(window) + 1 {
			p.History = window[start:]
			if _, err := client.Stream(t.Context(), llm.Request{Messages: p.Messages()}, nil); err != nil {
				rt.Fatalf("from turn %d: %v\n%+v", start, err, p.Messages())
			}
		}
	})
}
