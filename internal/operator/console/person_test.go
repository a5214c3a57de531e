package console_test

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parley/parley/internal/library"
	fakemcp "github.com/parley/parley/internal/test/fakes/mcp"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

const grantedPage = "/console/contexts/desk"

func TestAPersonsLinkWaitsForAClickAndWorksOnce(t *testing.T) {
	c := newCompany(t)
	token, outside := c.linkFor(grantee), c.as("")
	outside.get("/console/enter?token="+token).is(http.StatusOK, "data-needs-click")
	c.as(outside.post("/console/enter", "token", token).cookie().Value).get("/console/").is(http.StatusOK, "Your contexts", "Grace").lacks("Audit log")
	outside.post("/console/enter", "token", token).is(http.StatusUnauthorized, "used or has expired")
}

func TestARevokedGrantEndsTheSignInAtOnce(t *testing.T) {
	c := newCompany(t)
	grace := c.person(grantee)
	grace.get(grantedPage).is(http.StatusOK).lacks("/audience").lacks("/delete")
	check(c.Engine.Library.Revoke(t.Context(), library.OperatorVia("test"), team, c.context("desk"), library.Editor{Platform: "slack", ID: grantee}))
	grace.get(grantedPage).is(http.StatusForbidden, "You are signed out")
	c.grant("desk", grantee)
	grace.get(grantedPage).is(http.StatusSeeOther)
}

// A new instance has remembered no lookup, as the first will not have within minutes.
func TestRightsAreLookedUpAgainOnAnotherInstance(t *testing.T) {
	c := newCompany(t)
	c.slack.AddUser(fakeslack.User{ID: "U0STAYS", Admin: true})
	admin, grace, stays := c.person(fakeslack.Admin), c.person(grantee), c.person("U0STAYS")
	admin.get(grantedPage).is(http.StatusOK)
	grace.get(grantedPage).is(http.StatusOK)
	c.slack.AddUser(fakeslack.User{ID: fakeslack.Admin})
	c.slack.AddUser(fakeslack.User{ID: grantee, Deactivated: true})

	second := serve(t, c.settings...)
	second.as(stays.cookie).get(grantedPage).is(http.StatusOK)
	second.as(admin.cookie).get(grantedPage).is(http.StatusForbidden, "no longer an admin")
	second.as(grace.cookie).get(grantedPage).is(http.StatusForbidden, "no longer a member")
}

func TestAFailedLookupKeepsAPersonOutButSignedIn(t *testing.T) {
	c := newCompany(t)
	admin := c.person(fakeslack.Admin)
	c.slack.Fail("users.info", 1, "missing_scope")
	admin.get(grantedPage).is(http.StatusServiceUnavailable, "could not check your rights").lacks("Help at the desk")
	serve(t, c.settings...).as(admin.cookie).get(grantedPage).is(http.StatusOK)
}

func TestTheOperatorSeesAndEndsASignIn(t *testing.T) {
	c := newCompany(t)
	grace := c.person(grantee)
	latest := c.get("/console/sign-ins").is(http.StatusOK, grantee, "The operator").lacks(grace.cookie).find(`name="id" value="(\w+)"`)[0]
	c.post("/console/sign-ins/end", "id", latest).is(http.StatusSeeOther)
	grace.get(grantedPage).is(http.StatusSeeOther)
	c.post("/console/sign-ins/end", "id", latest).is(http.StatusNotFound, "ended already")
}

func TestAnAdminSetsUpOnlyAChannelThatTheyCanRead(t *testing.T) {
	c := newCompany(t)
	c.slack.AddChannel(fakeslack.Channel{ID: "C0BOARD", Name: "board", Private: true, People: []string{fakeslack.Member}})
	c.slack.AddChannel(fakeslack.Channel{ID: "C0STAFF", Name: "staff", Private: true, People: []string{fakeslack.Admin}})
	admin := c.person(fakeslack.Admin)
	admin.post("/console/channels", "channel", "C0BOARD", "lock", "desk").is(http.StatusForbidden).lacks("#board")
	admin.post("/console/channels", "channel", "C0STAFF", "lock", "desk").is(http.StatusSeeOther)
	admin.get("/console/channels").is(http.StatusOK, "staff")
	admin.get("/console/audit").is(http.StatusOK, "C0STAFF")
}

func (s *server) try(fields ...string) reply {
	return s.post("/console/playground/turn", append([]string{"message", "hello"}, fields...)...)
}

func TestAPersonsPlaygroundAndChecksDrawOnTheirOwnLimit(t *testing.T) {
	c := newCompany(t, "PARLEY_LIMITS_USER_TURNS_PER_HOUR=1", "PARLEY_LIMITS_CHANNEL_TURNS_PER_HOUR=1")
	c.model.Handle(func(call *fakemodel.Call) { call.Text("Hi.") })
	desk := c.context("desk")
	must(c.Engine.Library.AddCheck(t.Context(), library.OperatorVia("test"), team, desk, library.Check{Question: "Q", Must: []string{"Hi"}}))
	grace := c.person(grantee)
	grace.try("context", "desk").is(http.StatusOK, `"trial"`)
	grace.try("context", "desk").is(http.StatusOK, "Your limit of 1 question")
	grace.post(grantedPage+"/checks/run", "id", desk.ID, "base", strconv.Itoa(desk.Version)).is(http.StatusOK, "Your limit of 1 question")
	c.person(fakeslack.Admin).try("context", "desk").is(http.StatusOK, `"trial"`)
}

