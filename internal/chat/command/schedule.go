package command

import (
	"context"
	"log/slog"
	"strings"

	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/chat/schedule/when"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
)

type scheduleCommands struct {
	book   schedule.Book
	engine *engine.Engine
	logger *slog.Logger
}

func (h scheduleCommands) add(ctx context.Context, c *call) (Result, error) {
	zone, zoneNote, err := callersZone(ctx, c)
	if err != nil {
		return Result{}, err
	}
	now, err := h.book.Now(ctx)
	if err != nil {
		return Result{}, err
	}
	rule, err := when.Parse(c.args["when"], now, zone)
	if err != nil {
		return Result{}, err
	}
	place := c.at.Place
	draft := schedule.Draft{Rule: rule, Text: c.args["text"], Request: c.request.Message}
	if err := draft.PostIn(ctx, c.request.Adapter, place, c.caller.ID); err != nil {
		return Result{}, err
	}
	s, err := h.book.Add(ctx, c.actor(), draft)
	if err != nil {
		return Result{}, err
	}
	// Whoever writes "9am in #general" may expect the answer there.
	where := "It posts here, and in no other channel. "
	if place.Thread != "" {
		where = "It posts outside this thread, and in no other channel. "
	}
	closing := where + zoneNote + "To remove it, type " + c.typed("schedule remove "+s.ID) + "."
	return c.confirmChange("Scheduled: " + shownPrompt(ctx, c, s) + "\n\n" + comingRuns(s) + "\n\n" + closing), nil
}

// callersZone is the zone for a time that names none, with sentences that tell the caller of it.
func callersZone(ctx context.Context, c *call) (zone, note string, err error) {
	if when.NamesZone(c.args["when"]) {
		return "", "", nil
	}
	const nameOne = `name it after the time, as in "weekdays 09:00 America/New_York".`
	profile, err := c.request.Adapter.Person(ctx, c.at.Place, c.caller.ID)
	switch {
	case err != nil:
		return "", "", refusal.New(refusal.Invalid, "I could not look up your time zone. Try again, or %s", nameOne)
	case profile.Zone == "":
		return "UTC", markdown.Escape("I cannot see your time zone here, so I used UTC. For another, add the schedule anew and " + nameOne + " "), nil
	}
	return profile.Zone, "", nil
}

// comingRuns has the rule, and the next runs of one that repeats.
func comingRuns(s schedule.Schedule) string {
	rule := markdown.Escape(s.Rule.Describe()) + "."
	if times := s.Rule.ComingTimes(s.Settled); len(times) > 0 {
		return rule + " The next runs:\n- " + strings.Join(times, "\n- ")
	}
	return rule
}

func (h scheduleCommands) remove(ctx context.Context, c *call) (Result, error) {
	s, err := h.book.Remove(ctx, c.actor(), c.at.Team, c.args["id"])
	if err != nil {
		return Result{}, err
	}
	confirmation := "The schedule " + markdown.Code(s.ID) + " is removed."
	if !isScheduledHere(c, s) {
		return Result{Text: confirmation}, nil
	}
	return c.confirmChange(confirmation + " It was: " + shownPrompt(ctx, c, s)), nil
}

func (h scheduleCommands) resume(ctx context.Context, c *call) (Result, error) {
	s, err := h.book.Resume(ctx, c.actor(), c.at.Team, c.args["id"])
	if err != nil {
		return Result{}, err
	}
	confirmation := "The schedule " + markdown.Code(s.ID) + " is running. " + scheduleState(s)
	if !isScheduledHere(c, s) {
		return Result{Text: confirmation}, nil
	}
	return c.confirmChange(confirmation), nil
}
