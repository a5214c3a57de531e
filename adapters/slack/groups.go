package slack

import (
	"context"
	"slices"
	"strings"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
)

func (a *adapter) InGroup(ctx context.Context, _ adapters.Place, person, group string) (bool, error) {
	// A rule's list also holds people, and the roles of other platforms.
	if !strings.HasPrefix(group, "S") {
		return false, nil
	}
	members, err := a.groups.Get(ctx, group, a.lookUpMembers)
	return slices.Contains(members, person), err
}

// lookUpMembers tries each team, as a group's ID does not say whose it is.
func (a *adapter) lookUpMembers(ctx context.Context, group string) ([]string, error) {
	teams, err := a.teamsToList(ctx)
	if err != nil {
		return nil, err
	}
	if known, ok := a.groupTeams.Get(group); ok && slices.Contains(teams, known) {
		teams = []string{known}
	}
	for _, team := range teams {
		members, err := a.api.GetUserGroupMembersContext(ctx, group, slackapi.GetUserGroupMembersOptionTeamID(team))
		if err == nil {
			a.groupTeams.Add(group, team)
		}
		if err = translate("usergroups.users.list", err); errorCode(err) != "no_such_subteam" {
			return members, err
		}
	}
	a.groupTeams.Remove(group)
	return nil, nil
}

// lookUpHandles lists every group, as Slack has no call for one.
func (a *adapter) lookUpHandles(ctx context.Context, _ string) (map[string]string, error) {
	teams, err := a.teamsToList(ctx)
	handles := map[string]string{}
	for _, team := range teams {
		groups, err := a.api.GetUserGroupsContext(ctx, slackapi.GetUserGroupsOptionTeamID(team))
		if err != nil {
			return handles, translate("usergroups.list", err)
		}
		for i := range groups {
			handles[groups[i].ID] = groups[i].Handle
		}
	}
	return handles, err
}
