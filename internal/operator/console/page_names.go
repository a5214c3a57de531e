package console

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/names"
	"github.com/parley/parley/internal/text"
)

// pageNames tells a template what teams, people and places are called.
type pageNames struct {
	joined    locate.Teams
	connected []names.Team
	// all reads every name once, and only for a page that asks.
	all func() names.Known
}

// nameTeams gives IDs while the store is down, so that a page can still say so.
func nameTeams(v *visit) pageNames {
	connected, _ := v.Operator.Engine.Names.Teams(v.ctx, v.Teams)
	return pageNames{joined: v.Teams, connected: connected, all: lazyNames(v)}
}

func lazyNames(v *visit) func() names.Known {
	return sync.OnceValue(func() names.Known {
		known, _ := v.Operator.Engine.Names.All(v.ctx) // IDs will do
		return known.ReadBy(v.Operator.Actor)
	})
}

// Author returns what the author of a change is called.
func (n pageNames) Author(author library.Author) string { return n.all().Author(author) }

// Person returns a person's name, or else the ID, which may be a group's.
func (n pageNames) Person(platform, id string) string {
	return cmp.Or(n.all().PersonName(platform+":"+id), platform+":"+id)
}

// Audience lists an audience by name.
func (n pageNames) Audience(audience library.Audience) []names.Phrase {
	return n.all().Audience(audience)
}

// CallLines tells of a turn's calls in a channel, with what each person who decided is called now.
func (n pageNames) CallLines(channel string, turn session.Turn) []string {
	platform, _, _ := strings.Cut(channel, ":")
	return turn.CallLinesNaming(func(by adapters.Person) string {
		return cmp.Or(n.all().PersonName(platform+":"+by.ID), by.Name, by.ID)
	})
}

// Session says where a session is, or else gives its ID.
func (n pageNames) Session(id string) string {
	channel, _ := locate.ParseChannel(id)
	if place := n.all().Place(channel.Key()); place != channel.Key() {
		return place
	}
	return id
}

// Name returns a team's name, or else its ID.
func (n pageNames) Name(team string) string {
	if i := slices.IndexFunc(n.connected, func(t names.Team) bool { return t.ID == team }); i >= 0 {
		return n.connected[i].Name
	}
	return n.joined.Name(team)
}

// Sorted orders teams by name, after the global library.
func (n pageNames) Sorted(teams []scope) []scope {
	key := func(s scope) string {
		if s.Global() {
			return ""
		}
		return text.Fold(n.Name(s.Team))
	}
	return slices.SortedStableFunc(slices.Values(teams), func(a, b scope) int { return cmp.Compare(key(a), key(b)) })
}

// knownTeams returns those that are connected, have a library or are named in the configuration.
func knownTeams(v *visit) ([]string, error) {
	if !v.isOperator() {
		return []string{v.Operator.Team}, nil
	}
	teams, err := v.Operator.Engine.Library.Teams(v.ctx)
	for _, connected := range nameTeams(v).connected {
		teams = append(teams, connected.ID)
	}
	for name := range v.Teams {
		if team, err := v.Teams.Find(name); err == nil && !slices.Contains(teams, team) {
			teams = append(teams, team)
		}
	}
	return teams, err
}
