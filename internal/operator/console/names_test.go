package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/names"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
	"github.com/parley/parley/internal/usage"
)

// meetIn stores names as the bot does when someone speaks in a channel, and returns its key.
func (s *server) meetIn(channel, channelName, person, personName string) string {
	at := locate.Rules{}.Locate("slack", adapters.Place{Workspace: fakeslack.TeamID, Channel: channel, Direct: channel[0] == 'D'}, true)
	check(s.Engine.Names.Meet(s.t.Context(), names.Meeting{At: at, Person: person, PersonName: personName, ChannelName: channelName}))
	return at.Channel
}

func TestOnePersonsConversationIsFoundAmongMany(t *testing.T) {
	s := serve(t)
	general, legal := s.meetIn("C1", "general", "U1", "Bo"), s.meetIn("C2", "legal", "U2", "Zoë "+markup)
	s.converse(legal+":1700000000.000100", "", session.Head{Team: team, People: []string{"U2"}}, "the clause")
	for _, thread := range numbered("1700000001.%06d", 199) {
		s.converse(general+":"+thread, "", session.Head{Team: team, People: []string{"U1"}})
	}
	s.get("/console/sessions").is(http.StatusOK, "#general", ">Bo<").lacks("#legal")
	const link = "https://slack.com/archives/C2/p1700000000000100"
	for _, query := range []string{"ZOË", "#legal", "zoë leg", "u2", link, legal} {
		page := s.get("/console/sessions?q="+url.QueryEscape(query)).is(http.StatusOK, "Zoë "+markup, link)
		equal(t, page.find(`dir="auto">([^<]*)</a>`), []string{"#legal"})
		equal(t, page.find(`(<img src=x)`), nil)
	}
	s.meetIn("C2", "law", "U2", "Zoe")
	s.get("/console/sessions?q=law").is(http.StatusOK, "#law", ">Zoe<")
	s.get("/console/sessions?q=legal").is(http.StatusOK, "No session matches")
	s.get("/console/sessions?after=nonsense").is(http.StatusBadRequest, "first page")
}

func TestDeletingASessionKeepsThePlaceInTheList(t *testing.T) {
	s := serve(t)
	for _, id := range numbered("n%03d", 103) {
		s.converse(id, "", session.Head{})
	}
	follow := func(page reply, pattern string) reply { return s.get(page.find(pattern)[0]).is(http.StatusOK) }
	const next, previous, rows = `rel="next" href="([^"]*)"`, `rel="prev" href="([^"]*)"`, `>(n\d+)</a>`
	second := follow(s.get("/console/sessions?q=n"), next)
	transcript := follow(follow(second, next), `"wide"><a href="([^"]*)"`)
	third := s.get(s.formIn(transcript, "/delete").send().is(http.StatusSeeOther).header.Get("Location"))
	equal(t, third.is(http.StatusOK, "The session is deleted", `value="n"`).find(rows), []string{"n001", "n000"})
	equal(t, follow(third, previous).find(rows), second.find(rows))
}

func TestATranscriptIsRenderedAndCanLoadOrRunNothing(t *testing.T) {
	s := serve(t)
	s.converse("read", "", session.Head{},
		"| a | b |\n|---|--:|\n| 1 | 2 |\n\n```go\nif a < b {}\n```",
		"<script>one</script> ![chart](https://example.com/c.png) [two](javascript:alert(1)) <javascript:three> [four](/console/sign-out) [five](https://example.com/)",
		strings.Repeat(">", 5000)+"<i>deep",
	)
	page := s.get("/console/sessions/read").is(http.StatusOK,
		`<td align="right" dir="auto">2</td>`, `<pre><code class="language-go">if a < b {}`, "<script>one</script>", "chart (image)</a> two javascript:three four <a", "<i>deep")
	equal(t, page.find(`(<script>|<i>|<img src="https|style=|href="javascript|<blockquote)`), nil)
	equal(t, page.find(`<a href="([^"]*)" title`)[:2], []string{"https://example.com/c.png", "https://example.com/"})
}

