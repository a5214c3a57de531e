package slack

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/health"
	"github.com/parley/parley/internal/platform"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

const organisation, salesTeam = "E0ORG", "T0SALES"

var inOrganisation = adapters.Place{Workspace: organisation, Channel: fakeslack.General}

func acrossOrganisation(t *testing.T) (*adapter, *fakeslack.Server) {
	app := fakeslack.Home()
	app.OrgID, app.OrgWide, app.OtherTeams = organisation, true, []string{salesTeam}
	s := fakeslack.NewFor(t, app)
	made, err := New(Config{BotToken: app.BotToken, SigningSecret: app.SigningSecret, APIURL: s.APIURL(), Streaming: true})
	must(t, err)
	t.Cleanup(made.(*adapter).web.client.CloseIdleConnections)
	return made.(*adapter), s
}

func TestAnOrganisationsDirectConversationsAreListedFromEveryWorkspace(t *testing.T) {
	a, s := acrossOrganisation(t)
	var want, got []string
	for i := range 9 {
		team := []string{fakeslack.TeamID, salesTeam}[i%2]
		want = append(want, s.AddChannel(fakeslack.Channel{ID: "D" + strconv.Itoa(i), DMUser: s.AddUser(fakeslack.User{Team: team}), Team: team}))
	}
	for cursor, first := "", true; first || cursor != ""; first = false {
		places, next, err := a.Directs(t.Context(), cursor)
		must(t, err)
		for _, place := range places {
			got = append(got, place.Channel)
		}
		cursor = next
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnOrganisationsGroupsAreFoundInAnyWorkspace(t *testing.T) {
	a, s := acrossOrganisation(t)
	group := s.AddGroup(fakeslack.Group{Handle: "closers", Team: salesTeam, Members: []string{fakeslack.Member}})
	for id, want := range map[string]bool{group: true, "S0NOWHERE": false} {
		if in, err := a.InGroup(t.Context(), inOrganisation, fakeslack.Member, id); in != want || err != nil {
			t.Errorf("in %s: %v, %v", id, in, err)
		}
	}
	if got := a.Resolve(t.Context(), inOrganisation, "<!subteam^"+group+">"); got != "@closers" {
		t.Errorf("the group is called %q", got)
	}
}

func TestAnOrganisationsChannelIsFoundByANameThatOnlyItHas(t *testing.T) {
	a, s := acrossOrganisation(t)
	deals := s.AddChannel(fakeslack.Channel{Name: "deals", Team: salesTeam})
	s.AddChannel(fakeslack.Channel{Name: "general", Team: salesTeam})
	for name, want := range map[string]string{"#deals": deals, "random": fakeslack.Random, "#general": ""} {
		if place, err := a.FindChannel(t.Context(), inOrganisation, fakeslack.Member, name); place.Channel != want || err != nil {
			t.Errorf("%s is %+v, %v", name, place, err)
		}
	}
}

func TestNoChannelOfAnOrganisationCountsAsHavingOnlyMembers(t *testing.T) {
	a, s := acrossOrganisation(t)
	for range 2 * maxSingleLookups {
		s.AddUser(fakeslack.User{})
	}
	if only, err := a.HasOnlyMembers(t.Context(), inOrganisation); only || err != nil {
		t.Errorf("got %v, %v", only, err)
	}
}

func TestOnlyAnOrganisationsOwnAdminsAdministerItsApp(t *testing.T) {
	a, s := acrossOrganisation(t)
	for name, person := range map[string]struct {
		user            fakeslack.User
		admin, outsider bool
	}{
		"its admin":           {user: fakeslack.User{Team: salesTeam, OrgAdmin: true}, admin: true},
		"a workspace's admin": {user: fakeslack.User{Team: salesTeam, Admin: true}},
		"another's admin":     {user: fakeslack.User{Team: "T0FAR", Org: "E0FAR", OrgAdmin: true}, outsider: true},
	} {
		got, err := a.Person(t.Context(), inOrganisation, s.AddUser(person.user))
		if got.Admin != person.admin || got.Outsider != person.outsider || err != nil {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestAnOrganisationsAdminsAreListedFromEveryWorkspaceOnce(t *testing.T) {
	a, s := acrossOrganisation(t)
	want := []string{s.AddUser(fakeslack.User{OrgAdmin: true}), s.AddUser(fakeslack.User{Team: salesTeam, OrgAdmin: true})}
	if got, err := a.OwnAdmins(t.Context(), organisation); !slices.Equal(got, want) || err != nil {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}

func TestAStreamNamesTheAskersOwnWorkspace(t *testing.T) {
	a, s := acrossOrganisation(t)
	asker := s.AddUser(fakeslack.User{Team: salesTeam})
	place := inOrganisation
	place.Thread = s.Compose(fakeslack.Post{User: asker, Text: "why?"}).TS
	post := adapters.Post{Place: place, Text: "Be", Key: "key", Asked: &adapters.Message{ID: place.Thread, Author: adapters.Person{ID: asker}}}
	_, err := a.SendRich(t.Context(), post, platform.Extras{Partial: true, Draft: "Because it "})
	must(t, err)
	if got := s.BotMessages(place.Channel, place.Thread)[0].RecipientTeam; got != salesTeam {
		t.Errorf("the stream is for %q", got)
	}
}

func TestDoctorFindsAnOrganisationsAppInOrder(t *testing.T) {
	a, _ := acrossOrganisation(t)
	findings := a.Examine(t.Context())
	isChecked := func(f health.Finding) bool { return strings.HasSuffix(f.Check, "in the organisation") }
	if slices.ContainsFunc(findings, func(f health.Finding) bool { return f.Problem != "" }) || !slices.ContainsFunc(findings, isChecked) {
		t.Errorf("got %+v", findings)
	}
}
