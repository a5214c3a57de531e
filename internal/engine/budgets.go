package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/usage"
)

// countUnder makes a context the one that an account's turns count for.
func countUnder(account *usage.Account, item library.Item) {
	account.Context = item.Name
	account.ContextID = item.Lineage()
	account.FormerNames = strings.Join(item.FormerNames, "\n")
}

// AllBudgets returns every team's budgets that have been drawn on, the fullest first.
func (e *Engine) AllBudgets(ctx context.Context) ([]usage.Budget, error) {
	contexts := map[string][]library.Item{} // by team
	return e.Usage.AllBudgets(ctx, func(holder *usage.Holder) (bool, error) {
		items, listed := contexts[holder.Team]
		if !listed {
			shelf, err := e.Library.Shelf(ctx, holder.Team)
			if err != nil {
				return false, err
			}
			items = shelf.List(library.Context)
			contexts[holder.Team] = items
		}
		i := slices.IndexFunc(items, func(item library.Item) bool { return item.Lineage() == holder.ID })
		if i < 0 {
			return false, nil
		}
		holder.Name = items[i].Name
		holder.FormerNames = strings.Join(items[i].FormerNames, "\n")
		return true, nil
	})
}

// checkBudgets comes before each round of tools, so that a long turn ends within one call of
// a budget. A store that cannot be read does not end a turn that was admitted.
func (c *caller) checkBudgets(ctx context.Context) error {
	err := c.engine.Usage.CheckBudgets(ctx, c.bill.account)
	if _, usedUp := usedUpBudget(err); err == nil || usedUp {
		return err
	}
	c.engine.config.Logger.Warn("a turn goes on without a look at its budgets", "ref", c.ref, "error", err)
	return nil
}

// fault is the outcome of an exchange that gave no text.
func (x exchange) fault() string {
	if _, usedUp := usedUpBudget(x.err); usedUp {
		return outcome.OverBudget
	}
	return outcome.ModelError
}

// usedUpBudget returns the refusal of a budget that has run out, if that is what ended a turn.
func usedUpBudget(err error) (*refusal.Error, bool) {
	refused, ok := refusal.From(err)
	return refused, ok && refused.Kind == refusal.Limited
}
