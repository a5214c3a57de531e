package discord

import (
	"testing"

	fakediscord "github.com/parley/parley/internal/test/fakes/discord"
)

func TestTheRosterListsOnlyThisServersPeople(t *testing.T) {
	l := newListener(t)
	likely := []string{fakediscord.Member, fakediscord.Admin}
	for id, want := range map[string][]string{
		fakediscord.Owner: {fakediscord.Owner}, fakediscord.AdminRole: {fakediscord.Admin}, "930000000000009999": nil, "U0ADMIN": nil,
	} {
		expectEqual(t, want, valueOf(l.PeopleOf(t.Context(), fakediscord.GuildID, id, likely)))
	}
	expectEqual(t, []string{fakediscord.Owner}, valueOf(l.OwnAdmins(t.Context(), fakediscord.GuildID)))
}
