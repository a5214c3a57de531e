package console

import (
	"slices"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session/names"
	"github.com/parley/parley/internal/usage"
)

const (
	// Every budget that is nearly used is listed, up to maxBudgets, and others fill the list up to minBudgets.
	minBudgets = 10
	maxBudgets = 1000
)

// budgetList is the fullest budgets. More counts the others that have been drawn on.
type budgetList struct {
	Rows []budgetRow
	More int
}

type budgetRow struct {
	usage.Budget
	// Team is empty on the page of one team.
	Name, Team string
}

func listBudgets(v *visit) (list budgetList, err error) {
	budgets, err := v.Operator.Engine.AllBudgets(v.ctx)
	ofAllTeams := v.isOperator() && v.Operator.Team == library.Global
	if !ofAllTeams {
		budgets = slices.DeleteFunc(budgets, func(b usage.Budget) bool { return b.Holder.Team != v.Operator.Team })
	}
	if err != nil || len(budgets) == 0 {
		return list, err
	}
	var wanted names.Wanted
	for i, budget := range budgets {
		if i >= maxBudgets || i >= minBudgets && !budget.IsNearlyUsed() {
			break
		}
		list.Rows = append(list.Rows, budgetRow{Budget: budget})
		wanted.AddHolder(budget.Holder)
		wanted.Teams = append(wanted.Teams, budget.Holder.Team)
	}
	list.More = len(budgets) - len(list.Rows)
	known, err := v.Operator.Engine.Names.Look(v.ctx, wanted)
	var readable map[string]bool
	if !v.isOperator() {
		readable = v.Operator.Actor.Readable(wanted.Channels...)
	}
	for i, row := range list.Rows {
		list.Rows[i].Name = known.Holder(row.Holder, v.isOperator() || readable[row.Holder.ID])
		if ofAllTeams {
			list.Rows[i].Team = known.Team(v.Teams, row.Holder.Team)
		}
	}
	return list, err
}
