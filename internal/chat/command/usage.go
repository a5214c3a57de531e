package command

import (
	"context"
	"strings"

	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/text"
	"github.com/parley/parley/internal/usage"
)

const usageDays = 7

func (h statusCommands) usage(ctx context.Context, c *call, setup engine.Setup) (Result, error) {
	shown, whole, err := usageSpans(c.args["month"])
	if err != nil {
		return Result{}, err
	}
	rows, err := h.engine.Usage.RowsIn(ctx, whole)
	if err != nil {
		return Result{}, err
	}
	own := setup.Account
	if own.User != "" { // a person can be in several teams, and has a budget in each
		rows = usage.OfTeam(rows, own.Team)
	}
	sums := usageSums{rows: rows, spans: shown, currency: h.engine.Usage.Currency}
	lines := []string{sums.line("You", func(a usage.Account) bool { return a.User == own.User })}
	if c.inChannel() {
		lines = append(lines, sums.line("This channel", func(a usage.Account) bool { return a.Channel == own.Channel }))
	}
	if c.standing.Admin && c.at.Extent != locate.Named {
		lines = append(lines, sums.line("This team", func(a usage.Account) bool { return a.Team == own.Team }))
	}
	budgets, err := h.budgetLines(ctx, own)
	return Result{Text: strings.Join(append(lines, budgets...), "\n") + "\n\nDays start at 00:00 UTC."}, err
}

func (h statusCommands) budgetLines(ctx context.Context, account usage.Account) (lines []string, err error) {
	budgets, err := h.engine.Usage.Budgets(ctx, account)
	for _, budget := range budgets {
		lines = append(lines, "**"+budget.Holder.Whose()+" budget:** "+markdown.Escape(budget.Progress()))
	}
	return lines, err
}

// usageSpans returns the spans to show, and one that covers them all.
func usageSpans(month string) (shown []usage.Span, whole usage.Span, err error) {
	if month != "" {
		whole, err = usage.ParseMonth(month)
		return []usage.Span{whole}, whole, err
	}
	thisMonth := usage.MonthsAgo(0)
	return []usage.Span{usage.LastDays(1), usage.LastDays(usageDays), thisMonth}, usage.LastDays(max(usageDays, thisMonth.Days)), nil
}

// usageSums words what was used in each of some spans.
type usageSums struct {
	rows     []usage.Row
	spans    []usage.Span
	currency usage.Currency
}

func (s usageSums) line(holder string, holds func(usage.Account) bool) string {
	var parts []string
	for _, span := range s.spans {
		var sum usage.Amount
		for _, row := range s.rows {
			if holds(row.Account) && span.Has(row) {
				sum = sum.Plus(row.Amount)
			}
		}
		parts = append(parts, s.describe(sum, span))
	}
	return "**" + holder + ":** " + markdown.Escape(strings.Join(parts, "; "))
}

func (s usageSums) describe(sum usage.Amount, span usage.Span) string {
	when := "in " + span.String()
	if !span.IsMonth && span.Days == 1 {
		when = "today"
	}
	words := text.Count(int(sum.Turns), "turn") + " and " + text.Count(int(sum.Tokens()), "token") + " " + when
	if sum.Tokens() > 0 {
		words += ", " + s.currency.Describe(sum)
	}
	return words
}
