package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/text"
	"github.com/parley/parley/internal/usage"
)

// Verdict is how a check ended.
type Verdict string

// The verdicts. Error means that nothing is known of the answer's quality.
const (
	Pass  Verdict = "passed"
	Fail  Verdict = "failed"
	Error Verdict = "error"
)

// Result is one check on one text. Its strings are untrusted.
type Result struct {
	Check library.Check
	// OfDraft is set for the request's draft, and not for the saved version.
	OfDraft bool
	Verdict Verdict
	// Judged is set if the verdict is a model's opinion.
	Judged  bool
	Reasons []string
	// Answer is what Model said, and Notice what an asker would have been told with it.
	Answer, Notice, Model string
	// Used includes the judge's call.
	Used     usage.Amount
	Currency usage.Currency
	// Cause is behind an Error. Only the operator may see it.
	Cause error
}

// Label is the verdict as people read it.
func (r Result) Label() string {
	if r.Judged {
		return string(r.Verdict) + ", as judged by a model"
	}
	return string(r.Verdict)
}

// Report has a run's results, in the order of the checks.
type Report []Result

// Side returns the results of the draft, or else those of the saved version.
func (r Report) Side(ofDraft bool) Report {
	return slices.DeleteFunc(slices.Clone(r), func(result Result) bool { return result.OfDraft != ofDraft })
}

// Count counts the results with a verdict.
func (r Report) Count(verdict Verdict) (count int) {
	for _, result := range r {
		if result.Verdict == verdict {
			count++
		}
	}
	return count
}

// Score is a phrase such as "3 of 5 passed, 1 failed, 1 error".
func (r Report) Score() string {
	score := fmt.Sprintf("%d of %d passed", r.Count(Pass), len(r))
	if failed := r.Count(Fail); failed > 0 {
		score += fmt.Sprintf(", %d failed", failed)
	}
	if errors := r.Count(Error); errors > 0 {
		score += ", " + text.Count(errors, "error")
	}
	return score
}

// Cost is a sentence on the tokens and money used, and on the models that answered.
func (r Report) Cost() string {
	var used usage.Amount
	var currency usage.Currency
	var models []string
	for _, result := range r {
		used = used.Plus(result.Used)
		currency = cmp.Or(currency, result.Currency)
		if result.Model != "" && !slices.Contains(models, result.Model) {
			models = append(models, result.Model)
		}
	}
	cost := "It used " + humanize.Comma(used.Input) + " tokens in and " + humanize.Comma(used.Output) + " out"
	if len(models) > 0 {
		cost += ", on " + strings.Join(models, " and ")
	}
	if used.Tokens() > 0 {
		cost += ": " + currency.Describe(used)
	}
	return cost + "."
}

// Shorten puts a text on one line, of about limit bytes at most.
func Shorten(s string, limit int) string {
	s = strings.Join(strings.Fields(s), " ")
	if len(s) > limit {
		return text.Clip(s, limit) + "…"
	}
	return s
}
