package command

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/session/names"
	"github.com/parley/parley/internal/text"
)

const (
	maxShownPrompt     = 200
	maxListedElsewhere = 20
)

// list shows this place's schedules whole. Of those elsewhere that the caller may
// remove it shows only the times and places, and nothing where the whole channel would read that.
func (h scheduleCommands) list(ctx context.Context, c *call) (Result, error) {
	schedules, err := h.listable(ctx, c)
	if err != nil {
		return Result{}, err
	}
	var here []string
	var elsewhere []schedule.Schedule
	unlisted := 0
	for _, s := range schedules {
		switch {
		case isScheduledHere(c, s):
			author := markdown.Escape(cmp.Or(s.Author.Name, s.Author.ID))
			here = append(here, scheduleLine(s)+" By "+author+": "+shownPrompt(ctx, c, s))
		case len(elsewhere) < maxListedElsewhere:
			elsewhere = append(elsewhere, s)
		default:
			unlisted++
		}
	}
	parts := []string{"**Schedules here**\n" + strings.Join(here, "\n")}
	if len(here) == 0 {
		parts[0] = "Nothing is scheduled here. An admin can type " + c.typed(`schedule add "weekdays 09:00" Summarise yesterday in this channel`) + "."
	}
	if len(elsewhere) > 0 {
		parts = append(parts, "**Elsewhere**\n"+strings.Join(h.linesElsewhere(ctx, c, elsewhere), "\n"))
	}
	if unlisted > 0 {
		parts = append(parts, fmt.Sprintf("The console has these and %d more.", unlisted))
	}
	return Result{Text: strings.Join(parts, "\n\n")}, nil
}

// linesElsewhere names the place of the caller's own schedules, and of others' in channels that the caller can read.
func (h scheduleCommands) linesElsewhere(ctx context.Context, c *call, schedules []schedule.Schedule) (lines []string) {
	isOwn := func(s schedule.Schedule) bool { return s.Platform == c.at.Platform && s.Author.ID == c.caller.ID }
	var channels, ofOthers []string
	for _, s := range schedules {
		channels = append(channels, s.Channel())
		if !isOwn(s) && !s.Place.Direct {
			ofOthers = append(ofOthers, s.Channel())
		}
	}
	var readable map[string]bool
	if among := c.channelReader(ctx, h.logger).Readable; among != nil {
		readable = among(ofOthers...)
	}
	known, _ := h.engine.Names.Look(ctx, names.Wanted{Channels: channels}) // IDs will do
	for _, s := range schedules {
		place := "a private place"
		switch {
		case isOwn(s) && s.Place.Direct:
			place = "your direct conversation with me"
		case isOwn(s), readable[s.Channel()]:
			place = markdown.Escape(known.Place(s.Channel()))
		}
		lines = append(lines, scheduleLine(s)+" In "+place+".")
	}
	return lines
}

// listable reads a whole team's schedules, which can be thousands, only for an admin.
func (h scheduleCommands) listable(ctx context.Context, c *call) ([]schedule.Schedule, error) {
	if actor := c.actor(); actor.Administers(c.at.Team) && !c.isOverheard() {
		return h.book.List(ctx, actor, c.at.Team)
	}
	return h.book.ListHere(ctx, c.actor())
}

func (h scheduleCommands) idsHere(ctx context.Context, c *call) (ids []string, err error) {
	schedules, err := h.book.ListHere(ctx, c.actor())
	for _, s := range schedules {
		ids = append(ids, s.ID)
	}
	return ids, err
}

func isScheduledHere(c *call, s schedule.Schedule) bool { return s.Channel() == c.at.Channel }

func scheduleLine(s schedule.Schedule) string {
	return "- " + markdown.Code(s.ID) + " " + markdown.Escape(s.Rule.Describe()) + ". " + scheduleState(s)
}

func scheduleState(s schedule.Schedule) string {
	switch {
	case s.Paused != nil:
		return "**Paused.** " + markdown.Escape(s.Paused.Reason)
	case s.Next.IsZero():
		return "No run is left."
	}
	return "Next: " + s.Rule.Format(s.Next.At) + "."
}

// shownPrompt has names in place of mentions, so that showing it notifies nobody.
func shownPrompt(ctx context.Context, c *call, s schedule.Schedule) string {
	oneLine := strings.Join(strings.Fields(c.resolveMentions(ctx, s.Text)), " ")
	return markdown.Escape(text.Clip(oneLine, maxShownPrompt))
}
