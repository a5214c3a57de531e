package usage

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/parley/parley/internal/text"
)

// Measure is what a budget counts, and over what time. It is named as its setting is.
type Measure string

// The measures. Days and months are UTC's.
const (
	DailyTokens Measure = "tokens_per_day"
	MonthlyCost Measure = "cost_per_month"
)

// WarningPercent is the share of a budget at which admins hear of it.
const WarningPercent = 80

// Budget is one holder's allowance, and how much of it is gone.
type Budget struct {
	Holder  Holder
	Measure Measure
	// Used and Size are tokens, or Money.
	Used, Size int64
	Renews     time.Time

	estimated bool // some of the cost rests on estimated tokens
	currency  Currency
}

// IsUsedUp reports whether the budget refuses turns.
func (b Budget) IsUsedUp() bool { return b.Used >= b.Size }

// IsNearlyUsed reports whether WarningPercent is reached.
func (b Budget) IsNearlyUsed() bool { return b.Percent() >= WarningPercent }

// Share is the part that is gone. It can be above 1.
func (b Budget) Share() float64 { return float64(b.Used) / float64(b.Size) }

// Percent is Share, rounded down.
func (b Budget) Percent() int { return int(min(100*float64(b.Used)/float64(b.Size), 1e9)) }

// Progress is a phrase such as "$41.00 of $50.00 used this month".
func (b Budget) Progress() string {
	if b.Measure == DailyTokens {
		return fmt.Sprintf("%d of %d tokens used today", b.Used, b.Size)
	}
	return b.usedMoney() + " of " + b.currency.Format(Money(b.Size)) + " used this month"
}

func (b Budget) usedMoney() string {
	if b.estimated {
		return "an estimated " + b.currency.Format(Money(b.Used))
	}
	return b.currency.Format(Money(b.Used))
}

// Renewal is a phrase such as "on 1 February at 00:00 UTC".
func (b Budget) Renewal() string { return b.Renews.UTC().Format("on 2 January at 15:04 UTC") }

// usedUpNotice tells an asker which budget it is, and when it renews.
func (b Budget) usedUpNotice(now time.Time) string {
	if b.Measure == DailyTokens {
		return fmt.Sprintf("%s budget of %s a day is used up. It resets %s.", b.Holder.Whose(), text.Count(int(b.Size), "token"), describeReset(now, b.Renews))
	}
	return fmt.Sprintf("%s budget of %s a month is used up, with %s spent. It renews %s.",
		b.Holder.Whose(), b.currency.Format(Money(b.Size)), b.usedMoney(), b.Renewal())
}

// HasBudgets reports whether any holder has one. It does not ask the store.
func (l *Ledger) HasBudgets() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(l.limits.ByKey())), Limit.hasBudget)
}

// isBudgeted reports whether any budget applies to an account. It does not ask the store.
func (l *Ledger) isBudgeted(account Account) bool {
	return slices.ContainsFunc(l.limits.on(account), bound.hasBudget)
}

// Budgets returns those that apply to an account, the narrowest first. With none, it does not ask the store.
func (l *Ledger) Budgets(ctx context.Context, account Account) ([]Budget, error) {
	bounds := l.limits.on(account)
	var names []string
	monthly := false
	for _, b := range bounds {
		if b.TokensPerDay > 0 {
			names = append(names, b.holder.counter(tokensFigure))
		}
		if b.CostPerMonth > 0 {
			names = append(names, b.holder.counter(costFigure), b.holder.counter(estimatedFigure))
			monthly = true
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	now := time.Now()
	counts, err := l.spent(ctx, now, monthly, names...)
	if err != nil {
		return nil, fmt.Errorf("read budgets: %w", err)
	}
	return l.budgetsOf(bounds, counts, now), nil
}

// AllBudgets returns every budget that has been drawn on, the fullest first. nameContext
// fills in a context's names, and reports whether it still exists.
func (l *Ledger) AllBudgets(ctx context.Context, nameContext func(*Holder) (exists bool, err error)) ([]Budget, error) {
	if !l.HasBudgets() {
		return nil, nil
	}
	l.Flush()
	now := time.Now()
	counts, err := l.spent(ctx, now, true)
	if err != nil {
		return nil, fmt.Errorf("read budgets: %w", err)
	}
	holders := map[Holder]bool{}
	for name := range counts {
		if holder, ok := holderOf(name); ok {
			holders[holder] = true
		}
	}
	var bounds []bound
	for holder := range holders {
		if holder.Kind == ByContext {
			if exists, err := nameContext(&holder); err != nil {
				return nil, err
			} else if !exists {
				continue
			}
		}
		bounds = append(bounds, bound{l.limits.of(holder), holder})
	}
	budgets := slices.DeleteFunc(l.budgetsOf(bounds, counts, now), func(b Budget) bool { return b.Used == 0 })
	slices.SortFunc(budgets, func(a, b Budget) int {
		return cmp.Or(cmp.Compare(b.Share(), a.Share()), cmp.Compare(a.Holder.key(), b.Holder.key()), cmp.Compare(a.Measure, b.Measure))
	})
	return budgets, nil
}

func (l *Ledger) budgetsOf(bounds []bound, counts map[string]int64, now time.Time) (budgets []Budget) {
	for _, b := range bounds {
		if b.TokensPerDay > 0 {
			budgets = append(budgets, Budget{
				Holder: b.holder, Measure: DailyTokens, Used: counts[b.holder.counter(tokensFigure)], Size: int64(b.TokensPerDay),
				Renews: now.Truncate(day).Add(day),
			})
		}
		if b.CostPerMonth > 0 {
			budgets = append(budgets, Budget{
				Holder: b.holder, Measure: MonthlyCost, Used: counts[b.holder.counter(costFigure)], Size: int64(b.CostPerMonth),
				Renews: startOfMonth(now).AddDate(0, 1, 0), estimated: counts[b.holder.counter(estimatedFigure)] > 0, currency: l.Currency,
			})
		}
	}
	return budgets
}
