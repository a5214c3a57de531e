package usage

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

// Dimension is something that usage can be grouped by.
type Dimension string

// The dimensions, named as people type them.
const (
	ByDay     Dimension = "day"
	ByTeam    Dimension = "team"
	ByChannel Dimension = "channel"
	ByUser    Dimension = "user"
	ByContext Dimension = "context"
	ByModel   Dimension = "model"
)

// MaxDays is the longest span of a report.
const MaxDays = int(Kept / day)

// Dimensions lists them all.
func Dimensions() []Dimension {
	return []Dimension{ByDay, ByTeam, ByChannel, ByUser, ByContext, ByModel}
}

// ParseDimensions reads names in any letter case, and drops blanks and repeats.
func ParseDimensions(names []string) ([]Dimension, error) {
	var by []Dimension
	for _, name := range names {
		d := Dimension(strings.ToLower(strings.TrimSpace(name)))
		switch {
		case d == "" || slices.Contains(by, d):
		case slices.Contains(Dimensions(), d):
			by = append(by, d)
		default:
			return nil, refusal.New(refusal.Invalid, "Usage cannot be grouped by %s. Use day, team, channel, user, context or model.", text.Quote(name))
		}
	}
	return by, nil
}

func (r Row) values() map[Dimension]string {
	return map[Dimension]string{ByDay: r.Day, ByTeam: r.Team, ByChannel: r.Channel, ByUser: r.User, ByContext: r.Context, ByModel: r.Model}
}

// Group is the sum of the rows that agree in some dimensions.
type Group struct {
	// Keys has a value per dimension. It is empty where a turn had none, as one
	// outside chat has no user.
	Keys []string
	Amount
}

// Names has what teams, channels and users are called, by their IDs.
type Names map[Dimension]map[string]string

// Report is usage summed by some dimensions.
type Report struct {
	By []Dimension
	// Groups are in order of day, if that is a dimension, then heaviest first.
	Groups []Group
	Total  Amount
	// Names and Currency may be set for WriteCSV.
	Names    Names
	Currency Currency
}

// OfTeam returns the rows of one team.
func OfTeam(rows []Row, team string) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return r.Team != team })
}

// Summarize groups rows.
func Summarize(rows []Row, by ...Dimension) Report {
	report := Report{By: by}
	groups := map[string]Group{}
	for _, row := range rows {
		keys, values := make([]string, len(by)), row.values()
		for i, d := range by {
			keys[i] = values[d]
		}
		id := counter(keys...)
		groups[id] = Group{keys, groups[id].Plus(row.Amount)}
		report.Total = report.Total.Plus(row.Amount)
	}
	date := slices.Index(by, ByDay)
	report.Groups = slices.SortedFunc(maps.Values(groups), func(a, b Group) int {
		if date >= 0 && a.Keys[date] != b.Keys[date] {
			return cmp.Compare(a.Keys[date], b.Keys[date])
		}
		return cmp.Or(cmp.Compare(b.Tokens(), a.Tokens()), slices.Compare(a.Keys, b.Keys))
	})
	return report
}

// Header names the columns of Cells.
func (r Report) Header() []string {
	var header []string
	for _, d := range r.By {
		header = append(header, string(d))
	}
	return append(header, "turns", "input_tokens", "output_tokens", "total_tokens")
}

// Cells returns the keys, then the figures.
func (g Group) Cells() []string {
	cells := slices.Clone(g.Keys)
	for _, figure := range []int64{g.Turns, g.Input, g.Output, g.Tokens()} {
		cells = append(cells, strconv.FormatInt(figure, 10))
	}
	return cells
}
