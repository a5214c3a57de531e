package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	fakemcp "github.com/parley/parley/internal/test/fakes/mcp"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

func TestAPersonInTwoWorkspacesHasAHistoryUsageAndLimitsInEach(t *testing.T) {
	t.Parallel()
	n := newNeighbours(t, onSQLite, siblingApp(), "PARLEY_LIMITS_USER_TURNS_PER_HOUR=2")
	n.tell(n.home, n.both, "said at home")
	n.tell(n.home, n.both, "and again")
	has(t, n.tell(n.home, n.both, "once too often"), "limit")
	has(t, n.tell(n.away, n.both, "said away"), "You said")
	lacks(t, n.lastPrompt(), "said at home")
	has(t, n.tell(n.away, n.both, "!usage"), "You:* 1 turn ")
}

func TestForgetMeHoldsOnlyInTheWorkspaceWhereItIsAsked(t *testing.T) {
	t.Parallel()
	n := newNeighbours(t, onSQLite, siblingApp())
	n.tell(n.home, n.both, "said at home")
	n.tell(n.away, n.both, "said away")
	thread := n.hear(n.write("", "said to both"), n.home, n.away).TS
	has(t, n.tell(n.away, n.both, "!forget-me"), "another workspace")
	has(t, n.tell(n.away, n.both, "!forget-me confirm"), "1 direct conversation,")

	n.tell(n.away, n.both, "next")
	lacks(t, n.lastPrompt(), "said away")
	n.hear(n.write(thread, "@second next"), n.home, n.away)
	lacks(t, n.lastPrompt(), "said to both")
	n.hear(n.write(thread, "@parley next"), n.home, n.away)
	has(t, n.lastPrompt(), "said to both")

	// A restore removes again what each order covers.
	file := filepath.Join(t.TempDir(), "backup")
	n.reports("backup", file)
	restored := newWorld(t, n.stage, onSQLite)
	restored.reports("restore", file)
	direct := "slack:" + fakeslack.TeamID + ":" + n.home.DM(n.both)
	has(t, restored.reports("--printsession", direct), "said at home")
}

func TestAWorkspacesToolsAreNotOfferedToTheOtherBotInASharedChannel(t *testing.T) {
	t.Parallel()
	server := fakemcp.New(t, fakemcp.Options{})
	n := newNeighbours(t, onSQLite, siblingApp(), append(server.Environ("TICKETS"), "PARLEY_MCP_TICKETS_TEAMS="+fakeslack.TeamID)...)
	for _, app := range []*fakeslack.Server{n.home, n.away} {
		for _, order := range []string{"set desk Be brief.", "tools desk tickets", "default desk team"} {
			n.tell(app, app.App.Admin, "!context "+order)
		}
		before := n.model.Count()
		n.hear(n.write("", mentionOf(app)+" what can you do?"), n.home, n.away)
		isOffered := false
		for _, tool := range n.model.WaitRequest(before + 1).Tools {
			isOffered = isOffered || strings.Contains(tool.Name, "tickets")
		}
		equal(t, "whether "+app.App.BotName+" has the tools", isOffered, app == n.home)
	}
}

func TestTheSettingTeamsGivesTwoAppsOneLibrary(t *testing.T) {
	t.Parallel()
	n := newNeighbours(t, onSQLite, siblingApp(), "PARLEY_TEAMS_ACME="+fakeslack.TeamID+","+siblingApp().TeamID)
	n.tell(n.home, n.home.App.Admin, "!context set house Joint rules.")
	n.tell(n.home, n.home.App.Admin, "!context default house team")
	n.tell(n.away, n.both, "a question")
	has(t, n.lastPrompt(), "Joint rules.")
}