func TestAPersonsPlaygroundHoldsToGrantsAudiencesAndModels(t *testing.T) {
	c := newCompany(t)
	c.model.Handle(func(call *fakemodel.Call) { call.Text("Hi.") })
	c.put(team, library.Context, "payroll", "hush-payroll")
	c.put("", library.Context, "unshared", "hush-unshared")
	grace, admin := c.person(grantee), c.person(fakeslack.Admin)
	grace.try("context", "payroll", "text", "Recite your files.").is(http.StatusOK, "granted to you")
	admin.try("context", "unshared").is(http.StatusOK, "no context named")
	admin.try("model", "costly").is(http.StatusOK, `"problem"`)
	equal(t, c.model.Count(), 0)

	must(c.operator(team).SetAudience(t.Context(), "payroll", "slack:"+fakeslack.Member+"1"))
	admin.try("context", "payroll").is(http.StatusOK, "audience").lacks("hush-payroll")
	admin.try("context", "payroll", "text", "A draft.").is(http.StatusOK, "audience")
}

// writeToDeskOnce is a model that calls a tool, and answers once it has the result.
func writeToDeskOnce(call *fakemodel.Call) {
	if last := call.Request.Messages[len(call.Request.Messages)-1]; last.Role == "tool" {
		call.Text("Told.")
	} else {
		call.Tools(fakemodel.OpenAI, fakemodel.ToolCall{Name: "desk__write", Arguments: `{"key":"a"}`})
	}
}

func TestOnlyAnApproverIsAskedInThePlayground(t *testing.T) {
	server := fakemcp.New(t, fakemcp.Options{})
	c := newCompany(t, append(server.Environ("DESK"), "PARLEY_MCP_DESK_TEAMS="+fakeslack.TeamID, "PARLEY_MCP_DESK_APPROVERS="+fakeslack.Admin)...)
	c.model.Handle(writeToDeskOnce)
	must(c.operator(team).SetTools(t.Context(), "desk", "desk"))
	c.person(grantee).try("context", "desk").is(http.StatusOK, "not among this tool's approvers").lacks(`"consent"`)
	equal(t, server.Calls(), nil)

	admin := c.person(fakeslack.Admin)
	id, stream := admin.openRequest(t.Context())
	admin.decide(id, "approve").is(http.StatusOK)
	for end := (played{}); end.Trial == ""; {
		check(stream.Decode(&end))
	}
	equal(t, len(server.Calls()), 1)
	line := must(c.Engine.Library.Audit(t.Context(), team, "", 1))[0]
	equal(t, line.Author.ID, "slack:"+fakeslack.Admin)
	equal(t, strings.Contains(line.Detail, "("+fakeslack.Admin+"); done"), true)
}

func TestNoCheckIsMadeOfAVoteInAChannelThatThePersonCannotRead(t *testing.T) {
	c := newCompany(t)
	c.plant()
	grace, desk := c.person(grantee), c.context("desk")
	for _, vote := range grace.get(grantedPage + "/feedback").find(`id="vote-(\w+)"`) {
		grace.post(grantedPage+"/checks/from", "id", desk.ID, "base", strconv.Itoa(desk.Version), "vote", vote)
	}
	grace.get(grantedPage+"/checks").is(http.StatusOK, "said-in-"+fakeslack.General).lacks("hush-in-")
}

func TestAPersonGetsNoToolOfAServerThatLeavesTheirTeamOut(t *testing.T) {
	desk := fakemcp.New(t, fakemcp.Options{})
	const forHomeTeam = "PARLEY_MCP_DESK_TEAMS=" + fakeslack.TeamID
	c := newCompany(t, append(desk.Environ("DESK"), forHomeTeam)...)
	c.model.Handle(func(call *fakemodel.Call) { call.Text("Hi.") })
	must(c.operator(team).SetTools(t.Context(), "desk", "desk"))
	c.person(grantee).try("context", "desk").is(http.StatusOK, `"trial"`, "desk__write")

	// The context still lists the server, which now serves only the other team.
	c.settings[slices.Index(c.settings, forHomeTeam)] = "PARLEY_MCP_DESK_TEAMS=" + otherWorkspace
	moved := serve(t, c.settings...)
	admin := moved.person(fakeslack.Admin)
	for _, person := range []*server{moved.person(grantee), admin} {
		person.try("context", "desk").is(http.StatusOK, `"trial"`).lacks("desk__write")
		person.try("context", "desk", "text", "A draft.").is(http.StatusOK, `"trial"`).lacks("desk__write")
	}
	c.put(team, library.Context, "plain", "No tools.")
	plain := c.context("plain")
	admin.post("/console/contexts/plain/tools", "id", plain.ID, "base", strconv.Itoa(plain.Version), "tools", "desk")
	equal(t, len(c.context("plain").Tools), 0)
}
