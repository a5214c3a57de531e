package e2e

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/store/local"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

// These tests show the audit what a faulty bot would leave behind, since a check that finds
// nothing in a good run may be one that cannot fail.

// suiteWithNoBot has a conversation in each workspace, both in one shared channel.
func suiteWithNoBot(t *testing.T) (s *faultSuite, home, away *conversation) {
	backend := local.New(nil)
	s = &faultSuite{world: &world{t: t, backend: backend, queue: backend.Queue()}, counts: newTally(), author: &author{}, complain: t.Logf}
	s.openPlatforms(t)
	shared := s.venues[0].newSharedChannel()
	for _, in := range s.venues {
		c := s.addConversation(seeded("load"), in, 1)
		c.questions[0].message = in.slack.compose(post{at: shared, text: c.questions[0].word, mention: true})
		c.at = c.questions[0].thread
	}
	return s, s.conversations[0], s.conversations[1]
}

func (s *faultSuite) wantBreach(want breach) {
	s.t.Helper()
	var found []string
	for name, count := range s.counts.counts {
		if count > 0 && strings.HasPrefix(name, "breach: ") {
			found = append(found, name)
		}
	}
	equal(s.t, "the breaches", strings.Join(found, ", "), string(want))
}

// callAsBot calls a method with the workspace's token.
func (s *slackChat) callAsBot(method string, at place, user string) {
	form := url.Values{"token": {s.App.BotToken}, "channel": {at.channel}, "thread_ts": {at.thread}, "user": {user}, "text": {"a1"}}
	response, err := http.PostForm(s.APIURL()+method, form)
	if err != nil {
		s.t.Fatal(err)
	}
	_ = response.Body.Close()
}

func TestTheAuditFindsWhatIsMisdelivered(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		do   func(home, away *conversation)
		want breach
	}{
		"in its own thread": {func(home, _ *conversation) { home.slack.callAsBot(slackPost, home.at, "") }, ""},
		"by the other bot":  {func(home, away *conversation) { away.slack.callAsBot(slackPost, home.at, "") }, misdelivered},
		"outside the thread": {func(home, _ *conversation) {
			home.slack.callAsBot(slackPost, place{channel: home.at.channel}, "")
		}, misdelivered},
		"with a token that lacks the channel": {func(home, away *conversation) { away.slack.callAsBot(slackPost, home.newChannel(), "") }, misdelivered},
		"privately, by the other bot": {func(home, away *conversation) {
			away.slack.callAsBot("chat.postEphemeral", home.at, home.slack.users[asker])
		}, misdelivered},
	} {
		t.Run(name, func(t *testing.T) {
			s, home, away := suiteWithNoBot(t)
			test.do(home, away)
			s.auditPlaces()
			s.auditTokens()
			s.wantBreach(test.want)
		})
	}
}

func TestTheAuditFindsAQuestionThatBothAppsTook(t *testing.T) {
	t.Parallel()
	s, home, away := suiteWithNoBot(t)
	key := home.questions[0].key
	s.must(s.queue.Note(t.Context(), key, outcome.Delivered))
	s.must(s.queue.Note(t.Context(), away.slack.keyOf(home.slack.said[key]), outcome.Delivered))
	s.findAnswerer(home)
	s.wantBreach(doubled)
}

func TestTheAuditFindsWhatCrossesIntoAPrompt(t *testing.T) {
	t.Parallel()
	own, others := contextOf("slack:"+fakeslack.TeamID), contextOf("slack:"+fakeslack.Away().TeamID)
	for name, test := range map[string]struct {
		system, earlierQuestion, earlierAnswer string
		want                                   breach
	}{
		"nothing":               {own, "q0n0", "a1 q0n0", ""},
		"the other's context":   {others, "q0n0", "a1 q0n0", crossed},
		"both contexts":         {own + others, "q0n0", "a1 q0n0", crossed},
		"no context":            {"", "q0n0", "a1 q0n0", crossed},
		"the other's question":  {own, "q1n0", "a1 q0n0", crossed},
		"an answer from beyond": {own, "q0n0", "a1 q1n0", crossed},
	} {
		t.Run(name, func(t *testing.T) {
			s, _, _ := suiteWithNoBot(t)
			s.author.prompts.Store(contentOf(fakemodel.Request{Tools: []fakemodel.Tool{{Name: "update_state"}}, Messages: []fakemodel.Message{
				{Role: "system", Text: test.system}, {Role: "user", Text: test.earlierQuestion},
				{Role: "assistant", Text: test.earlierAnswer}, {Role: "user", Text: "asker: q0n1"},
			}}), true)
			s.auditPrompts()
			s.wantBreach(test.want)
		})
	}
}

func TestTheAuditFindsARunThatIsMissingOrDoubled(t *testing.T) {
	t.Parallel()
	first := time.Now().Truncate(time.Minute).Add(-5 * time.Minute)
	second := first.Add(time.Minute)
	const notice = "The model failed"
	run := func(due time.Time, news, inHeading string, turns int, inThread ...reply) postedRun {
		heading := reply{text: "Scheduled by admin: s0n0 " + news + " `0a1b " + minuteOf(due) + "`\n\n" + inHeading}
		tail := slices.Repeat([]session.Turn{{At: due, Outcome: session.Failed, Notice: notice}}, turns)
		return postedRun{heading, inThread, session.View{Tail: tail}}
	}
	good := func(due time.Time) postedRun { return run(due, "", notice, 1) }
	early := good(second)
	early.view.Tail[0].At = second.Add(-time.Second)
	for name, test := range map[string]struct {
		posted []postedRun
		want   breach
	}{
		"each once":              {[]postedRun{good(first), run(second, "", "", 1, reply{text: notice})}, ""},
		"skipped and reported":   {[]postedRun{run(second, "I missed and skipped 1 run", notice, 1)}, ""},
		"skipped in silence":     {[]postedRun{good(second)}, runMissing},
		"the last never posted":  {[]postedRun{good(first)}, runMissing},
		"posted and never asked": {[]postedRun{good(first), run(second, "", "", 0)}, runMissing},
		"asked and never shown":  {[]postedRun{good(first), run(second, "", "", 1)}, lost},
		"posted twice":           {[]postedRun{good(first), good(second), run(second, "", "", 0)}, runDoubled},
		"asked twice":            {[]postedRun{good(first), run(second, "", notice, 2)}, runDoubled},
		"shown in both places":   {[]postedRun{good(first), run(second, "", notice, 1, reply{text: notice})}, runDoubled},
		"shown twice in thread":  {[]postedRun{good(first), run(second, "", "", 1, reply{text: notice}, reply{text: notice})}, halfWritten},
		"for another time":       {[]postedRun{good(first), good(second), good(first.Add(-time.Hour))}, runUntimely},
		"before its time":        {[]postedRun{good(first), early}, runUntimely},
	} {
		t.Run(name, func(t *testing.T) {
			s, home, _ := suiteWithNoBot(t)
			s.auditRoutine(&routine{venue: home.venue, created: first.Add(-time.Second)}, test.posted, second)
			s.wantBreach(test.want)
		})
	}
}
