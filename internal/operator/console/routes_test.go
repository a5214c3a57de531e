package console_test

import (
	"html"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/operator/console"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/feedback"
	"github.com/parley/parley/internal/session/locate"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
	"github.com/parley/parley/internal/usage"
)

type rank int

const (
	rankNobody rank = iota
	rankGrantee
	rankAdmin
	rankOperator
)

// leastRank says who may use each route. It is written apart from the console's table, so that
// a slip there shows. ITEMS stands for patterns and strategies.
var leastRank = map[rank][]string{
	rankNobody: {"GET sign-in", "POST sign-in", "GET enter", "POST enter", "POST sign-out"},
	rankGrantee: {
		"GET ", "GET {$}", "GET playground", "POST playground", "POST playground/turn", "POST playground/decision",
		"GET contexts", "GET contexts/{name}", "POST contexts/{name}", "GET contexts/{name}/versions", "POST contexts/{name}/rollback",
		"GET contexts/{name}/feedback", "POST contexts/{name}/attach", "POST contexts/{name}/detach", "GET contexts/{name}/file",
		"GET contexts/{name}/checks", "POST contexts/{name}/checks", "POST contexts/{name}/checks/from",
		"POST contexts/{name}/checks/remove", "POST contexts/{name}/checks/run",
	},
	rankAdmin: {
		"GET overview", "GET audit", "GET usage.csv", "GET channels", "POST channels", "POST channels/default",
		"GET schedules", "POST schedules/remove", "POST schedules/resume", "GET new/schedules", "POST new/schedules", "POST new/schedules/preview",
		"GET new/contexts", "POST new/contexts", "POST contexts/{name}/rename", "POST contexts/{name}/delete",
		"POST contexts/{name}/tools", "POST contexts/{name}/audience",
		"GET ITEMS", "GET new/ITEMS", "POST new/ITEMS", "GET ITEMS/{name}", "POST ITEMS/{name}", "POST ITEMS/{name}/rename",
		"POST ITEMS/{name}/delete", "GET ITEMS/{name}/versions", "POST ITEMS/{name}/rollback",
	},
	rankOperator: {
		"GET setup", "GET tools", "GET sign-ins", "POST sign-ins/end", "POST contexts/{name}/share", "POST ITEMS/{name}/share",
		"GET sessions", "GET sessions/{id}", "GET sessions/{id}/export", "POST sessions/{id}/delete",
	},
}

func rankFor(t *testing.T, route string) rank {
	for least, routes := range leastRank {
		if slices.Contains(routes, strings.NewReplacer("patterns", "ITEMS", "strategies", "ITEMS").Replace(route)) {
			return least
		}
	}
	t.Fatalf("the route %q is not in leastRank", route)
	return 0
}

// What plant leaves in the store, by who may not see it.
var (
	ofOperator  = []string{"hush-unshared", "hush-board", "C0BOARD", "hush-in-C0BOARD", "D0DIRECT", "hush-in-D0DIRECT", "U0CONFIDANT"}
	ofOtherTeam = []string{"hush-elsewhere", otherWorkspace}
	ofHomeTeam  = []string{"Help at the desk", "said-in-" + fakeslack.General}
	ofAdmins    = []string{"hush-payroll"}
)

const boardSession = team + ":C0BOARD:1.1"

func (c company) plant() {
	ctx, operator := c.t.Context(), library.OperatorVia("test")
	c.slack.AddChannel(fakeslack.Channel{ID: "C0BOARD", Name: "hush-board", Private: true, People: []string{fakeslack.Member}})
	c.put("", library.Context, "unshared", "hush-unshared")
	c.put(otherTeam, library.Context, "desk", "hush-elsewhere")
	c.put(team, library.Context, "payroll", "hush-payroll")
	c.schedule(otherWorkspace, "C0THEIRS", otherAdmin, "hush-elsewhere")
	desk := c.context("desk")
	check(c.Engine.Library.SetChannel(ctx, operator, team, library.ChannelChange{Channel: team + ":C0BOARD", Label: "hush-board", Lock: &desk}))
	c.Engine.Usage.Record(usage.Account{Team: otherTeam, Channel: otherTeam + ":C0THEIRS", Context: "hush-elsewhere"}, usage.Amount{Turns: 1, Input: 9})
	for _, channel := range []string{fakeslack.General, "C0BOARD", "D0DIRECT"} {
		said, asker, private := "hush-in-"+channel, "slack:U0CONFIDANT", channel != fakeslack.General
		if !private {
			said, asker = "said-in-"+channel, "slack:"+fakeslack.Member
		}
		at := locate.Rules{}.Locate("slack", adapters.Place{Workspace: fakeslack.TeamID, Channel: channel, Thread: "1.1", Direct: channel[0] == 'D'}, false)
		check(c.Engine.Sessions.Update(ctx, at.Address, 0, func(edit *session.Edit) error {
			at.Stamp(&edit.Head)
			edit.Append = []session.Turn{{
				ID: "turn", Outcome: session.Answered, Basis: &session.Basis{Team: team, Context: desk.ID, Version: 1},
				Messages: []session.Message{{Role: session.User, Text: said}, {Role: session.Assistant, Text: said}},
			}}
			return nil
		}))
		// The board's vote is from before its channel was made private.
		voter := library.Actor{Author: library.Author{ID: "slack:" + fakeslack.Member}, Platform: "slack", Team: team}
		must(c.Engine.Votes.Cast(ctx, voter, feedback.Ballot{At: at, Comment: "Wrong.", LinkTo: func(string) string { return "https://chat.example/" + channel }}))
		c.Engine.Usage.Record(usage.Account{Team: team, Channel: at.Channel, User: asker, Context: "desk"}, usage.Amount{Turns: 1, Input: 9})
		c.schedule(fakeslack.TeamID, channel, strings.TrimPrefix(asker, "slack:"), said)
		c.Engine.Usage.Failed("ref", at.Session, "failed")
		check(c.Engine.Library.Record(ctx, operator, team, "read session", at.Session))
	}
}

