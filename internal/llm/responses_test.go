package llm

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	fakemodel "github.com/parley/parley/internal/test/fakes/model"
)

func events(objects ...string) string { return "data: " + strings.Join(objects, "\n\ndata: ") + "\n\n" }

func itemDone(item string) string { return `{"type":"response.output_item.done","item":` + item + `}` }

const completed = `{"type":"response.completed","response":{"status":"completed"}}`

func TestAResponsesRequestStoresNothingAndHoldsItsOptions(t *testing.T) {
	const want = `{"input":[{"type":"message","role":"user","content":"a < b"}],` +
		`"tools":[{"type":"function","name":"clock","parameters":{"type":"object","properties":{}},"strict":false}],` +
		`"temperature":0,"top_p":0.9,"max_output_tokens":16,"reasoning":{"effort":"low"},"include":["reasoning.encrypted_content"],"store":false,"stream":true}`
	req := ask("a < b")
	req.Tools = []ToolSpec{{Name: "clock"}}
	got, err := Body(Config{API: Responses, Options: Options{Temperature: new(0.0), TopP: new(0.9), MaxTokens: 5, ReasoningEffort: "low"}}, req)
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestResponsesStreamsOfEachShape(t *testing.T) {
	const hi = `{"type":"response.output_text.delta","delta":"Hi"}`
	const message = `{"type":"message","content":[{"type":"output_text","text":"Hi"}]}`
	for name, tt := range map[string]struct {
		stream string
		want   Reply
	}{
		"two messages":         {events(hi, itemDone(message), hi, itemDone(message), completed), Reply{Text: "Hi\n\nHi"}},
		"no deltas":            {events(itemDone(message), completed), Reply{Text: "Hi"}},
		"only the last event":  {events(`{"type":"response.completed","response":{"output":[` + message + `]}}`), Reply{Text: "Hi"}},
		"a refusal":            {events(`{"type":"response.refusal.delta","delta":"No."}`, completed), Reply{Text: "No."}},
		"an unknown event":     {events(`{"type":"response.new.delta","delta":{"a":1}}`, hi, completed), Reply{Text: "Hi"}},
		"a failure after text": {events(hi, `{"type":"response.failed","response":{"error":{"code":"server_error","message":"Oops."}}}`), Reply{Text: "Hi", End: Cut}},
		"hidden reasoning to the limit": {
			events(itemDone(`{"type":"reasoning","summary":[]}`), `{"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_output_tokens"}}}`),
			Reply{Reasoned: true, End: Length},
		},
		"endless arguments": {events(`{"type":"response.function_call_arguments.delta","delta":"` + strings.Repeat("x", 101) + `"}`), Reply{End: Endless}},
	} {
		model, client := start(t, Config{API: Responses, MaxBytes: 100})
		model.Next(raw(tt.stream))
		if diff := cmp.Diff(tt.want, answer(t, client, ask("hi"))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestCachedTokensAreCountedInBothAPIs(t *testing.T) {
	for stream, api := range map[string]API{
		events(`{"usage":{"prompt_tokens":9,"completion_tokens":1,"prompt_tokens_details":{"cached_tokens":7}}}`, "[DONE]"):                          ChatCompletions,
		events(`{"usage":{"prompt_tokens":9,"completion_tokens":1,"prompt_cache_hit_tokens":7}}`, "[DONE]"):                                          ChatCompletions,
		events(`{"type":"response.completed","response":{"usage":{"input_tokens":9,"output_tokens":1,"input_tokens_details":{"cached_tokens":7}}}}`): Responses,
	} {
		model, client := start(t, Config{API: api})
		model.Next(raw(stream))
		if got := answer(t, client, ask("hi")).Usage; got != (Usage{Input: 9, Output: 1, Cached: 7}) {
			t.Errorf("%s: got %+v", stream, got)
		}
	}
}

func TestReasoningItemsGoBackInTheirPlaces(t *testing.T) {
	model, client := start(t, Config{API: Responses})
	model.Next(raw(events(
		itemDone(`{"type":"reasoning","id":"rs_1","status":null,"encrypted_content":"one"}`),
		itemDone(`{"type":"message","phase":"commentary","content":[{"text":"Looking."}]}`),
		itemDone(`{"type":"function_call","id":"fc_1","call_id":"a","name":"clock","arguments":"{}"}`),
		itemDone(`{"type":"reasoning","id":"rs_2","encrypted_content":"two"}`),
		itemDone(`{"type":"function_call","id":"fc_2","call_id":"b","name":"clock","arguments":"{}"}`),
		completed,
	)))
	answer(t, client, afterReply(ask("time?"), answer(t, client, ask("time?"))))
	const want = `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"one"},` +
		`{"type":"message","role":"assistant","content":"Looking.","phase":"commentary"},` +
		`{"type":"function_call","call_id":"a","name":"clock","arguments":"{}"},` +
		`{"type":"reasoning","id":"rs_2","summary":[],"encrypted_content":"two"},{"type":"function_call","call_id":"b",`
	if got := string(model.WaitRequest(2).Body); !strings.Contains(got, want) {
		t.Errorf("sent %s", got)
	}
}

func TestAnotherModelOnTheSameServerGetsNoEcho(t *testing.T) {
	model, client := start(t, Config{})
	model.Next(func(c *fakemodel.Call) {
		c.Reasoning("secret")
		c.Tools(fakemodel.OpenAI, fakemodel.ToolCall{Name: "clock"})
	})
	answer(t, newClient(t, model.URL(), Config{Model: "other"}), afterReply(ask("hi"), answer(t, client, ask("hi"))))
	if got := string(model.WaitRequest(2).Body); strings.Contains(got, "secret") {
		t.Errorf("sent %s", got)
	}
}

func TestResponsesIsTakenUpOnlyIfItIsAllowedAndThere(t *testing.T) {
	profiles := fakemodel.Profiles()
	profile := profiles[slices.IndexFunc(profiles, func(p fakemodel.Profile) bool { return p.Variant == "gpt-5.6" })]
	for api, requests := range map[API]int{ChatCompletions: 1, "": 2} {
		model, client := start(t, Config{API: api})
		model.SetRules(fakemodel.Rules{Profile: profile})
		model.Next(fakemodel.Fails(fakemodel.Failure{Status: http.StatusNotFound, Message: "no such path"}))
		got := failure(t, client, secondTurn())
		if got.Fault != NoTools || !strings.Contains(got.Error(), "needs the Responses API") || model.Count() != requests || client.dialect().has(useResponses) {
			t.Errorf("with the API %q, got %v after %d requests, and the dialect %v next", api, got, model.Count(), client.dialect())
		}
	}
}

func TestEndlessEncryptedReasoningIsStopped(t *testing.T) {
	model, client := start(t, Config{API: Responses})
	item := itemDone(`{"type":"reasoning","encrypted_content":"` + strings.Repeat("x", maxEchoBytes/2) + `"}`)
	model.Next(raw(events(item, item, completed)))
	if got := answer(t, client, ask("hi")); got.End != Endless {
		t.Errorf("got the end %v", got.End)
	}
}

func TestAResponseThatUsesItsWholeLimitIsIncompleteThoughItIsCalledCompleted(t *testing.T) {
	model, client := start(t, Config{API: Responses, Options: Options{MaxTokens: 20}})
	for tokens, want := range map[int]End{19: Complete, 20: Length, 21: Complete} { // 21: the limit left the reasoning out, or was ignored
		model.Next(fakemodel.Says(strings.Repeat("word", tokens)))
		if got := answer(t, client, ask("hi")).End; got != want {
			t.Errorf("%d tokens ended as %v, want %v", tokens, got, want)
		}
	}
}
