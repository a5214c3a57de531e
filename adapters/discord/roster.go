package discord

import (
	"context"
	"slices"
	"strings"
)

// PeopleOf asks after the likely people one by one, since a list of members needs a privileged intent.
func (a *adapter) PeopleOf(ctx context.Context, guildID, id string, likely []string) (people []string, err error) {
	if strings.Trim(id, "0123456789") != "" {
		return nil, nil
	}
	server, err := a.known.guildByID(ctx, guildID)
	if err != nil {
		return nil, translate(err)
	}
	isRole := slices.ContainsFunc(server.Roles, func(r role) bool { return r.ID == id })
	if !isRole {
		likely = []string{id}
	}
	for _, person := range likely {
		member, err := a.known.memberOf(ctx, guildID, person)
		if err != nil {
			return nil, translate(err)
		}
		if member != nil && (!isRole || slices.Contains(member.Roles, id)) {
			people = append(people, person)
		}
	}
	return people, nil
}

// OwnAdmins is the owner alone, since a list of members needs a privileged intent.
func (a *adapter) OwnAdmins(ctx context.Context, guildID string) ([]string, error) {
	server, err := a.known.guildByID(ctx, guildID)
	if err != nil {
		return nil, translate(err)
	}
	return []string{server.OwnerID}, nil
}
