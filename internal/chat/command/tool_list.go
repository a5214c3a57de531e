package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/library/toollist"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/tools"
)

// listTools shows what the caller's next turn here would be offered. An admin also gets the
// health of the team's other sets. Only the operator, in a terminal, is told why a server is down.
func (h equipCommands) listTools(ctx context.Context, c *call, setup engine.Setup) (Result, error) {
	choice := setup.Context
	if !c.mayShow(choice.Item) {
		return Result{}, errOverheard
	}
	offer, err := h.engine.Sets().Resolve(ctx, tools.Want{List: choice.Tools, Team: setup.Account.Team, Operator: c.at.Extent == locate.Named})
	if err != nil {
		return Result{}, err
	}
	parts := []string{"**Context:** " + describeChoice(c, choice, c.shownName) + "." + noteOnToolsThatAreOff(c, choice)}
	var named []string
	for _, entry := range choice.Tools {
		set, _ := toollist.Split(entry)
		named = append(named, set)
	}
	usable, err := h.engine.Sets().Usable(ctx, setup.Account.Team)
	var others []string
	for _, status := range h.engine.Sets().Statuses() {
		switch {
		case !slices.Contains(usable, status.Name):
		case slices.Contains(named, status.Name):
			parts = append(parts, describeHealth(c, status)+listOffered(offer, status.Name))
		case c.standing.Admin && !c.isOverheard():
			others = append(others, "- "+describeHealth(c, status))
		}
	}
	for _, gap := range offer.Gaps {
		parts = append(parts, markdown.Escape(gap.Text()))
	}
	if len(choice.Tools) == 0 {
		parts = append(parts, "No tools apply here. An admin gives a context tools with "+c.typed("context tools NAME SET…")+".")
	}
	if len(others) > 0 {
		parts = append(parts, "Other sets that a context can name:\n"+strings.Join(others, "\n"))
	}
	return Result{Text: strings.Join(parts, "\n\n")}, err
}

func describeHealth(c *call, set tools.Status) string {
	line := fmt.Sprintf("%s is %s", markdown.Code(set.Name), set.Health)
	if set.Problem != "" && c.at.Extent == locate.Named {
		line += ": " + markdown.Escape(set.Problem)
	}
	return line
}

func listOffered(offer tools.Offer, set string) (lines string) {
	for _, tool := range offer.Tools {
		if tool.Set != set {
			continue
		}
		consent := "runs without asking"
		if !tool.Unattended {
			consent = "needs consent"
		} else if tool.ConsentIf != nil {
			consent = "needs consent for some calls"
		}
		lines += "\n- " + markdown.Code(tool.Name) + ": " + consent
	}
	return lines
}

// noteOnToolsThatAreOff says so if the context has tools that do not apply here.
func noteOnToolsThatAreOff(c *call, choice library.Choice) string {
	if !choice.LacksTools() {
		return ""
	}
	return " Its built-in tools are off here: they apply only where an admin has made it the default or the lock, with " + c.typed("context default NAME") + "."
}
