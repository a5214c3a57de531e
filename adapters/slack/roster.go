package slack

import (
	"context"
	"slices"
	"strings"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

var _ platform.Roster = (*adapter)(nil)

func (a *adapter) PeopleOf(ctx context.Context, workspace, id string, _ []string) ([]string, error) {
	if strings.HasPrefix(id, "S") {
		return a.groups.Get(ctx, id, a.lookUpMembers)
	}
	if !strings.HasPrefix(id, "U") && !strings.HasPrefix(id, "W") {
		return nil, nil
	}
	_, err := a.Person(ctx, adapters.Place{Workspace: workspace}, id)
	if code := errorCode(err); code == "user_not_found" || code == "user_not_visible" {
		return nil, nil
	}
	return []string{id}, err
}

func (a *adapter) OwnAdmins(ctx context.Context, _ string) ([]string, error) {
	self, err := a.identify(ctx)
	if err != nil {
		return nil, err
	}
	teams, err := a.teamsToList(ctx)
	if err != nil {
		return nil, err
	}
	var owners, admins []string
	note := func(user *slackapi.User) {
		switch {
		case !self.profile(user).Admin || user.IsBot:
		case slices.Contains(owners, user.ID) || slices.Contains(admins, user.ID): // met in another team
		case user.IsOwner:
			owners = append(owners, user.ID)
		default:
			admins = append(admins, user.ID)
		}
	}
	for _, team := range teams {
		if err := a.eachUser(ctx, team, note); err != nil {
			return nil, err
		}
	}
	return append(owners, admins...), nil
}

// eachUser visits the people of a team, which is empty for the token's own workspace.
func (a *adapter) eachUser(ctx context.Context, team string, visit func(*slackapi.User)) (err error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	pages := a.api.GetUsersPaginated(slackapi.GetUsersOptionLimit(peoplePageSize), slackapi.GetUsersOptionTeamID(team))
	for range maxPages {
		pages, err = pages.Next(ctx)
		if pages.Done(err) {
			return nil
		} else if err != nil {
			return translate("users.list", err)
		}
		for i := range pages.Users {
			visit(&pages.Users[i])
		}
	}
	return errTooManyPeople
}