type role struct {
	name string
	// user is empty for nobody and for the operator.
	user string
	// rank is theirs in the home team.
	rank   rank
	hidden []string
}

func (c company) signIn(r role) *server {
	switch {
	case r.user != "":
		return c.person(r.user)
	case r.rank == rankOperator:
		return c.as(c.as("").post("/console/enter", "token", c.linkToken()).cookie().Value)
	}
	return c.as("")
}

func (r reply) isTurnedAway() bool {
	toSignIn := strings.Contains(r.header.Get("Location"), "sign-in?next=")
	return toSignIn || r.status == http.StatusForbidden || strings.Contains(r.body, "Signed out")
}

func TestEveryRouteForEveryRole(t *testing.T) {
	c := newCompanyWithNeighbour(t)
	c.plant()
	deskID := c.context("desk").ID
	everything := slices.Concat(ofOperator, ofOtherTeam, ofHomeTeam, ofAdmins)
	roles := []role{
		{"nobody", "", rankNobody, everything},
		{"a member", fakeslack.Member, rankNobody, everything},
		{"a grantee", grantee, rankGrantee, slices.Concat(ofOperator, ofOtherTeam, ofAdmins)},
		{"an admin", fakeslack.Admin, rankAdmin, slices.Concat(ofOperator, ofOtherTeam)},
		{"another team's admin", otherAdmin, rankNobody, slices.Concat(ofOperator, ofHomeTeam, ofAdmins)},
		{"the operator", "", rankOperator, nil},
	}
	seen := map[string]string{"the operator": c.get("/console/sessions/" + team + ":D0DIRECT").body}
	for _, route := range slices.Sorted(slices.Values(console.Routes())) { // every GET comes before a POST changes anything
		least := rankFor(t, route)
		method, pattern, _ := strings.Cut(route, " ")
		names := []string{"desk"}
		if strings.HasPrefix(pattern, "contexts/{name}") {
			names = append(names, "payroll", "unshared")
		}
		for _, r := range roles {
			visitor := c.signIn(r)
			for _, name := range names {
				for _, chosen := range []string{team, "", "global", otherTeam} {
					path := console.Root + strings.NewReplacer("{$}", "", "{name}", name, "{id}", boardSession).Replace(pattern) + "?team=" + url.QueryEscape(chosen)
					if name != "desk" { // a granted context's ID must not open another
						path += "&base=1&id=" + deskID
					}
					got := visitor.send(method, path)
					shown := html.UnescapeString(got.body)
					if wantIn := r.rank >= least; chosen == team && name == "desk" && got.isTurnedAway() == wantIn {
						t.Errorf("%s by %s: got %d, want let in: %t", route, r.name, got.status, wantIn)
					}
					if got.status >= http.StatusInternalServerError {
						t.Errorf("%s by %s: got %d", route, r.name, got.status)
					}
					for _, secret := range r.hidden {
						if strings.Contains(shown, secret) && !strings.Contains(path, secret) {
							t.Errorf("%s %s shows %s to %s", method, path, secret, r.name)
						}
					}
					seen[r.name] += strings.Join(slices.DeleteFunc(slices.Clone(everything), func(s string) bool { return !strings.Contains(shown, s) }), " ")
				}
			}
		}
	}
	// A secret that no page could show would prove nothing.
	for _, r := range roles {
		for _, secret := range everything {
			if !slices.Contains(r.hidden, secret) && !strings.Contains(seen[r.name], secret) {
				t.Errorf("no page shows %s to %s", secret, r.name)
			}
		}
	}
}

// send makes a request with an empty form, of the kind that the path takes.
func (s *server) send(method, path string) reply {
	if strings.Contains(path, "/attach") {
		return s.with("Content-Type: multipart/form-data; boundary=b").do(method, path, "--b--\r\n")
	}
	return s.do(method, path, "")
}
