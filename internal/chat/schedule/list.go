package schedule

import (
	"cmp"
	"context"
	"slices"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/manage"
)

// List returns a team's schedules, by channel and then the oldest first. With library.Global,
// the operator gets every team's.
//
// A person reads those of the place where they are, and of the channels in their Readable. The
// rest are left out, or are Withheld for those who may remove them: an admin, and the author.
func (b Book) List(ctx context.Context, actor library.Actor, team string) ([]Schedule, error) {
	prefixes, err := b.prefixesFor(actor, team)
	if err != nil {
		return nil, err
	}
	schedules, err := b.under(ctx, prefixes...)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(schedules, func(x, y Schedule) int {
		return cmp.Or(cmp.Compare(x.Home, y.Home), cmp.Compare(x.Place.Channel, y.Place.Channel), x.Created.Compare(y.Created))
	})
	readable := readableBy(actor, schedules...)
	var shown []Schedule
	for _, s := range schedules {
		if !mayRead(actor, s, readable) {
			if !b.mayChange(actor, s) {
				continue
			}
			s = s.withheldFrom(actor)
		}
		shown = append(shown, s)
	}
	return shown, nil
}

func (s Schedule) withheldFrom(actor library.Actor) Schedule {
	s.Text = ""
	if !isAuthor(actor, s) {
		s.Author = adapters.Person{}
	}
	s.Withheld = true
	return s
}

// ListHere returns the schedules of the place where a person is, the oldest first. It reads no others.
func (b Book) ListHere(ctx context.Context, actor library.Actor) ([]Schedule, error) {
	here := Schedule{Home: homeOf(actor, actor.Place), Platform: actor.Platform, Place: actor.Place}
	schedules, err := b.under(ctx, here.channelPrefix())
	slices.SortFunc(schedules, func(x, y Schedule) int { return x.Created.Compare(y.Created) })
	return schedules, err
}

func (b Book) under(ctx context.Context, prefixes ...string) (schedules []Schedule, err error) {
	for _, prefix := range prefixes {
		for s, err := range b.all(ctx, prefix) {
			if err != nil {
				return nil, err
			}
			schedules = append(schedules, s)
		}
	}
	return schedules, nil
}

// prefixesFor is prefixesOf, and empty for a person of another team.
func (b Book) prefixesFor(actor library.Actor, team string) ([]string, error) {
	if actor.Keyless {
		return nil, manage.ErrNeedsKey
	}
	if actor.Role != library.Operator && (actor.Team != team || team == library.Global) {
		return nil, nil
	}
	return b.prefixesOf(team), nil
}

// prefixesOf returns what the names of a team's schedules begin with.
func (b Book) prefixesOf(team string) []string {
	if team == library.Global {
		return []string{itemPrefix}
	}
	prefixes := []string{itemPrefix + team + "/"}
	for _, members := range b.Teams {
		if len(members) > 0 && locate.TeamKey(members[0]) == team {
			for _, member := range members[1:] {
				prefixes = append(prefixes, itemPrefix+locate.TeamKey(member)+"/")
			}
		}
	}
	return prefixes
}

func isAuthor(actor library.Actor, s Schedule) bool {
	return actor.Author.ID == s.Platform+":"+s.Author.ID
}

func isHere(actor library.Actor, s Schedule) bool {
	return actor.Platform == s.Platform && actor.Place.Workspace == s.Place.Workspace && actor.Place.Channel == s.Place.Channel
}

func mayRead(actor library.Actor, s Schedule, readable map[string]bool) bool {
	return actor.Role == library.Operator || isHere(actor, s) || readable[s.Channel()] || s.Place.Direct && isAuthor(actor, s)
}

// readableBy asks the platform about the channels of some schedules. An actor who cannot ask reads none.
func readableBy(actor library.Actor, schedules ...Schedule) map[string]bool {
	if actor.Readable == nil {
		return nil
	}
	var channels []string
	for _, s := range schedules {
		if !s.Place.Direct && !isHere(actor, s) {
			channels = append(channels, s.Channel())
		}
	}
	return actor.Readable(slices.Compact(channels)...)
}

func (b Book) mayChange(actor library.Actor, s Schedule) bool {
	return actor.Administers(b.Team(s)) || isAuthor(actor, s)
}
