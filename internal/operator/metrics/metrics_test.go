package metrics

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/internal/chat"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/internal/tools"
	"github.com/parley/parley/internal/usage"
)

// readQueue is a queue with a fixed reading.
type readQueue struct {
	queue.Queue
	err error
}

func (q readQueue) Stats(context.Context) (queue.Stats, error) {
	return queue.Stats{Entries: 3, Sessions: 2, Oldest: 1500 * time.Millisecond}, q.err
}

func scrape(t *testing.T, m *Metrics, storeTrouble string) string {
	t.Helper()
	response := httptest.NewRecorder()
	m.Handler(func(context.Context) []chat.Part {
		return []chat.Part{{Name: "store", Trouble: storeTrouble}, {Name: "slack", Platform: "slack"}, {Name: "discord", Platform: "discord", Trouble: "connecting"}}
	}).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	if response.Code != http.StatusOK {
		t.Fatalf("status %d: %s", response.Code, response.Body)
	}
	return response.Body.String()
}

func afterATurn() *Metrics {
	m := New(readQueue{}, "v1.2.3")
	m.FirstToken("default", 300*time.Millisecond)
	price := usage.Price{Input: new(usage.Unit), CachedInput: new(usage.Money), Output: new(2 * usage.Unit)}
	m.Used("default", price.Charge(llm.Usage{Input: 7, Cached: 4, Output: 5}), "EUR")
	m.Used("other", usage.Price{}.Charge(llm.Usage{Input: 9, Estimated: true}), "EUR")
	m.Used("default", price.Charge(llm.Usage{Input: -1}), "EUR")
	m.Outcome("slack", outcome.Delivered)
	m.Takeover("slack")
	m.WatchServer(tools.BuiltIn("desk"))
	m.WatchBudgets(func(context.Context) (budgets []usage.Budget, err error) {
		for _, used := range []int64{90, 80, 79} {
			budgets = append(budgets, usage.Budget{Holder: usage.Holder{Kind: usage.ByUser}, Measure: usage.MonthlyCost, Used: used, Size: 100})
		}
		return budgets, nil
	})
	return m
}

func TestAScrapeShowsWhatWasObservedAndTheStateNow(t *testing.T) {
	page := scrape(t, afterATurn(), "")
	for _, line := range []string{
		`parley_first_token_seconds_bucket{model="default",le="0.25"} 0`,
		`parley_first_token_seconds_bucket{model="default",le="0.5"} 1`,
		`parley_tokens_total{direction="input",model="default"} 7`,
		`parley_tokens_total{direction="output",model="default"} 5`,
		`parley_cached_tokens_total{model="default"} 4`,
		`parley_cost_total{currency="EUR",model="default"} 1.3e-05`,
		`parley_estimated_tokens_total{model="other"} 9`,
		`parley_unpriced_tokens_total{model="other"} 9`,
		`parley_outcomes_total{outcome="delivered",platform="slack"} 1`,
		`parley_outcomes_total{outcome="gave up",platform="discord"} 0`,
		`parley_budget_fullest_ratio{budget="cost_per_month",kind="user"} 0.9`,
		`parley_budgets_nearly_used{budget="cost_per_month",kind="user"} 2`,
		`parley_takeovers_total{platform="slack"} 1`,
		`parley_tool_calls_total{ending="unknown",set="desk"} 0`,
		`parley_connected{to="store"} 1`, `parley_connected{to="discord"} 0`,
		`parley_queue_messages 3`, `parley_queue_sessions 2`, `parley_queue_oldest_seconds 1.5`,
	} {
		if !strings.Contains(page, "\n"+line+"\n") {
			t.Errorf("missing: %s", line)
		}
	}
}

func TestAStoreThatIsDownGivesNoQueueReading(t *testing.T) {
	page := scrape(t, New(readQueue{err: errors.New("down")}, "v1.2.3"), "unreachable")
	if strings.Contains(page, "parley_queue") || !strings.Contains(page, `parley_connected{to="store"} 0`) {
		t.Error(page)
	}
}

func TestAlertsAndDocsNameOnlyWhatIsExported(t *testing.T) {
	page := scrape(t, afterATurn(), "")
	for _, path := range []string{"../../../configs/deploy/alerts.yaml", "../../../docs/operations.md"} {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		names := regexp.MustCompile(`\bparley_[a-z_]+`).FindAllString(string(content), -1)
		if len(names) == 0 {
			t.Errorf("%s names no metric", path)
		}
		for _, name := range names {
			if !regexp.MustCompile(`(?m)^(# TYPE )?` + name + `[ {]`).MatchString(page) {
				t.Errorf("%s: there is no %s", path, name)
			}
		}
		for _, match := range regexp.MustCompile(`outcome=~?"([^"]+)"`).FindAllStringSubmatch(string(content), -1) {
			for name := range strings.SplitSeq(match[1], "|") {
				if !strings.Contains(page, `outcome="`+name+`"`) {
					t.Errorf("%s: the outcome %q does not start at zero", path, name)
				}
			}
		}
	}
}
