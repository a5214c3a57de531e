package platform

import (
	"slices"
	"testing"

	"github.com/parley/parley/adapters"
)

type installedAs struct {
	adapters.Adapter
	name string
	self Installation
}

func (a installedAs) Name() string               { return a.name }
func (a installedAs) Installation() Installation { return a.self }

func TestALookupGoesOnlyToAppsThatAreKnownToWorkInItsWorkspace(t *testing.T) {
	type list = []adapters.Adapter
	in := func(workspace, bot string) adapters.Adapter {
		return installedAs{name: "slack", self: Installation{ID: bot, Workspace: workspace}}
	}
	discord := installedAs{name: "discord", self: Installation{ID: "1"}}
	notSignedIn := in("", "")
	for name, c := range map[string]struct{ all, want list }{
		"among others":            {list{notSignedIn, in("T2", "U2"), discord, in("T1", "U1"), in("T1", "U3")}, list{in("T1", "U1"), in("T1", "U3")}},
		"the only app, elsewhere": {list{in("T2", "U2")}, nil},
		"the only app, starting":  {list{notSignedIn, discord}, list{notSignedIn}},
	} {
		if got := Serving(c.all, "slack", "T1"); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
	if got := Serving(list{discord}, "discord", "7"); len(got) != 1 {
		t.Errorf("an application that is in many servers: got %v", got)
	}
}
