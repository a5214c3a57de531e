package usage

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/storage"
	"github.com/parley/parley/internal/text"
)

// Limit is an allowance. A zero field is no limit.
type Limit struct {
	TurnsPerHour int
	TokensPerDay int
}

// Limits apply to each user, channel, context and team apart, and only in chat.
type Limits struct{ User, Channel, Context, Team Limit }

// bound is a limit on one holder.
type bound struct {
	Limit
	key    string
	holder string // as the asker knows it
}

// on lists the limits on an account, the narrowest first, so that someone who is
// over their own uses up none of the wider ones.
func (l Limits) on(a Account) []bound {
	if a.User == "" || l == (Limits{}) {
		return nil
	}
	bounds := []bound{
		{l.User, counter("user", a.User), "Your"},
		{l.Channel, counter("channel", a.Channel), "This channel's"},
	}
	if a.Context != "" {
		bounds = append(bounds, bound{l.Context, counter("context", a.Team, a.Context), "This context's"})
	}
	bounds = append(bounds, bound{l.Team, counter("team", a.Team), "This team's"})
	return slices.DeleteFunc(bounds, func(b bound) bool { return b.Limit == Limit{} })
}

// Admit refuses a turn that a limit forbids, and says when that limit resets. A
// turn counts once, however often it is attempted. One that starts under a budget
// may end over it.
func (l *Ledger) Admit(ctx context.Context, account Account, turn string) error {
	budgets, err := l.Budgets(ctx, account)
	if err != nil {
		return err
	}
	for _, budget := range budgets {
		if budget.Used >= budget.Tokens {
			return refusal.New(refusal.Limited, "%s budget of %d tokens a day is used up. It resets %s.",
				budget.Holder, budget.Tokens, when(time.Until(time.Now().Truncate(day).Add(day))))
		}
	}
	for _, b := range l.limits.on(account) {
		if b.TurnsPerHour == 0 {
			continue
		}
		granted, wait, err := l.meters.Reserve(ctx, storage.Slot{Pool: "turns/" + b.key, Holder: turn, Limit: b.TurnsPerHour, TTL: time.Hour})
		if err != nil {
			return fmt.Errorf("check rate limit: %w", err)
		}
		if !granted {
			return refusal.New(refusal.Limited, "%s limit of %s an hour is reached. It resets %s.", b.holder, text.Count(b.TurnsPerHour, "question"), when(wait))
		}
	}
	return nil
}

// Budget is a daily allowance of tokens, and how much of it is gone today.
type Budget struct {
	Holder       string // such as "This channel's"
	Used, Tokens int64
}

// Budgets returns the token budgets that apply to an account.
func (l *Ledger) Budgets(ctx context.Context, account Account) ([]Budget, error) {
	var budgets []Budget
	var keys []string
	for _, b := range l.limits.on(account) {
		if b.TokensPerDay > 0 {
			budgets, keys = append(budgets, Budget{Holder: b.holder, Tokens: int64(b.TokensPerDay)}), append(keys, b.key)
		}
	}
	if len(keys) == 0 {
		return nil, nil
	}
	counts, err := l.counts(ctx, sheetOf("usage", time.Now()), keys...)
	for i, key := range keys {
		budgets[i].Used = counts[key]
	}
	return budgets, err
}

func when(wait time.Duration) string {
	minutes := int((wait + time.Minute - 1) / time.Minute)
	span := text.Count(minutes%60, "minute")
	if minutes >= 60 {
		span = text.Count(minutes/60, "hour") + " " + span
	}
	return "at " + time.Now().Add(wait+time.Minute-time.Second).UTC().Format("15:04") + " UTC, in " + span
}
