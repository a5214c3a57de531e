package console

import (
	"slices"
	"strings"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session/feedback"
	"github.com/parley/parley/internal/usage"
)

// These leave out of a report what a person could not read in chat. The operator gets it whole.

// privatePlaces stands in usage for every channel and conversation that is withheld.
const privatePlaces = "Private places"

// visibleUsage returns a person's team alone. Its totals stay whole, but do not say who
// asked in a private place.
func (v *visit) visibleUsage(rows []usage.Row) []usage.Row {
	if v.isOperator() {
		return rows
	}
	rows = slices.Clone(usage.OfTeam(rows, v.Operator.Team))
	channels := make([]string, len(rows))
	for i, row := range rows {
		channels[i] = row.Channel
	}
	readable := v.Operator.Actor.Readable(channels...)
	for i, row := range rows {
		if row.Channel != "" && !readable[row.Channel] {
			rows[i].Channel = privatePlaces
			rows[i].User = privatePlaces
		}
	}
	return rows
}

// visibleAudit is Library.Audit, less the lines about sessions and about channels that are withheld.
func (v *visit) visibleAudit(team, cursor string, limit int) ([]library.Event, error) {
	var shown []library.Event
	for len(shown) < limit {
		logged, err := v.Operator.Engine.Library.Audit(v.ctx, team, cursor, limit)
		if err != nil || v.isOperator() {
			return logged, err
		}
		for _, line := range logged {
			if v.mayShowEvent(line) {
				shown = append(shown, line)
			}
			cursor = line.Cursor
		}
		if len(logged) < limit {
			break
		}
	}
	return shown[:min(len(shown), limit)], nil
}

// mayShowEvent withholds any kind of line that it does not know.
func (v *visit) mayShowEvent(line library.Event) bool {
	if strings.HasPrefix(line.Action, "channel ") || strings.HasSuffix(line.Action, " schedule") {
		return v.Operator.Actor.Readable.Has(line.Detail)
	}
	return line.Kind != "" || slices.Contains([]string{"team default", "call tool", "purge"}, line.Action)
}

// unlinkPrivateVotes takes out the link to a private place. The report has withheld what was said there.
func (v *visit) unlinkPrivateVotes(votes []feedback.Complaint) {
	for i, vote := range votes {
		if vote.Private && !v.isOperator() {
			votes[i].Link = ""
		}
	}
}
