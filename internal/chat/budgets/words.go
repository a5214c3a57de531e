package budgets

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/session/names"
	"github.com/parley/parley/internal/usage"
)

// maxLines keeps a notice to one message on either platform.
const maxLines = 12

// noticeText returns a notice in Markdown. The budgets that affect most people come first.
func (w *Watcher) noticeText(ctx context.Context, team string, budgets []usage.Budget) string {
	widestFirst := []usage.Dimension{usage.ByTeam, usage.ByContext, usage.ByChannel, usage.ByUser}
	listed := slices.SortedStableFunc(slices.Values(budgets), func(a, b usage.Budget) int {
		return slices.Index(widestFirst, a.Holder.Kind) - slices.Index(widestFirst, b.Holder.Kind)
	})[:min(len(budgets), maxLines)]
	wanted := names.Wanted{Teams: []string{team}}
	for _, budget := range listed {
		wanted.AddHolder(budget.Holder)
	}
	known, _ := w.Engine.Names.Look(ctx, wanted) // IDs will do

	var b strings.Builder
	fmt.Fprintf(&b, "**Budgets in %s that have reached %d%%**\n\n", markdown.Escape(known.Team(w.Gate.Teams, team)), usage.WarningPercent)
	for _, budget := range listed {
		// An admin may not be in a private channel, so its name is withheld.
		holder := known.Holder(budget.Holder, !known.Channel(budget.Holder.ID).Private)
		b.WriteString("- " + markdown.Escape(fmt.Sprintf("%s: %s. It renews %s.", holder, budget.Progress(), budget.Renewal())) + "\n")
	}
	if more := len(budgets) - len(listed); more > 0 {
		fmt.Fprintf(&b, "- And %d more, which the console's overview lists.\n", more)
	}
	b.WriteString("\nOnce a budget is used up, its questions are refused. Whoever runs Parley can raise it in the setting `limits`.")
	return b.String()
}
