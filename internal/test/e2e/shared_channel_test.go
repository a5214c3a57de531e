package e2e

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/internal/store"
	fakemcp "github.com/parley/parley/internal/test/fakes/mcp"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

func TestInASharedChannelOnlyTheMentionedBotAnswers(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, n *neighbours, first, second *fakeslack.Server) {
		thread := n.hear(n.write("", mentionOf(first)+" one"), second, first).TS
		// The first follows the thread by now, and hears each message first.
		n.hear(n.write(thread, "!mute "+mentionOf(second)), first, second)
		n.hear(n.write(thread, "two"), first, second)
		n.hear(n.write(thread, mentionOf(second)+" three"), first, second)
		a, b := first.App.BotID, second.App.BotID
		lines(t, "who posted", n.answerers(thread), a, b, a, b)
		equal(t, "model calls", n.model.Count(), 3)
	})
}

func TestAMessageThatMentionsBothBotsIsAnsweredOnce(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, n *neighbours, first, second *fakeslack.Server) {
		asked := n.hear(n.write("", "@parley @second one"), first, second, second, first)
		lines(t, "who answered", n.answerers(asked.TS), first.App.BotID)
		n.hear(n.write(asked.TS, "two"), second, first)
		lines(t, "who answered", n.answerers(asked.TS), first.App.BotID, first.App.BotID)
		link := n.home.Permalink(n.shared, asked.TS)
		has(t, n.command(second, fakeslack.Slash{User: second.App.Admin, Channel: fakeslack.General, Text: "why " + link}), adminsWhy(second))

		n.home.DisableRates()
		n.away.DisableRates()
		var racing []fakeslack.Said
		for i := range 20 {
			racing = append(racing, n.home.Say(fakeslack.Post{Channel: n.shared, Text: fmt.Sprint("@parley @second ", i)}))
		}
		n.settle()
		for _, said := range racing {
			equal(t, "answers when both hear at once", len(n.answerers(said.TS)), 1)
		}
	})
}

// adminsWhy is what a workspace's admin learns. An organisation's app has other admins.
func adminsWhy(app *fakeslack.Server) string {
	if app.App.OrgWide {
		return "admin"
	}
	return "Left to another app"
}

func TestAFollowUpGoesToTheBotThatWasAskedLast(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, n *neighbours, first, second *fakeslack.Server) {
		thread := n.hear(n.write("", mentionOf(first)+" one"), first, second).TS
		n.hear(n.write(thread, mentionOf(second)+" two"), first, second)
		n.hear(n.write(thread, "three"), first, second)
		n.hear(n.write(thread, mentionOf(first)+" four"), first, second)
		n.hear(n.write(thread, "five"), second, first)
		has(t, n.lastPrompt(), "three")
		a, b := first.App.BotID, second.App.BotID
		lines(t, "who answered", n.answerers(thread), a, b, b, a, a)
		equal(t, "model calls", n.model.Count(), 5)
	})
}

func TestAFollowUpIsAnsweredOnceWhenTheNextQuestionOvertakesIt(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, n *neighbours, first, second *fakeslack.Server) {
		thread := n.hear(n.write("", mentionOf(second)+" one"), first, second).TS
		n.hear(n.write(thread, mentionOf(first)+" two"), first, second)
		late, next := n.write(thread, "three"), n.write(thread, mentionOf(second)+" four")
		n.hear(late, second)
		n.hear(next, second, first)
		n.hear(late, first, second)
		a, b := first.App.BotID, second.App.BotID
		lines(t, "who answered", n.answerers(thread), b, a, b, a)
	})
}

func TestAnEditThatOvertakesItsMessageDoesNotBringASecondAnswer(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, n *neighbours, first, second *fakeslack.Server) {
		asked := n.hear(n.write("", mentionOf(first)+" one"), first)
		n.home.Edit(n.shared, asked.TS, mentionOf(second)+" one")
		n.settle()
		n.hear(asked, second)
		lines(t, "who answered", n.answerers(asked.TS), first.App.BotID)
	})
}

func TestEditsDeletionsAndButtonsReachTheBotThatAnswered(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, n *neighbours, first, second *fakeslack.Server) {
		thread := n.hear(n.write("", mentionOf(first)+" opening"), first, second).TS
		edited := n.hear(n.write(thread, mentionOf(second)+" tuesday"), first, second)
		deleted := n.hear(n.write(thread, "hunter22"), first, second)
		n.home.Edit(n.shared, edited.TS, mentionOf(second)+" thursday")
		n.home.Delete(n.shared, deleted.TS)
		n.settle()
		n.hear(n.write(thread, "next"), first, second)
		has(t, n.lastPrompt(), "thursday")
		lacks(t, n.lastPrompt(), "tuesday", "hunter22")

		answers := second.BotMessages(n.shared, thread)
		before := n.model.Count()
		second.Press(n.both, n.shared, answers[len(answers)-1].TS, "Retry")
		n.model.WaitRequest(before + 1)
		n.settle()
		equal(t, "model calls", n.model.Count(), before+1)
		equal(t, "the other bot's answers", len(first.BotMessages(n.shared, thread)), 1)
	})
}

