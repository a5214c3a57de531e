package slack

import (
	"context"
	"errors"
	"slices"

	slackapi "github.com/slack-go/slack"
)

// An app that is installed for a whole Enterprise Grid organisation has that organisation as
// its one workspace. Slack's methods that list things then need a team, and are called for each.

const teamPageSize = 1000

var errTooManyTeams = errors.New("slack: too many workspaces to list")

func (id identity) isOrgWide() bool { return id.enterprise != "" && id.workspace == id.enterprise }

// teamsToList returns, in order, the values of team_id that reach all that the token can see.
// For one workspace's token that is one empty value, which costs no call.
func (in *installation) teamsToList(ctx context.Context) ([]string, error) {
	self, err := in.identify(ctx)
	if err != nil {
		return nil, err
	}
	if !self.isOrgWide() {
		return []string{""}, nil
	}
	return in.teams.Get(ctx, "", in.lookUpTeams)
}

func (in *installation) lookUpTeams(ctx context.Context, _ string) (ids []string, err error) {
	query := slackapi.ListTeamsParameters{Limit: teamPageSize}
	for range maxPages {
		teams, next, err := in.api.ListTeamsContext(ctx, query)
		if err != nil {
			return nil, translate("auth.teams.list", err)
		}
		for i := range teams {
			ids = append(ids, teams[i].ID)
		}
		if next == "" {
			slices.Sort(ids)
			return ids, nil
		}
		query.Cursor = next
	}
	return nil, errTooManyTeams
}
