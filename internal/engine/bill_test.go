package engine

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"github.com/parley/parley/internal/llm"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
	"github.com/parley/parley/internal/usage"
)

// perToken prices a token at so many billionths.
func perToken(input, cached, output usage.Money) usage.Price {
	return usage.Price{Input: new(input * 1e6), CachedInput: new(cached * 1e6), Output: new(output * 1e6)}
}

func priced(c *Config) { c.Models[0].Price = perToken(10, 1, 100) }

// The counts that reports gives, and what they cost on a priced model.
var oneCall = usage.Amount{Input: 1000, Cached: 400, Output: 20, Priced: 1020, Cost: 600*10 + 400*1 + 20*100}

func sendUsage(c *fakemodel.Call, completion int) {
	c.Raw(fmt.Sprintf(`data: {"choices":[],"usage":{"prompt_tokens":1000,"completion_tokens":%d,"total_tokens":1020,"prompt_tokens_details":{"cached_tokens":400}}}`+"\n\n", completion))
}

// reports ends a stream with the counts of oneCall.
func reports(delta string) fakemodel.Handler {
	return func(c *fakemodel.Call) {
		c.Raw(`data: {"choices":[{"delta":` + delta + `,"finish_reason":"stop"}]}` + "\n\n")
		sendUsage(c, 20)
		c.Raw("data: [DONE]\n\n")
	}
}

const (
	someText = `{"content":"Hi"}`
	someCall = `{"tool_calls":[{"index":0,"id":"c1","function":{"name":"update_state","arguments":"{}"}}]}`
)

func (r *rig) usedBy(model string) (sum usage.Amount) {
	for _, row := range must(r.Usage.Rows(r.t.Context(), 2)) {
		if row.Model == model {
			sum = sum.Plus(row.Amount)
		}
	}
	return sum
}

func TestEveryCallThatIsBilledCounts(t *testing.T) {
	countsAndFails := func(c *fakemodel.Call) { c.Reasoning("hm"); sendUsage(c, 20); c.Cut() }
	reasonsUnseen := func(c *fakemodel.Call) {
		c.Raw(`data: {"choices":[{"delta":` + someText + `,"finish_reason":"stop"}]}` + "\n\n")
		sendUsage(c, 1)
		c.Raw("data: [DONE]\n\n")
	}
	for name, tc := range map[string]struct {
		script []fakemodel.Handler
		billed int
	}{
		"an answer":                     {[]fakemodel.Handler{reports(someText)}, 1},
		"reasoning in the total alone":  {[]fakemodel.Handler{reasonsUnseen}, 1},
		"tool rounds":                   {[]fakemodel.Handler{reports(someCall), reports(someCall), reports(someText)}, 3},
		"an empty answer":               {[]fakemodel.Handler{reports(`{}`)}, 1},
		"a failure after a tool":        {[]fakemodel.Handler{reports(someCall), failsWith(http.StatusUnauthorized, "no")}, 1},
		"a retry after a broken stream": {[]fakemodel.Handler{countsAndFails, reports(someText)}, 2},
		"a retry after a refusal":       {[]fakemodel.Handler{outage, reports(someText)}, 1},
		"two broken streams":            {[]fakemodel.Handler{countsAndFails, countsAndFails}, 2},
		"a refusal":                     {[]fakemodel.Handler{failsWith(http.StatusUnauthorized, "no")}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, priced, func(c *Config) { c.Models[0].Config.Retries = 1 })
			r.model.Next(tc.script...)
			r.ask("one")
			want := usage.Amount{Turns: 1}
			for range tc.billed {
				want = want.Plus(oneCall)
			}
			same(t, "what was used", r.usedBy(DefaultModel), want)
		})
	}
}

func TestCachedInputIsPricedOverTheResponsesAPI(t *testing.T) {
	r := newRig(t, priced, func(c *Config) { c.Models[0].Config.API = llm.Responses })
	r.model.Next(func(c *fakemodel.Call) {
		c.Text("Hi")
		c.Raw(`data: {"type":"response.completed","response":{"status":"completed","usage":{"input_tokens":1000,"output_tokens":20,"input_tokens_details":{"cached_tokens":400}}}}` + "\n\n")
	})
	r.ask("one")
	same(t, "what was used", r.usedBy(DefaultModel), oneCall.Plus(usage.Amount{Turns: 1}))
}

func TestACallWithNoCountIsMarkedAsAnEstimate(t *testing.T) {
	for name, handler := range map[string]fakemodel.Handler{
		"the provider gives none": func(c *fakemodel.Call) { c.Text("Hi"); c.Raw("data: [DONE]\n\n") },
		"broken while reasoning":  func(c *fakemodel.Call) { c.Reasoning("hm"); c.Cut() },
		"stopped":                 func(c *fakemodel.Call) { c.Text("stop"); c.Stall() },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, priced)
			r.model.Next(handler)
			ctx, stop := context.WithCancelCause(t.Context())
			defer stop(nil)
			_, _ = r.Ask(ctx, Request{Input: said("one"), OnText: func(delta string) {
				if delta == "stop" {
					stop(ErrStopped)
				}
			}})
			used := r.usedBy(DefaultModel)
			same(t, "the caveat", used.Caveat(), "estimated")
			same(t, "the output", used.Output, 1)
			same(t, "the cost", used.Cost, usage.Money(used.Input*10+100))
		})
	}
}

func TestAPriceAppliesToNoOtherModel(t *testing.T) {
	r := newRig(t, priced)
	r.model.Handle(reports(someText))
	r.send(Request{Input: said("one"), Model: "another"})
	same(t, "the cost of a model that a request names", r.Usage.Currency.Describe(r.usedBy("another")), "no price")

	spare := fakemodel.New(t)
	r = newRig(t, priced, func(c *Config) {
		c.Models = append(c.Models, served("spare", spare))
		c.Models[1].Price = perToken(1, 1, 1)
		c.Fallback = "spare"
	})
	r.model.Next(reports(someCall), outage)
	spare.Next(reports(someText))
	r.ask("one")
	same(t, "the model that failed in mid-turn", r.usedBy(DefaultModel), oneCall)
	same(t, "its fallback", r.usedBy("spare"), usage.Amount{Turns: 1, Input: 1000, Cached: 400, Output: 20, Priced: 1020, Cost: 1020})
}

func TestASummaryIsPricedAndIsNoTurn(t *testing.T) {
	r := newRig(t, priced, func(c *Config) { c.Summaries, c.Budget.Messages = true, 4 })
	r.fill(6, 0)
	r.model.Handle(reports(someText))
	r.ask("one")
	same(t, "the second call is a summary", isSummary(r.model.WaitRequest(2)), true)
	same(t, "what was used", r.usedBy(DefaultModel), oneCall.Plus(oneCall).Plus(usage.Amount{Turns: 1}))
}
