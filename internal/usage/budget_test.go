package usage

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/internal/store"
)

func costing(cost Money) Amount { return Amount{Turns: 1, Input: 100, Priced: 100, Cost: cost} }

// beside is another instance on the same store, or the same after a restart.
func beside(l *Ledger, limits Limits) *Ledger {
	return NewLedger(l.meters, limits, slog.New(slog.DiscardHandler))
}

func TestAMonthsBudgetHoldsAcrossDaysAndInstancesUntilTheFirst(t *testing.T) {
	limit := Limit{CostPerMonth: 10 * Unit}
	for whose, limits := range map[string]Limits{"Your": {User: limit}, "This channel's": {Channel: limit}, "This context's": {Context: limit}, "This team's": {Team: limit}} {
		withLedger(t, limits, func(t *testing.T, l *Ledger) {
			other := beside(l, limits)
			for range 3 {
				l.Record(asker, costing(3*Unit))
				time.Sleep(10 * day)
				admits(t, other, asker, "")
			}
			l.Record(asker, costing(Unit+Unit/2))
			admits(t, other, asker, whose+" budget of $10.00 a month is used up, with $10.50 spent. It renews on 1 February at 00:00 UTC.")
			elsewhere := asker
			elsewhere.Team = "other"
			admits(t, other, elsewhere, "")
			time.Sleep(day)
			admits(t, other, asker, "")
		})
	}
}

func TestABudgetThatIsSetLaterAgreesWithTheMonthsReportAtAnyHour(t *testing.T) {
	withLedger(t, Limits{}, func(t *testing.T, l *Ledger) {
		budgeted := beside(l, Limits{Team: Limit{CostPerMonth: 1000 * Unit}})
		for i := range 200 { // into February
			l.Record(asker, costing(Money(i+1)))
			l.Record(Account{Team: asker.Team}, costing(1000)) // outside chat
			rows, err := l.Rows(t.Context(), time.Now().UTC().Day())
			if err != nil {
				t.Fatal(err)
			}
			budgets, err := budgeted.Budgets(t.Context(), asker)
			if want := Summarize(rows).Total.Cost; err != nil || Money(budgets[0].Used) != want {
				t.Fatalf("at %s the budget is %v, %v, and the report has %d", time.Now().UTC(), budgets, err, want)
			}
			time.Sleep(5*time.Hour + 7*time.Minute)
		}
	})
}

func TestOwnLimitsReplaceTheGeneralOnesFieldByField(t *testing.T) {
	general := Limit{TurnsPerHour: 5, TokensPerDay: 1000, CostPerMonth: Unit}
	own := OwnLimit{TokensPerDay: new(0), CostPerMonth: new(9 * Unit)}
	limits := Limits{
		User: general, Channel: general, Context: general, Team: general,
		Users: map[string]OwnLimit{"U1": own}, Channels: map[string]OwnLimit{"C1": own},
		Contexts: map[string]OwnLimit{"on_call": own, "sre": own}, Teams: map[string]OwnLimit{"slack:T1": own},
	}
	for account, want := range map[Account]Limit{
		{Team: "slack:T1", Channel: "slack:T1:C1", User: "slack:U1", Context: "SRE"}:                        {TurnsPerHour: 5, CostPerMonth: 9 * Unit},
		{Team: "slack:T1", Channel: "slack:T1:C1", User: "slack:U1", Context: "On-call"}:                    {TurnsPerHour: 5, CostPerMonth: 9 * Unit},
		{Team: "slack:T1", Channel: "slack:T1:C1", User: "slack:U1", Context: "ops", FormerNames: "sre\nx"}: {TurnsPerHour: 5, CostPerMonth: 9 * Unit},
		{Team: "slack:T2", Channel: "slack:T2:C11", User: "slack:U11", Context: "ops"}:                      general,
	} {
		bounds := limits.on(account)
		for _, b := range bounds {
			if b.Limit != want || len(bounds) != 4 {
				t.Errorf("%+v has %+v, of %d", b.holder, b.Limit, len(bounds))
			}
		}
		if len(bounds) == 0 {
			t.Errorf("%+v has no limits", account)
		}
	}
}

func TestARefusalNamesTheBudgetThatRenewsLast(t *testing.T) {
	withLedger(t, Limits{User: Limit{TokensPerDay: 10}, Team: Limit{CostPerMonth: Unit}}, func(t *testing.T, l *Ledger) {
		l.Record(asker, Amount{Input: 10, Priced: 10, Estimated: 10, Cost: Unit})
		admits(t, l, asker, "This team's budget of $1.00 a month is used up, with an estimated $1.00 spent. It renews on 1 February at 00:00 UTC.")
	})
}

func TestAModelWithNoPriceIsRefusedOnlyUnderABudgetInMoney(t *testing.T) {
	withLedger(t, Limits{Team: Limit{CostPerMonth: Unit}, Teams: map[string]OwnLimit{"exempt": {CostPerMonth: new(Money)}}}, func(t *testing.T, l *Ledger) {
		if err := l.CheckPrice(asker, "mystery", Price{}); err == nil || !strings.Contains(err.Error(), "mystery") {
			t.Errorf("got %v", err)
		}
		for account, price := range map[Account]Price{asker: {Input: new(Money), Output: new(Money)}, {Team: "exempt", User: "asker"}: {}, {Team: "team"}: {}} {
			if err := l.CheckPrice(account, "mystery", price); err != nil {
				t.Errorf("%+v: %v", account, err)
			}
		}
	})
}

type countedMeters struct {
	store.Meters
	reads, writes int
}

func (m *countedMeters) Add(ctx context.Context, tally store.Tally) error {
	m.writes++
	return m.Meters.Add(ctx, tally)
}

func (m *countedMeters) Counts(ctx context.Context, sheet string, names ...string) (map[string]int64, error) {
	m.reads++
	return m.Meters.Counts(ctx, sheet, names...)
}

func TestATurnAsksTheStoreOnceWithBudgetsAndNotAtAllWithout(t *testing.T) {
	for limit, want := range map[Limit]int{{}: 0, {TokensPerDay: 1000, CostPerMonth: Unit}: 1} {
		withLedger(t, Limits{User: limit, Team: limit}, func(t *testing.T, l *Ledger) {
			time.Sleep(20*day + 2*time.Hour)
			admits(t, l, asker, "")
			meters := &countedMeters{Meters: l.meters}
			l.meters = meters
			l.writer.meters = meters
			admits(t, l, asker, "")
			l.Record(asker, costing(1))
			if meters.reads != want || meters.writes != want {
				t.Errorf("%+v takes %d reads and %d writes", limit, meters.reads, meters.writes)
			}
		})
	}
}
