package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/names"
	"github.com/parley/parley/internal/text"
)

const (
	schedulesPerPage = 50
	// maxShownPrompt is how many bytes of a schedule's text its row shows before it is opened.
	maxShownPrompt = 160
	maxSearchWords = 10
)

// scheduleRow is a schedule with what its place and its author are called.
type scheduleRow struct {
	schedule.Schedule
	Team, Where, Who string
}

// Opening is the start of the text, or empty if the row has room for all of it.
func (r scheduleRow) Opening() string {
	if opening := text.Clip(r.Text, maxShownPrompt); opening != r.Text {
		return opening
	}
	return ""
}

// matches looks only at what the row shows, so that a search reveals nothing withheld.
func (r scheduleRow) matches(words []string) bool {
	if len(words) == 0 {
		return true
	}
	parts := []string{r.ID, r.Where, "@" + r.Who, r.Text, r.Rule.Describe(), r.Outcome}
	if r.Paused != nil {
		parts = append(parts, "paused", r.Paused.Reason)
	}
	shown := text.Fold(strings.Join(parts, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(shown, word) })
}

// order puts first those that need someone's attention, and last those with no place to show.
func (r scheduleRow) order() string {
	switch {
	case r.Paused != nil:
		return "0" + text.Fold(r.Where)
	case r.Withheld:
		return "2"
	}
	return "1" + text.Fold(r.Where)
}

func nameSchedules(v *visit, schedules []schedule.Schedule) ([]scheduleRow, error) {
	var wanted names.Wanted
	for _, s := range schedules {
		if !s.Withheld {
			wanted.People = append(wanted.People, s.Platform+":"+s.Author.ID)
			wanted.Channels = append(wanted.Channels, s.Channel())
		}
	}
	known, err := v.Operator.Engine.Names.Look(v.ctx, wanted)
	known = known.ReadBy(v.Operator.Actor)
	rows := make([]scheduleRow, len(schedules))
	for i, s := range schedules {
		row := scheduleRow{Schedule: s, Team: v.Schedules.Team(s), Where: "A private place"}
		if !s.Withheld {
			row.Who = cmp.Or(known.PersonName(s.Platform+":"+s.Author.ID), s.Author.Name, s.Author.ID)
			row.Where = known.Place(s.Channel())
			if s.Place.Direct {
				row.Where = "Direct with " + row.Who
			}
		}
		rows[i] = row
	}
	return rows, err
}

type schedulesPage struct {
	Search string
	Rows   []scheduleRow
	// Total and Paused count all the team's schedules, and Found those that match the search.
	Total, Paused, Found int
	// Page counts from 1. Previous and Next are 0 where there is no such page.
	Page, Pages, Previous, Next int
	// Added is the schedule that the visitor has just added, if any.
	Added *comingRuns
}

func showSchedules(v *visit) error {
	schedules, err := v.Schedules.List(v.ctx, v.Operator.Actor, v.Operator.Team)
	if err != nil {
		return err
	}
	rows, err := nameSchedules(v, schedules)
	if err != nil {
		return err
	}
	p := schedulesPage{Search: strings.TrimSpace(v.field("q")), Total: len(rows)}
	for _, s := range schedules {
		if s.Paused != nil {
			p.Paused++
		} else if s.ID == v.field("added") {
			p.Added = runsAfter(s.Rule, s.Settled)
		}
	}
	words := strings.Fields(text.Fold(p.Search))
	if len(words) > maxSearchWords {
		return refusal.New(refusal.Invalid, "A search can have at most %d words.", maxSearchWords)
	}
	rows = slices.DeleteFunc(rows, func(row scheduleRow) bool { return !row.matches(words) })
	slices.SortStableFunc(rows, func(a, b scheduleRow) int { return cmp.Compare(a.order(), b.order()) })
	p.turnTo(v.number("page", 1), rows)
	return render(v, "schedules", "schedules", "Schedules", p)
}

// turnTo takes the last page for one past the end, as after its only row was removed.
func (p *schedulesPage) turnTo(page int, rows []scheduleRow) {
	p.Found = len(rows)
	p.Pages = max((len(rows)+schedulesPerPage-1)/schedulesPerPage, 1)
	p.Page = min(max(page, 1), p.Pages)
	p.Rows = rows[(p.Page-1)*schedulesPerPage : min(p.Page*schedulesPerPage, len(rows))]
	p.Previous = p.Page - 1
	if p.Page < p.Pages {
		p.Next = p.Page + 1
	}
}

func removeSchedule(v *visit) error {
	_, err := v.Schedules.Remove(v.ctx, v.Operator.Actor, v.Operator.Team, v.field("id"))
	return v.finish(err, backToSchedules(v), "schedule-removed")
}

func resumeSchedule(v *visit) error {
	_, err := v.Schedules.Resume(v.ctx, v.Operator.Actor, v.Operator.Team, v.field("id"))
	return v.finish(err, backToSchedules(v), "schedule-resumed")
}

func backToSchedules(v *visit) link {
	return v.link("schedules").With("q", v.field("q")).With("page", v.field("page"))
}
