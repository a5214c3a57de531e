package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/refusal"
)

// maxAdminsTold bounds the direct messages that one notice takes in a workspace.
const maxAdminsTold = 25

// AdminsToTell returns who is to hear of a workspace's affairs: the admins that the settings
// name there or, if none is there, the platform's own. A large workspace has many of those who
// have nothing to do with the bot. The adapter must be a Roster, which takes likely.
func (g *Gate) AdminsToTell(ctx context.Context, workspace string, likely []string) ([]string, error) {
	var named []string
	for _, id := range g.Policy.Admins {
		people, err := g.Adapter.Roster.PeopleOf(ctx, workspace, id, likely)
		if _, refused := errors.AsType[*adapters.RefusedError](err); refused {
			g.Log.Warn("an entry of access.admins could not be looked up", "id", id, "error", err)
		} else if err != nil {
			return nil, err
		} else {
			named = append(named, people...)
		}
	}
	admins, err := g.adminsAmong(ctx, workspace, named)
	if err != nil || len(admins) > 0 {
		return admins, err
	}
	own, err := g.Adapter.Roster.OwnAdmins(ctx, workspace)
	if err != nil {
		return nil, err
	}
	return g.adminsAmong(ctx, workspace, own)
}

// adminsAmong leaves out whoever is gone, or would not be let in as an admin.
func (g *Gate) adminsAmong(ctx context.Context, workspace string, people []string) (admins []string, err error) {
	policy := g.Policy
	policy.NoDirectMessages = false // that rule is about questions to the bot
	place := adapters.Place{Workspace: workspace, Direct: true}
	for _, person := range people {
		if len(admins) == maxAdminsTold || slices.Contains(admins, person) {
			continue
		}
		profile, err := g.Adapter.Person(ctx, place, person)
		if err != nil {
			return nil, err
		}
		standing, err := policy.Admit(ctx, g.Adapter.Directory, place, person)
		if err != nil && !refusal.Is(err, refusal.Forbidden) {
			return nil, err
		}
		if standing.Admin && !profile.Gone {
			admins = append(admins, person)
		}
	}
	return admins, nil
}
