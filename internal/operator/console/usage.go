package console

import (
	"slices"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/usage"
)

const defaultDays = 30

// usageView is a span of days, measured in tokens, turns or cost.
type usageView struct {
	usage.Span
	Measure  string
	Currency usage.Currency
	Total    usage.Amount
	Daily    dayChart
	Rankings []ranking
	Budgets  budgetList
}

// Spans are those on offer, and the one shown.
func (u usageView) Spans() []usage.Span {
	spans := []usage.Span{usage.LastDays(7), usage.LastDays(defaultDays), usage.LastDays(90), usage.MonthsAgo(0), usage.MonthsAgo(1)}
	if u.IsMonth && !slices.ContainsFunc(spans, u.Shows) {
		spans = append(spans, u.Span)
	}
	return spans
}

// Shows reports whether a span is the view's.
func (u usageView) Shows(span usage.Span) bool { return span.String() == u.String() }

// Month is the parameter that asks for the span, if that is a month.
func (u usageView) Month() string { return monthParameter(u.Span) }

func monthParameter(span usage.Span) string {
	if !span.IsMonth {
		return ""
	}
	return span.First.Format(usage.MonthLayout)
}

// WithSpan adds the parameter that usageRows reads.
func (l link) WithSpan(span usage.Span) link {
	if span.IsMonth {
		return l.With("month", monthParameter(span))
	}
	return l.WithNumber("days", span.Days)
}

func usageRows(v *visit) (rows []usage.Row, span usage.Span, err error) {
	span = usage.LastDays(max(v.number("days", defaultDays), 1))
	if month := v.field("month"); month != "" {
		if span, err = usage.ParseMonth(month); err != nil {
			return nil, span, err
		}
	}
	rows, err = v.Operator.Engine.Usage.RowsIn(v.ctx, span)
	if v.Operator.Team != library.Global {
		rows = usage.OfTeam(rows, v.Operator.Team)
	}
	return v.visibleUsage(rows), span, err
}

func chartUsage(v *visit) (usageView, error) {
	rows, span, err := usageRows(v)
	if err != nil {
		return usageView{}, err
	}
	daily := usage.Summarize(rows, usage.ByDay)
	view := usageView{Span: span, Measure: "tokens", Currency: v.Operator.Engine.Usage.Currency, Total: daily.Total}
	measure, label := usage.Amount.Tokens, shortNumber
	switch {
	case v.field("measure") == "turns":
		view.Measure = "turns"
		measure = func(a usage.Amount) int64 { return a.Turns }
	case v.field("measure") == "cost" && view.Total.Cost > 0:
		view.Measure = "cost"
		measure = func(a usage.Amount) int64 { return int64(a.Cost) }
		label = func(cost int64) string { return usage.Money(cost).Decimal() }
	}
	view.Daily = chartDays(daily.Groups, span, measure, label)
	if view.Budgets, err = listBudgets(v); err != nil {
		return view, err
	}
	view.Rankings, err = rankUsage(v, rows, measure)
	return view, err
}

func usageFile(v *visit) error {
	rows, _, err := usageRows(v)
	if err != nil {
		return err
	}
	report := usage.Summarize(rows, usage.Dimensions()...)
	report.Currency = v.Operator.Engine.Usage.Currency
	if report.Names, err = v.Operator.Engine.Names.ForUsage(v.ctx, v.Teams, rows); err != nil {
		return err
	}
	v.attachment("usage.csv", "text/csv; charset=utf-8")
	_ = report.WriteCSV(v.w) // fails only if the browser has gone
	return nil
}
