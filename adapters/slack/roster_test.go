package slack

import (
	"slices"
	"testing"

	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

func TestTheRosterListsOnlyThisWorkspacesPeople(t *testing.T) {
	b := newSender(t)
	group := b.slack.AddGroup(fakeslack.Group{Members: []string{fakeslack.Admin}})
	for id, want := range map[string][]string{fakeslack.Member: {fakeslack.Member}, group: {fakeslack.Admin}, "U0NOBODY": nil, "S0NONE": nil, "1234": nil} {
		if got, err := b.PeopleOf(t.Context(), general.Workspace, id, nil); err != nil || !slices.Equal(got, want) {
			t.Errorf("PeopleOf(%s) = %q, %v", id, got, err)
		}
	}
	b.slack.AddUser(fakeslack.User{Name: "former", Admin: true, Deactivated: true})
	if got, err := b.OwnAdmins(t.Context(), general.Workspace); err != nil || !slices.Equal(got, []string{fakeslack.Admin}) {
		t.Errorf("OwnAdmins() = %q, %v", got, err)
	}
}