func TestTheAuditLogSpeaksInSentencesWithNames(t *testing.T) {
	s := serve(t)
	legal := s.meetIn("C2", "legal", "U2", "Zoe")
	admin := library.Actor{Author: library.Author{ID: "slack:U2", Name: "a former name"}, Role: library.Admin, Team: team}
	shelves := s.Engine.Library
	item := must(shelves.Save(t.Context(), admin, team, library.Draft{Kind: library.Context, Name: "lawyer", Text: "Cite."})).Item
	check(shelves.SetChannel(t.Context(), admin, team, library.ChannelChange{Channel: legal, Lock: &item}))
	check(shelves.SetChannel(t.Context(), admin, team, library.ChannelChange{Channel: legal, Lock: &library.Item{}}))
	must(shelves.Rename(t.Context(), admin, team, item, "counsel", library.AnyCase))
	tags := strings.NewReplacer("<bdi>", "", "</bdi>", "", "<b>", "", "</b>", "", `<bdi title="slack:U2">`, "", `<bdi title="`+legal+`">`, "")
	var lines []string
	for _, line := range s.get("/console/audit").find(`<td class="wide">(.*)</td>`) {
		lines = append(lines, tags.Replace(line))
	}
	equal(t, lines, []string{
		"Zoe renamed the context lawyer to counsel.", "Zoe unlocked the context of #legal.",
		"Zoe locked #legal to the context lawyer.", "Zoe saved the context lawyer as version 1.",
	})
	s.get("/console/contexts/counsel/versions?team="+team).is(http.StatusOK, ">Zoe<").lacks("a former name")
}

func TestUsageGroupsDirectConversationsAndNamesEveryRow(t *testing.T) {
	s := serve(t)
	for i := range 21 {
		person := fmt.Sprint("U", i)
		channel := s.meetIn(fmt.Sprint("D", i), "", person, fmt.Sprint("=Person ", i))
		s.Engine.Usage.Record(usage.Account{Team: team, Channel: channel, User: "slack:" + person}, usage.Amount{Turns: 1, Input: 10})
	}
	s.Engine.Usage.Record(usage.Account{Team: team, Channel: s.meetIn("C1", "general", "U0", "")}, usage.Amount{Turns: 1, Input: 50})
	page := s.get("/console/overview").is(http.StatusOK, "<summary>Direct conversations</summary>", "#general", "<summary>All others</summary>", ">=Person 9<")
	equal(t, len(page.find(`>(Direct with =Person \d+)<`)), 21)
	s.get(page.find(`</details>\s*<p><a href="([^"]*usage.csv[^"]*)"`)[0]).
		is(http.StatusOK, "total_tokens,team_name,channel_name,user_name,cost,", team+":D7,slack:U7,", ",Direct with =Person 7,'=Person 7,no price,")
}

func TestUsageNamesTheTeamOfAChannelWhoseNameIsShared(t *testing.T) {
	s := serve(t)
	other := locate.Rules{}.Locate("slack", adapters.Place{Workspace: otherWorkspace, Channel: "C9"}, true)
	check(s.Engine.Names.Meet(t.Context(), names.Meeting{At: other, Person: "U9", ChannelName: "general"}))
	for _, account := range []usage.Account{
		{Team: team, Channel: s.meetIn("C1", "general", "U1", "")},
		{Team: team, Channel: s.meetIn("C2", "legal", "U1", "")},
		{Team: other.Team, Channel: other.Channel},
	} {
		s.Engine.Usage.Record(account, usage.Amount{Turns: 1, Input: 10})
	}
	page := s.get("/console/overview").is(http.StatusOK, ">#legal<", otherWorkspace+"</bdi>").lacks(">#general<")
	teams := page.find(`>#general in ([^<]+)<`)
	equal(t, len(teams), 2)
	equal(t, teams[0] == teams[1], false)
	s.get("/console/overview?team="+team).is(http.StatusOK, ">#general<")
}

func TestAConnectedWorkspaceIsInTheTeamMenuByName(t *testing.T) {
	s := serve(t, withSlack(fakeslack.New(t))...)
	for len(must(s.Engine.Names.Teams(t.Context(), nil))) == 0 {
		time.Sleep(5 * time.Millisecond) // nothing signals the bot's sign-in
	}
	named := s.get("/console/contexts").find(`<bdi title="` + team + `">([^<]*)</bdi></a>`)
	if len(named) != 1 || named[0] == team {
		t.Errorf("the menu has %q for the workspace", named)
	}
}
