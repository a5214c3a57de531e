package usage

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/text"
)

// Admit refuses a turn that a limit forbids, and says when that limit resets. A
// turn counts once, however often it is attempted. One that starts under a budget
// may end over it.
func (l *Ledger) Admit(ctx context.Context, account Account, turn string) error {
	if err := l.CheckBudgets(ctx, account); err != nil {
		return err
	}
	now := time.Now()
	var taken []store.Slot
	for _, b := range l.limits.on(account) {
		if b.TurnsPerHour == 0 {
			continue
		}
		slot := store.Slot{Pool: "turns/" + b.holder.key(), Holder: turn, Limit: b.TurnsPerHour, TTL: time.Hour}
		granted, wait, err := l.meters.Reserve(ctx, slot)
		if err != nil {
			return fmt.Errorf("check rate limit: %w", err)
		}
		if !granted {
			l.releaseSlots(ctx, taken)
			return refusal.New(refusal.Limited, "%s limit of %s an hour is reached. It resets %s.",
				b.holder.Whose(), text.Count(b.TurnsPerHour, "question"), describeReset(now, now.Add(wait)))
		}
		taken = append(taken, slot)
	}
	return nil
}

// CheckBudgets is the part of Admit that holds again for a turn that goes on. Of several
// budgets that are used up it names the last to renew, since no answer comes before then.
func (l *Ledger) CheckBudgets(ctx context.Context, account Account) error {
	budgets, err := l.Budgets(ctx, account)
	if err != nil {
		return err
	}
	var last Budget
	for _, budget := range budgets {
		if budget.IsUsedUp() && budget.Renews.After(last.Renews) {
			last = budget
		}
	}
	if last.Size == 0 {
		return nil
	}
	return refusal.New(refusal.Limited, "%s", last.usedUpNotice(time.Now()))
}

// CheckPrice refuses a model with no price to an account that has a budget in money, which
// could not count its calls.
func (l *Ledger) CheckPrice(account Account, model string, price Price) error {
	if price.IsSet() {
		return nil
	}
	for _, b := range l.limits.on(account) {
		if b.CostPerMonth > 0 {
			return refusal.New(refusal.Forbidden, "Nothing was sent to any model. %s budget is in money, and the model %s has no price. "+
				"Use another model, or ask whoever runs Parley to give it one.", b.holder.Whose(), text.Quote(model))
		}
	}
	return nil
}

// releaseSlots lets slots lapse at once, so that a refused turn uses up no limit.
func (l *Ledger) releaseSlots(ctx context.Context, slots []store.Slot) {
	for _, slot := range slots {
		slot.TTL = time.Millisecond
		if _, _, err := l.meters.Reserve(ctx, slot); err != nil {
			l.log.Warn("a refused turn still counts toward a rate limit", "error", err)
		}
	}
}

// describeReset words the moment that a limit resets, rounded up to the minute.
func describeReset(now, reset time.Time) string {
	minutes := max(int((reset.Sub(now)+time.Minute-1)/time.Minute), 1)
	var span []string
	if minutes >= 60 {
		span = append(span, text.Count(minutes/60, "hour"))
	}
	if minutes%60 > 0 {
		span = append(span, text.Count(minutes%60, "minute"))
	}
	return "at " + reset.Add(time.Minute-1).UTC().Format("15:04") + " UTC, in " + strings.Join(span, " ")
}
