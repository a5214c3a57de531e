package console

import (
	"fmt"
	"time"

	"github.com/parley/parley/internal/engine/check"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
)

// checkHeartbeat keeps a proxy from closing a run whose answers are slow.
const checkHeartbeat = 15 * time.Second

// checkUpdate is one line of a streamed run. An empty one is a heartbeat.
type checkUpdate struct {
	// These open the run. Sides names the saved version, and then the draft if there is one.
	Sides  []string     `json:"sides,omitempty"`
	Checks []shownCheck `json:"checks,omitempty"`

	Result *shownResult `json:"result,omitempty"`

	// Either of these ends it.
	Summary string `json:"summary,omitempty"`
	Problem string `json:"problem,omitempty"`
}

type shownCheck struct {
	Number       int      `json:"number"`
	Question     string   `json:"question"`
	Expectations []string `json:"expectations"`
}

type shownResult struct {
	Number  int           `json:"number"`
	OfDraft bool          `json:"of_draft"`
	Verdict check.Verdict `json:"verdict"`
	Label   string        `json:"label"`
	Reasons []string      `json:"reasons,omitempty"`
	Answer  string        `json:"answer"`
	Notice  string        `json:"notice"`
	Tokens  int64         `json:"tokens"`
	Cost    string        `json:"cost"`
}

// runChecks runs the saved version, and beside it the editor's text if the form has one that differs.
func runChecks(v *visit) error {
	send := streamUpdates[checkUpdate](v.w)
	run, err := prepareChecks(v)
	if err == nil {
		err = streamChecks(v, run, send)
	}
	if err != nil {
		v.report(err)
		send(checkUpdate{Problem: v.problem})
	}
	return nil
}

// contextToCheck returns the context that a page is about, unless another has taken its place since.
func contextToCheck(v *visit) (library.Item, error) {
	entry, err := section{Kind: library.Context}.current(v)
	if err == nil && entry.ID != v.field("id") {
		err = refusal.New(refusal.Conflict, "Nothing was done: another context has taken this name since the page was opened.")
	}
	return entry.Item, err
}

func prepareChecks(v *visit) (*check.Run, error) {
	item, err := contextToCheck(v)
	if err != nil {
		return nil, err
	}
	request := check.Request{Actor: v.Operator.Actor, At: v.location(""), Context: item}
	if v.r.Form.Has("text") {
		saved, err := v.Operator.Item(v.ctx, library.Context, item.Name)
		if err != nil {
			return nil, err
		}
		switch draft := asStored(v.field("text"), saved.Text); draft {
		case saved.Text:
		case "":
			return nil, refusal.New(refusal.Invalid, "The draft is empty.")
		default:
			request.Draft = draft
		}
	}
	return check.Prepare(v.ctx, v.Operator.Engine, request)
}

func streamChecks(v *visit, run *check.Run, send func(checkUpdate)) error {
	opening := checkUpdate{Sides: []string{fmt.Sprintf("Saved version %d", run.Context.Version)}}
	if run.Draft != "" {
		opening.Sides = append(opening.Sides, "Draft")
	}
	for _, saved := range run.Checks {
		opening.Checks = append(opening.Checks, shownCheck{saved.Number, saved.Question, saved.Expectations()})
	}
	send(opening)

	var report check.Report
	var err error
	results := make(chan check.Result)
	go func() {
		defer close(results)
		report, err = run.Do(v.ctx, func(result check.Result) { results <- result })
	}()
	for {
		select {
		case <-time.After(checkHeartbeat):
			send(checkUpdate{})
		case r, more := <-results:
			if !more && err == nil {
				send(checkUpdate{Summary: summarizeChecks(report, opening.Sides)})
			}
			if !more {
				return err
			}
			send(checkUpdate{Result: &shownResult{r.Check.Number, r.OfDraft, r.Verdict, r.Label(), r.Reasons, r.Answer, r.Notice, r.Used.Tokens(), r.Currency.Describe(r.Used)}})
		}
	}
}

func summarizeChecks(report check.Report, sides []string) (summary string) {
	for i, side := range sides {
		summary += side + ": " + report.Side(i > 0).Score() + ". "
	}
	return summary + report.Cost()
}