func TestInASharedChannelEachBotHasOnlyItsOwnLibraryAndAdmins(t *testing.T) {
	t.Parallel()
	n := newNeighbours(t, onSQLite, siblingApp(), "PARLEY_ACCESS_ADMINS="+fakeslack.Member)
	for app, text := range map[*fakeslack.Server]string{n.home: "Home rules.", n.away: "Away rules."} {
		n.tell(app, app.App.Admin, "!context set house "+text)
		n.command(app, fakeslack.Slash{User: app.App.Admin, Text: "context default house"})
	}
	// Neither the home workspace's own admin nor the one in the settings is an admin away.
	for _, user := range []string{fakeslack.Admin, fakeslack.Member} {
		has(t, strings.ToLower(n.command(n.away, fakeslack.Slash{User: user, Text: "context default none"})), "only an admin")
	}
	thread := n.hear(n.write("", "@parley one"), n.home, n.away).TS
	has(t, n.lastPrompt(), "Home rules.")
	lacks(t, n.lastPrompt(), "Away rules.")
	n.hear(n.write(thread, "@second two"), n.home, n.away)
	has(t, n.lastPrompt(), "Away rules.")
	lacks(t, n.lastPrompt(), "Home rules.")
}

func TestAnEditThatAddsBothMentionsGetsOneNotice(t *testing.T) {
	t.Parallel()
	n := newNeighbours(t, onSQLite, siblingApp())
	said := n.hear(n.write("", "one"), n.home, n.away)
	n.home.Edit(n.shared, said.TS, "@parley @second one")
	n.settle()
	equal(t, "notices", len(n.home.Ephemerals())+len(n.away.Ephemerals()), 1)
}

func TestAFollowUpWaitsForTheBotThatHasYetToHearItsQuestion(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, n *neighbours, first, second *fakeslack.Server) {
		thread := n.hear(n.write("", mentionOf(second)+" one"), first, second).TS
		n.hear(n.write(thread, mentionOf(first)+" two"), first, second)
		asked, followUp := n.write(thread, mentionOf(second)+" three"), n.write(thread, "four")
		for _, app := range []*fakeslack.Server{first, second} {
			n.hear(asked, app)
			n.hear(followUp, app)
		}
		a, b := first.App.BotID, second.App.BotID
		lines(t, "who answered", n.answerers(thread), b, a, b, b)
	})
}

func TestBothAppsCatchUpOnASharedThreadAndAnswerOnce(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, n *neighbours, first, second *fakeslack.Server) {
		thread := n.hear(n.write("", mentionOf(first)+" one"), first, second).TS
		n.hear(n.write(thread, mentionOf(second)+" two"), first, second)
		n.in.stop()
		n.write(thread, "three")

		since := time.Now().Add(-2 * time.Minute)
		listened := fmt.Sprintf(`{"first":%q,"until":%[1]q}`, since.Format(time.RFC3339))
		for _, app := range []fakeslack.App{first.App, second.App} {
			workspace := app.TeamID
			if app.OrgWide {
				workspace = app.OrgID
			}
			downtime := store.Change{Name: "slack:" + workspace + "/" + app.BotUserID, Version: store.AnyVersion, Value: []byte(listened)}
			equal(t, "the store's error", n.backend.Records().Write(t.Context(), store.TransientPrefix+"listening", downtime), nil)
		}
		in := n.start()
		n.until("both to catch up", func() bool { return strings.Count(in.log.String(), `"caught up"`) == 2 })
		n.settle()
		lines(t, "who answered", n.answerers(thread), first.App.BotID, second.App.BotID, second.App.BotID)
	})
}

func TestInASharedChannelAnApprovalRunsOneCall(t *testing.T) {
	t.Parallel()
	server := fakemcp.New(t, fakemcp.Options{})
	n := newNeighbours(t, onSQLite, siblingApp(), append(server.Environ("TICKETS"), "PARLEY_MCP_TICKETS_TEAMS=global")...)
	thread := ""
	for _, app := range []*fakeslack.Server{n.home, n.away} {
		for _, order := range []string{"set desk Be brief.", "tools desk tickets", "default desk team"} {
			n.tell(app, app.App.Admin, "!context "+order)
		}
		n.model.Next(func(call *fakemodel.Call) {
			for _, tool := range call.Request.Tools {
				if strings.HasSuffix(tool.Name, fakemcp.Write) {
					call.Tools(fakemodel.OpenAI, fakemodel.ToolCall{Name: tool.Name, Arguments: `{"key":"a","value":"b"}`})
				}
			}
		})
		thread = cmp.Or(thread, n.hear(n.write(thread, mentionOf(app)+" write it"), n.home, n.away).TS)
	}
	// A request of each app waits. The word settles the later, and a button its own.
	n.hear(n.write(thread, "approve"), n.home, n.away)
	equal(t, "the effects of the word", server.Effects(fakemcp.Write), 1)
	requests := n.home.BotMessages(n.shared, thread)
	n.home.Press(n.both, n.shared, requests[len(requests)-1].TS, "Approve")
	n.until("the button's call", func() bool { return server.Effects(fakemcp.Write) > 1 })
	n.settle()
	equal(t, "the effects of both", server.Effects(fakemcp.Write), 2)
}
