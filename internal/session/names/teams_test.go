package names_test

import (
	"testing"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session/names"
	"github.com/parley/parley/internal/store/local"
	"github.com/parley/parley/internal/test/expect"
)

func TestASlackNameIsShownOnlyToTheTeamsThatHaveMetItsPerson(t *testing.T) {
	records := local.New(nil).Records()
	first, second := names.New(records), names.New(records)
	expect.NoError(t, first.Meet(t.Context(), meeting("T1", "C1", "general")))
	expect.NoError(t, second.Meet(t.Context(), meeting("T2", "C1", "general")))
	expect.NoError(t, first.Meet(t.Context(), meeting("T33", "C1", "general")))
	known, err := first.All(t.Context())
	expect.NoError(t, err)
	for team, want := range map[string]string{library.Global: "Ann", "slack:T1": "Ann", "slack:T2": "Ann", "slack:T33": "Ann", "slack:T3": ""} {
		if got := known.ReadBy(library.Actor{Team: team}).PersonName("slack:U1"); got != want {
			t.Errorf("team %q is shown %q", team, got)
		}
	}
}
