package slack

import (
	"context"
	"slices"
	"strings"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
)

func (d *directory) PeopleOf(ctx context.Context, workspace, id string, _ []string) ([]string, error) {
	if strings.HasPrefix(id, "S") {
		return d.groups.Get(ctx, id, d.lookUpMembers)
	}
	if !strings.HasPrefix(id, "U") && !strings.HasPrefix(id, "W") {
		return nil, nil
	}
	_, err := d.Person(ctx, adapters.Place{Workspace: workspace}, id)
	if code := errorCode(err); code == "user_not_found" || code == "user_not_visible" {
		return nil, nil
	}
	return []string{id}, err
}

func (d *directory) OwnAdmins(ctx context.Context, _ string) ([]string, error) {
	self, err := d.installation.identify(ctx)
	if err != nil {
		return nil, err
	}
	teams, err := d.installation.teamsToList(ctx)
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
		if err := d.web.eachUser(ctx, team, note); err != nil {
			return nil, err
		}
	}
	return append(owners, admins...), nil
}

// eachUser visits the people of a team, which is empty for the token's own workspace.
func (w *webAPI) eachUser(ctx context.Context, team string, visit func(*slackapi.User)) (err error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	pages := w.api.GetUsersPaginated(slackapi.GetUsersOptionLimit(peoplePageSize), slackapi.GetUsersOptionTeamID(team))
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
