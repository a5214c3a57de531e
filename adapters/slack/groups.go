package slack

import (
	"context"
	"slices"
	"strings"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
)

func (d *directory) InGroup(ctx context.Context, _ adapters.Place, person, group string) (bool, error) {
	// A rule's list also holds people, and the roles of other platforms.
	if !strings.HasPrefix(group, "S") {
		return false, nil
	}
	members, err := d.groups.Get(ctx, group, d.lookUpMembers)
	return slices.Contains(members, person), err
}

// lookUpMembers tries each team, as a group's ID does not say whose it is.
func (d *directory) lookUpMembers(ctx context.Context, group string) ([]string, error) {
	teams, err := d.installation.teamsToList(ctx)
	if err != nil {
		return nil, err
	}
	if known, ok := d.groupTeams.Get(group); ok && slices.Contains(teams, known) {
		teams = []string{known}
	}
	for _, team := range teams {
		members, err := d.web.api.GetUserGroupMembersContext(ctx, group, slackapi.GetUserGroupMembersOptionTeamID(team))
		if err == nil {
			d.groupTeams.Add(group, team)
		}
		if err = translate("usergroups.users.list", err); errorCode(err) != "no_such_subteam" {
			return members, err
		}
	}
	d.groupTeams.Remove(group)
	return nil, nil
}

// lookUpHandles lists every group, as Slack has no call for one.
func (d *directory) lookUpHandles(ctx context.Context, _ string) (map[string]string, error) {
	teams, err := d.installation.teamsToList(ctx)
	handles := map[string]string{}
	for _, team := range teams {
		groups, err := d.web.api.GetUserGroupsContext(ctx, slackapi.GetUserGroupsOptionTeamID(team))
		if err != nil {
			return handles, translate("usergroups.list", err)
		}
		for i := range groups {
			handles[groups[i].ID] = groups[i].Handle
		}
	}
	return handles, err
}
