package console_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session"
	fakemcp "github.com/parley/parley/internal/test/fakes/mcp"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

// latestDeed is the audit log's first line, without its markup.
func (s *server) latestDeed() string {
	line := s.get("/console/audit").find(`<td class="wide">(.*)</td>`)[0]
	return regexp.MustCompile(`<[^>]*>`).ReplaceAllString(line, "")
}

func TestAuditLinesWordChecksAndNameARenamedSessionsChannel(t *testing.T) {
	s := serve(t)
	s.put(team, library.Context, "triage", "Sort.")
	shelves, operator := s.Engine.Library, library.OperatorVia("test")
	item := must(s.operator(team).Item(t.Context(), library.Context, "triage")).Item
	must(shelves.ImportChecks(t.Context(), operator, team, item, []library.Check{{}}, library.Batch{}))
	equal(t, s.latestDeed(), "test imported the checks of the context triage: 1 added, 0 removed.")
	must(shelves.RemoveCheck(t.Context(), operator, team, item, 1))
	equal(t, s.latestDeed(), "test removed check number 1 from the context triage.")
	check(shelves.Record(t.Context(), operator, team, "rename session", s.meetIn("C2", "legal", "U2", "Zoe")+" to how to file"))
	equal(t, s.latestDeed(), "test renamed a session in #legal to how to file.")
}

func TestAnAudienceIsShownByNameExceptForAChannelThatTheReaderCannotRead(t *testing.T) {
	c := newCompany(t)
	c.slack.AddChannel(fakeslack.Channel{ID: "C0BOARD", Name: "board", Private: true, People: []string{fakeslack.Member}})
	c.meetIn("C0BOARD", "board", "U2", "a former name")
	must(c.operator(team).SetAudience(t.Context(), "desk", "slack:U2 slack:C0BOARD slack:S1"))
	c.meetIn("C0BOARD", "board", "U2", "Zoe")
	const zoe = `slack:S1, <bdi title="slack:U2">Zoe</bdi>`
	admin := c.person(fakeslack.Admin)
	for _, path := range []string{"/console/contexts/desk", "/console/contexts/desk/versions", "/console/audit"} {
		c.get(path+"?team="+team).is(http.StatusOK, `<bdi title="slack:C0BOARD">#board</bdi>, `+zoe)
		admin.get(path+"?team="+team).is(http.StatusOK, "slack:C0BOARD, "+zoe).lacks("#board")
	}
	c.person(grantee).get("/console/contexts/desk?team="+team).is(http.StatusOK, "slack:C0BOARD, "+zoe)
}

func TestTheSignInsFollowARename(t *testing.T) {
	c := newCompany(t)
	c.person(grantee)
	c.meetIn("C1", "general", grantee, "Grace Lee")
	c.get("/console/sign-ins").is(http.StatusOK, "<bdi>Grace Lee</bdi>")
}

func TestATranscriptHasOneNameForAToolAndTheApproversCurrentName(t *testing.T) {
	s := serve(t)
	id := s.meetIn("C1", "general", "U7", "Ann Lee")
	s.converse(id, "", session.Head{Team: team})
	check(s.Engine.Sessions.Update(t.Context(), s.operator("").At(id, "").Address, 0, func(edit *session.Edit) error {
		decision := &session.Decision{Approved: true, By: adapters.Person{ID: "U7", Name: "Ann"}}
		edit.Append = []session.Turn{{
			ID: "turn", Outcome: session.Answered,
			Actions: []session.Action{{ID: "one", Set: "desk", Name: "write", State: session.ActionDone, Decision: decision}},
			Messages: []session.Message{
				{Role: session.Assistant, ToolCalls: []session.ToolCall{{ID: "1", Name: "clock", Arguments: "{}"}, {ID: "2", Name: "desk__write", Arguments: "{}"}}},
				{Role: session.Tool, ToolCallID: "1"},
				{Role: session.Tool, ToolCallID: "2", Action: "one"},
			},
		}}
		return nil
	}))
	s.get("/console/sessions/"+id).is(http.StatusOK, "clock {}", "desk.write {}", `title="U7">Call 1`, "approved by Ann Lee; done").lacks("desk__write")
}

func TestOnlyWhoeverWasAskedDecidesInThePlayground(t *testing.T) {
	desk := fakemcp.New(t, fakemcp.Options{})
	c := newCompany(t, append(desk.Environ("DESK"), "PARLEY_MCP_DESK_TEAMS="+fakeslack.TeamID)...)
	c.model.Handle(writeToDeskOnce)
	must(c.operator(team).SetTools(t.Context(), "desk", "desk"))
	id, stream := c.person(fakeslack.Admin).openRequest(t.Context())
	c.person(grantee).decide(id, "deny").is(http.StatusConflict, "someone else")
	c.decide(id, "deny").is(http.StatusConflict)
	c.person(fakeslack.Admin).decide(id, "approve").is(http.StatusOK) // with a new sign-in
	for end := (played{}); end.Trial == ""; {
		check(stream.Decode(&end))
	}
	equal(t, len(desk.Calls()), 1)
}
