package console

import (
	"cmp"
	"slices"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session/names"
	"github.com/parley/parley/internal/usage"
)

const (
	// rankedRows is how many rows a ranking shows at first; the rest share one.
	rankedRows = 6
	// maxMembers is how many rows such a group opens to. The CSV has them all.
	maxMembers = 500
)

type ranking struct {
	By   string
	Rows []rank
}

type rank struct {
	Name, ID string
	usage.Amount
	Currency usage.Currency
	Width    percent
	// Members are the rows that this one sums, but for Unlisted more.
	Members  []rank
	Unlisted int
}

// IsEstimate reports whether a row's cost rests on an estimate.
func (r rank) IsEstimate() bool { return r.Priced > 0 && r.Estimated > 0 }

// IsPartial reports whether a row's cost leaves out tokens that had no price.
func (r rank) IsPartial() bool { return r.Priced > 0 && r.Unpriced() > 0 }

// Footnote explains the marks on the rows' costs, for which words would not fit.
func (r ranking) Footnote() (note string) {
	if slices.ContainsFunc(r.Rows, rank.IsEstimate) {
		note = "* Includes an estimate. "
	}
	if slices.ContainsFunc(r.Rows, rank.IsPartial) {
		note += "† Leaves out tokens with no price."
	}
	return note
}

// ranker ranks some rows of usage by one measure.
type ranker struct {
	rows     []usage.Row
	names    usage.Names
	currency usage.Currency
	measure  func(usage.Amount) int64
}

func rankUsage(v *visit, rows []usage.Row, measure func(usage.Amount) int64) ([]ranking, error) {
	named, err := v.Operator.Engine.Names.ForUsage(v.ctx, v.Teams, rows)
	r := ranker{rows: rows, names: named, currency: v.Operator.Engine.Usage.Currency, measure: measure}
	rankings := []ranking{
		r.ranking("channel", groupDirect(v.Operator.Actor, r.ranks(usage.ByChannel, "Outside chat"))),
		r.ranking("context", r.ranks(usage.ByContext, "No context")),
		r.ranking("person", r.ranks(usage.ByUser, "Outside chat")),
		r.ranking("model", r.ranks(usage.ByModel, "No model")),
	}
	if v.Operator.Team == library.Global {
		rankings = append(rankings, r.ranking("team", r.ranks(usage.ByTeam, "No team")))
	}
	return rankings, err
}

func (r ranker) ranks(by usage.Dimension, blank string) (ranks []rank) {
	for _, group := range usage.Summarize(r.rows, by).Groups {
		row := rank{Name: blank, ID: group.Keys[0], Amount: group.Amount, Currency: r.currency}
		if row.ID != "" {
			row.Name = cmp.Or(r.names[by][row.ID], row.ID)
		}
		ranks = append(ranks, row)
	}
	if by == usage.ByChannel || by == usage.ByUser {
		r.addTeamToNamesakes(by, ranks)
	}
	return r.sorted(ranks)
}

// addTeamToNamesakes adds the team to a name that several teams have, as every workspace has #general.
func (r ranker) addTeamToNamesakes(by usage.Dimension, ranks []rank) {
	teamOf := map[string]string{}
	for _, group := range usage.Summarize(r.rows, by, usage.ByTeam).Groups {
		teamOf[group.Keys[0]] = group.Keys[1]
	}
	firstTeam, shared := map[string]string{}, map[string]bool{}
	for _, row := range ranks {
		if first, met := firstTeam[row.Name]; !met {
			firstTeam[row.Name] = teamOf[row.ID]
		} else if first != teamOf[row.ID] {
			shared[row.Name] = true
		}
	}
	for i, row := range ranks {
		if team := teamOf[row.ID]; shared[row.Name] {
			ranks[i].Name += " in " + cmp.Or(r.names[usage.ByTeam][team], team)
		}
	}
}

func (r ranker) sorted(ranks []rank) []rank {
	slices.SortStableFunc(ranks, func(a, b rank) int { return cmp.Compare(r.measure(b.Amount), r.measure(a.Amount)) })
	return ranks
}

func (r ranker) ranking(by string, ranks []rank) ranking {
	ranks = r.sorted(ranks)
	if len(ranks) > rankedRows+1 {
		ranks = append(ranks[:rankedRows:rankedRows], groupOf("All others", ranks[rankedRows:]))
	}
	var largest int64
	for _, row := range ranks {
		largest = max(largest, r.measure(row.Amount))
	}
	for i := range ranks {
		ranks[i].Width = share(r.measure(ranks[i].Amount), largest)
	}
	return ranking{by, ranks}
}

// groupDirect sums the direct conversations, which are many and small. Only the operator can open the sum.
func groupDirect(actor library.Actor, channels []rank) (grouped []rank) {
	var direct []rank
	for _, row := range channels {
		if (names.Known{}).Channel(row.ID).Direct {
			direct = append(direct, row)
		} else {
			grouped = append(grouped, row)
		}
	}
	if len(direct) == 0 {
		return grouped
	}
	sum := groupOf("Direct conversations", direct)
	if actor.Role != library.Operator {
		sum = rank{Name: sum.Name, Amount: sum.Amount, Currency: sum.Currency}
	}
	return append(grouped, sum)
}

func groupOf(name string, members []rank) rank {
	group := rank{Name: name, Currency: members[0].Currency, Members: members[:min(len(members), maxMembers)], Unlisted: max(len(members)-maxMembers, 0)}
	for _, member := range members {
		group.Amount = group.Plus(member.Amount)
	}
	return group
}
