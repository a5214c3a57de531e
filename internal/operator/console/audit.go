package console

import (
	"cmp"
	"slices"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session/names"
)

const eventsPerPage = 50

type event struct {
	library.Event
	Team string
	// Who and Deed are the line as a sentence.
	Who  string
	Deed []names.Phrase
}

// latestEvents returns the team's latest before the cursor, or with no team everyone's.
// Cursors sort by time, so one serves all the logs.
func latestEvents(v *visit, cursor string, limit int) ([]event, error) {
	teams := []string{v.Operator.Team}
	if v.Operator.Team == library.Global {
		others, err := v.Operator.Engine.Library.Teams(v.ctx)
		if err != nil {
			return nil, err
		}
		teams = append(teams, others...)
	}
	var events []event
	for _, team := range teams {
		logged, err := v.visibleAudit(team, cursor, limit)
		if err != nil {
			return nil, err
		}
		for _, line := range logged {
			events = append(events, event{Event: line, Team: team})
		}
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Compare(b.Cursor, a.Cursor) })
	return addSentences(v, events[:min(len(events), limit)])
}

func addSentences(v *visit, events []event) ([]event, error) {
	var wanted names.Wanted
	for _, e := range events {
		wanted.AddEvent(e.Event)
	}
	known, err := v.Operator.Engine.Names.Look(v.ctx, wanted)
	known = known.ReadBy(v.Operator.Actor)
	for i, e := range events {
		events[i].Who = known.Author(e.Author)
		events[i].Deed = known.Deed(e.Event)
	}
	return events, err
}

type auditPage struct {
	Events      []event
	After, Next string
}

func showAudit(v *visit) (err error) {
	p := auditPage{After: v.field("after")}
	if p.Events, err = latestEvents(v, p.After, eventsPerPage+1); err != nil {
		return err
	}
	if len(p.Events) > eventsPerPage {
		p.Events = p.Events[:eventsPerPage]
		p.Next = p.Events[eventsPerPage-1].Cursor
	}
	return render(v, "audit", "audit", "Audit log", p)
}
