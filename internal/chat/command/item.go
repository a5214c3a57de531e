package command

import (
	"context"
	"strconv"
	"strings"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/text"
)

func (s shelves) rename(ctx context.Context, c *call, shelf *library.Shelf, item library.Item) (Result, error) {
	renamed, err := s.library.Rename(ctx, c.actor(), c.at.Team, item, c.args["new"], library.AnyCase)
	if err != nil {
		return Result{}, err
	}
	confirmation := markdown.Code(item.Name) + " is now " + markdown.Code(renamed.Item.Name) + ". Its picks, defaults and locks follow it."
	if shelf.IsConfigured(item) && text.Fold(renamed.Item.Name) != text.Fold(s.library.DefaultContext) {
		confirmation += " The configuration's default goes by name, so whoever runs Parley must change " + markdown.Code("default_context") + "."
	}
	if len(renamed.Shelf.Hidden(renamed.Item)) == 0 {
		confirmation += noteOnItemTakingName(shelf, item)
	}
	return Result{Text: confirmation + noteOnDeletedNamesake(renamed.Shelf, renamed.Item)}, nil
}

func (s shelves) delete(ctx context.Context, c *call, shelf *library.Shelf, item library.Item) (Result, error) {
	uses, err := shelf.Uses(ctx, item)
	if err != nil {
		return Result{}, err
	}
	deleted, err := s.library.Delete(ctx, c.actor(), c.at.Team, item)
	if err != nil {
		return Result{}, err
	}
	report := "Deleted the " + string(item.Kind) + " " + markdown.Code(item.Name) + "." + noteOnItemTakingName(shelf, item)
	switch {
	case deleted.Item.Fallback != library.Ref{}:
		report += " That one now applies wherever this was in use."
	case item.Kind == library.Context:
		report += " " + describePicks(uses)
	}
	return Result{Text: report + "\n\nTo restore it, type " + rollbackLine(c, item, strconv.Itoa(item.Version)) + "."}, nil
}

// noteOnItemTakingName names the item that takes a name back, if there is one.
func noteOnItemTakingName(shelf *library.Shelf, item library.Item) string {
	hidden := shelf.Hidden(item)
	if len(hidden) == 0 {
		return ""
	}
	return " It no longer hides " + markdown.Code(hidden[0].Name) + origin(shelf, hidden[0]) + "."
}

func describePicks(uses []library.Uses) string {
	var sessions, people int
	for _, team := range uses {
		sessions += team.Sessions
		people += team.People
	}
	var lines []string
	if sessions > 0 {
		lines = append(lines, "picked in "+text.Count(sessions, "conversation"))
	}
	if people > 0 {
		lines = append(lines, text.Count(people, "personal pick")+" in channels")
	}
	if len(lines) == 0 {
		return "It was not in use."
	}
	return "Where it was in use, the next context in line applies, and answers say so. It was:\n- " + strings.Join(lines, "\n- ")
}

// noteOnDeletedNamesake names the deleted item that last had this one's name, if there is one.
func noteOnDeletedNamesake(shelf *library.Shelf, item library.Item) string {
	former := shelf.Displaced(item)
	if former == "" {
		return ""
	}
	return " A deleted " + string(item.Kind) + " had that name, and can be restored as " + markdown.Code(former) + "."
}
