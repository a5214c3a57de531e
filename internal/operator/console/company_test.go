package console_test

import (
	"slices"
	"testing"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/access"
	"github.com/parley/parley/internal/library"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

const (
	otherWorkspace = "T0ELSEWHERE"
	otherTeam      = "slack:" + otherWorkspace
	grantee        = "U0GRANTEE"
	otherAdmin     = "U0STRANGER"
)

// company is a server on Slack with two teams. The home team's context "desk" is granted to grantee.
type company struct {
	*server
	slack *fakeslack.Server
	model *fakemodel.Server
	// settings start another instance on the same store.
	settings []string
}

func newCompany(t *testing.T, settings ...string) company {
	c := company{slack: fakeslack.New(t), model: fakemodel.New(t)}
	c.slack.DisableRates()
	c.slack.AddUser(fakeslack.User{ID: grantee, Name: "Grace"})
	home := "PARLEY_HOME=" + t.TempDir()
	// With two teams from the start, neither gets the operator's unshared items.
	check(serve(t, home).Engine.Library.SettleFirstTeam(t.Context(), []string{team, otherTeam}))
	c.settings = slices.Concat(withSlack(c.slack), withModel(c.model), []string{home}, settings)
	c.server = serve(t, c.settings...)
	c.put(team, library.Context, "desk", "Help at the desk.")
	c.grant("desk", grantee)
	return c
}

// newCompanyWithNeighbour gives the other team a Slack app too, without which its admin cannot sign in.
func newCompanyWithNeighbour(t *testing.T) company {
	app := fakeslack.Away()
	app.TeamID, app.Admin = otherWorkspace, otherAdmin
	other := fakeslack.NewFor(t, app)
	other.DisableRates()
	const setting = "PARLEY_SLACK_WORKSPACES_OTHER_"
	c := newCompany(t, setting+"API_URL="+other.APIURL(), setting+"BOT_TOKEN="+app.BotToken, setting+"APP_TOKEN="+app.AppToken)
	c.slack.WaitSockets(1)
	other.WaitSockets(1)
	return c
}

func (c company) context(name string) library.Item {
	return must(c.operator(team).Item(c.t.Context(), library.Context, name)).Item
}

func (c company) grant(name, user string) {
	check(c.Engine.Library.Grant(c.t.Context(), library.OperatorVia("test"), team, c.context(name), library.Editor{Platform: "slack", ID: user}))
}

// linkFor makes a link as the command would, but for anyone.
func (s *server) linkFor(user string) string {
	workspace := fakeslack.TeamID
	if user == otherAdmin {
		workspace = otherWorkspace
	}
	return must(s.SignIns.NewPersonLink(s.t.Context(), access.Visitor{
		Platform: "slack", Person: adapters.Person{ID: user, Name: user}, Team: "slack:" + workspace,
		Place: adapters.Place{Workspace: workspace, Channel: fakeslack.General},
	}))
}

// person is the server to someone who has signed in as themselves.
func (s *server) person(user string) *server {
	return s.as(s.as("").post("/console/enter", "token", s.linkFor(user)).cookie().Value)
}
