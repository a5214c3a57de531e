package usage

import (
	"crypto/rand"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/store/local"
	"github.com/parley/parley/sessionstore/memory"
)

var asker = Account{Team: "team", Channel: "channel", User: "asker", Context: "sre", Model: "default"}

// withLedger runs a test on a clock that starts at 2000-01-01 00:00 UTC.
func withLedger(t *testing.T, limits Limits, test func(*testing.T, *Ledger)) {
	synctest.Test(t, func(t *testing.T) {
		l := NewLedger(local.New(memory.New()).Meters(), limits, slog.New(slog.DiscardHandler))
		defer l.Close()
		test(t, l)
	})
}

// admits wants a new turn refused in these words, or admitted if there are none.
func admits(t *testing.T, l *Ledger, account Account, want string) {
	t.Helper()
	err := l.Admit(t.Context(), account, rand.Text())
	if refused, ok := refusal.From(err); want == "" && err != nil || want != "" && (!ok || refused.Kind != refusal.Limited || refused.Message != want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestEachLimitBindsItsOwnHolderUntilItResets(t *testing.T) {
	limit := Limit{TurnsPerHour: 1, TokensPerDay: 1000}
	for holder, c := range map[string]struct {
		limits      Limits
		same, other Account
	}{
		"Your":           {Limits{User: limit}, Account{Team: "team", User: "asker"}, Account{Team: "team", Channel: "channel", User: "colleague", Context: "sre"}},
		"This channel's": {Limits{Channel: limit}, Account{Team: "team", Channel: "channel", User: "colleague"}, Account{Team: "team", Channel: "other", User: "asker", Context: "sre"}},
		"This context's": {Limits{Context: limit}, Account{Team: "team", User: "colleague", Context: "sre"}, Account{Team: "other", Channel: "channel", User: "asker", Context: "sre"}},
		"This team's":    {Limits{Team: limit}, Account{Team: "team", User: "colleague"}, Account{Team: "other", Channel: "channel", User: "asker", Context: "sre"}},
	} {
		withLedger(t, c.limits, func(t *testing.T, l *Ledger) {
			time.Sleep(30 * time.Second)
			admits(t, l, asker, "")
			l.Record(asker, Amount{Turns: 1, Input: 900, Output: 99})
			time.Sleep(10 * time.Minute)
			admits(t, l, c.same, holder+" limit of 1 question an hour is reached. It resets at 01:01 UTC, in 50 minutes.")
			admits(t, l, c.other, "")
			time.Sleep(50*time.Minute + time.Second)
			admits(t, l, c.same, "")
			l.Record(c.same, Amount{Turns: 1, Input: 1, Output: 0})
			admits(t, l, asker, holder+" budget of 1000 tokens a day is used up. It resets at 00:00 UTC, in 23 hours.")
			time.Sleep(23 * time.Hour)
			admits(t, l, asker, "")
		})
	}
}

func TestARefusedTurnUsesUpNoNarrowerLimit(t *testing.T) {
	withLedger(t, Limits{User: Limit{TurnsPerHour: 1}, Channel: Limit{TurnsPerHour: 1}}, func(t *testing.T, l *Ledger) {
		admits(t, l, Account{Team: "team", Channel: "channel", User: "colleague"}, "")
		admits(t, l, asker, "This channel's limit of 1 question an hour is reached. It resets at 01:00 UTC, in 1 hour.")
		time.Sleep(time.Second)
		admits(t, l, Account{Team: "team", Channel: "other", User: "asker"}, "")
	})
}

func TestNoLimitAppliesOutsideChat(t *testing.T) {
	withLedger(t, Limits{Team: Limit{TurnsPerHour: 1, TokensPerDay: 1}}, func(t *testing.T, l *Ledger) {
		for range 2 {
			admits(t, l, Account{Team: "team"}, "")
			l.Record(Account{Team: "team"}, Amount{Turns: 1, Input: 5, Output: 5})
		}
		admits(t, l, asker, "")
	})
}

func csvOf(t *testing.T, report Report) string {
	t.Helper()
	var out strings.Builder
	if err := report.WriteCSV(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestAReportIsInOrderOfDayAndThenOfWeight(t *testing.T) {
	withLedger(t, Limits{User: Limit{TokensPerDay: 1000}}, func(t *testing.T, l *Ledger) {
		l.Record(asker, Amount{Turns: 1, Input: 500, Output: 500}) // before the span
		time.Sleep(day)
		l.Record(asker, Amount{Turns: 1, Input: 1, Output: 1})
		time.Sleep(day)
		l.Record(asker, Amount{Turns: 1, Input: 10, Output: 1})
		l.Record(Account{User: "asker", Model: "odd" + separator + "name"}, Amount{Turns: 1, Input: 10, Output: 1})
		l.Record(Account{User: "colleague"}, Amount{Turns: 0, Input: 90, Output: 9}) // a summary
		rows, err := l.Rows(t.Context(), 2)
		if err != nil {
			t.Fatal(err)
		}
		report := Summarize(rows, ByUser, ByDay)
		const want = `user,day,turns,input_tokens,output_tokens,total_tokens,cost,currency,cached_input_tokens,estimated_tokens,unpriced_tokens
asker,2000-01-02,1,1,1,2,no price,USD,0,0,2
colleague,2000-01-03,0,90,9,99,no price,USD,0,0,99
asker,2000-01-03,2,20,2,22,no price,USD,0,0,22
`
		if got := csvOf(t, report); got != want || report.Total != (Amount{Turns: 3, Input: 111, Output: 12}) {
			t.Errorf("got a total of %v, and:\n%s", report.Total, got)
		}
	})
}

func TestNoCellOfTheCSVIsAFormula(t *testing.T) {
	for name, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "＝1": "'＝1", " =1": "' =1", "\t=1": "\"\t'=1\"",
		"a;=1": "a;'=1", "a;\t=1": "a;\t'=1", "a,=1": `"a,'=1"`, "code-review": "code-review", "café": "café",
	} {
		got := csvOf(t, Summarize([]Row{{Account: Account{Model: name}}}, ByModel))
		if !strings.HasSuffix(got, "\n"+want+",0,0,0,0,,USD,0,0,0\n") {
			t.Errorf("%q gives %q, want %q", name, got, want)
		}
	}
}

func TestDimensionsAreReadAsPeopleTypeThem(t *testing.T) {
	if by, err := ParseDimensions([]string{"User", " day", "", "user"}); err != nil || !slices.Equal(by, []Dimension{ByUser, ByDay}) {
		t.Errorf("got %v, %v", by, err)
	}
	if _, err := ParseDimensions([]string{"week"}); err == nil || !strings.Contains(err.Error(), "week") {
		t.Errorf("got %v", err)
	}
}

func TestFailuresComeLatestFirst(t *testing.T) {
	withLedger(t, Limits{}, func(t *testing.T, l *Ledger) {
		for _, ref := range []string{"a", "b", "c"} {
			l.Failed(ref, "session", "gave up")
			time.Sleep(13 * time.Hour)
		}
		failures, err := l.Failures(t.Context(), 2)
		if err != nil || len(failures) != 2 || failures[0].Ref != "c" || failures[1].Ref != "b" {
			t.Errorf("got %v, %v", failures, err)
		}
	})
}
