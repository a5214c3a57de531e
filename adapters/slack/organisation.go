package slack

import (
	"context"
	"errors"
	"slices"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/internal/health"
)

// An app that is installed for a whole Enterprise Grid organisation has that organisation as
// its one workspace. Slack's methods that list things then need a team, and are called for each.

const teamPageSize = 1000

var errTooManyTeams = errors.New("slack: too many workspaces to list")

func (id identity) isOrgWide() bool { return id.enterprise != "" && id.workspace == id.enterprise }

// teamsToList returns, in order, the values of team_id that reach all that the token can see.
// For one workspace's token that is one empty value, which costs no call.
func (a *adapter) teamsToList(ctx context.Context) ([]string, error) {
	self, err := a.identify(ctx)
	if err != nil {
		return nil, err
	}
	if !self.isOrgWide() {
		return []string{""}, nil
	}
	return a.teams.Get(ctx, "", a.lookUpTeams)
}

func (a *adapter) lookUpTeams(ctx context.Context, _ string) (ids []string, err error) {
	query := slackapi.ListTeamsParameters{Limit: teamPageSize}
	for range maxPages {
		teams, next, err := a.api.ListTeamsContext(ctx, query)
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

// grantFindings is empty for one workspace's token.
func (a *adapter) grantFindings(ctx context.Context) []health.Finding {
	teams, err := a.teamsToList(ctx)
	finding := health.Finding{Check: "Slack's workspaces in the organisation"}
	switch {
	case slices.Contains(teams, ""):
		return nil
	case err != nil:
		finding.Check += " (not checked: " + err.Error() + ")"
	case len(teams) == 0:
		finding.Problem = "the app is installed for the organisation, but is in none of its workspaces: have an organisation admin add it to them"
	}
	return []health.Finding{finding}
}
