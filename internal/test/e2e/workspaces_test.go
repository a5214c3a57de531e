package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/session/locate"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

const labsSetting = "PARLEY_SLACK_WORKSPACES_LABS_"

// twoApps is a world with a further Slack app, which the settings call labs.
type twoApps struct {
	*world
	home, labs *fakeslack.Server
	labsOnHTTP bool
}

func newTwoApps(t *testing.T, homeOnHTTP, labsOnHTTP bool) *twoApps {
	t.Parallel()
	home, app := newSlackChat(t, !homeOnHTTP), fakeslack.Away()
	w := &twoApps{world: newWorld(t, home, onSQLite), home: home.Server, labs: home.Neighbour(app), labsOnHTTP: labsOnHTTP}
	w.labs.SetTiming(fakeslack.Timing{Ack: patience})
	transport := "APP_TOKEN=" + app.AppToken
	if labsOnHTTP {
		transport = "SIGNING_SECRET=" + app.SigningSecret
	}
	w.base = append(w.base, labsSetting+"BOT_TOKEN="+app.BotToken, labsSetting+transport, labsSetting+"API_URL="+w.labs.APIURL())
	t.Cleanup(func() { lacks(t, w.logs(), app.BotToken, app.AppToken, app.SigningSecret, "wrong-secret") })
	return w
}

// startBoth returns once both apps work, which is later than /readyz passes.
func (w *twoApps) startBoth(settings ...string) *instance {
	in := w.start(settings...)
	w.waitReport(in, "slack: ok\nslack.workspaces.labs: ok")
	if w.labsOnHTTP {
		w.labs.AddEndpoint(in.url + "/slack/events")
	}
	return in
}

// waitReport waits for a passing /readyz that has the text.
func (w *twoApps) waitReport(in *instance, text string) {
	w.t.Helper()
	w.until("/readyz to say "+text, func() bool { return strings.Contains(in.waitReady(http.StatusOK), text) })
}

func postIn(app *fakeslack.Server, channel, text string) fakeslack.Post {
	return fakeslack.Post{User: app.App.Member, Channel: channel, Text: "@" + app.App.BotName + " " + text}
}

func messageIn(team string, said fakeslack.Said) message {
	return message{key: locate.MessageID("slack", adapters.Place{Workspace: team, Channel: said.Channel}, said.TS)}
}

// answersIn asks an app's bot in a new channel, wants one answer, and returns the question's link.
func (w *twoApps) answersIn(app *fakeslack.Server) (link string) {
	w.t.Helper()
	w.model.Next(fakemodel.Says("For " + app.App.TeamName))
	said := app.Say(postIn(app, app.AddChannel(fakeslack.Channel{Name: "asking"}), "hello"))
	w.finished(messageIn(app.App.TeamID, said))
	replies := app.BotMessages(said.Channel, said.TS)
	if len(replies) != 1 || replies[0].Text != "For "+app.App.TeamName {
		w.t.Fatalf("the replies in %s: %+v", app.App.TeamName, replies)
	}
	return app.Permalink(said.Channel, said.TS)
}

func TestTwoSlackAppsAnswerOverAnyMixOfTransports(t *testing.T) {
	t.Parallel()
	for _, onHTTP := range [][2]bool{{false, false}, {false, true}, {true, false}, {true, true}} {
		t.Run(fmt.Sprint("HTTP ", onHTTP), func(t *testing.T) {
			w := newTwoApps(t, onHTTP[0], onHTTP[1])
			w.startBoth()
			w.answersIn(w.labs)
			w.answersIn(w.home)
		})
	}
}

func TestTheSignatureAloneSaysWhichAppARequestIsFor(t *testing.T) {
	w := newTwoApps(t, true, true)
	in := w.startBoth()
	endpoint := w.labs.AddEndpoint(in.url + "/slack/events")
	said := w.home.Compose(postIn(w.home, w.channel.channel, "hello"))
	for secret, want := range map[string]int{"of-no-app": http.StatusUnauthorized, w.labs.App.SigningSecret: http.StatusOK} {
		response, err := endpoint.Post(t.Context(), fakeslack.RawRequest{Body: said.Message.Body, Secret: secret})
		equal(t, "the error", err, nil)
		equal(t, "the status", response.Status, want)
	}
	has(t, in.log.String(), "wrong signature", "set SLACK_SIGNING_SECRET", "or set slack.workspaces.labs.signing_secret")
	has(t, w.reports("why", w.home.Permalink(said.Channel, said.TS)), "Not addressed")
	equal(t, "the outcome at home", w.outcome(messageIn(fakeslack.TeamID, said)), "")
}

func TestAnAppWithABadTokenIsNamedAndLeavesItsWorkToOtherInstances(t *testing.T) {
	w := newTwoApps(t, true, false)
	bad := []string{labsSetting + "BOT_TOKEN=xoxb-wrong-secret"}
	in := w.start(slices.Concat(bad, withMetrics)...)
	w.waitReport(in, "slack: ok\nslack.workspaces.labs: the bot token was refused (invalid_auth): set slack.workspaces.labs.bot_token")
	in.isRouted()
	link := w.answersIn(w.home)

	in.measures(`parley_connected{to="slack"} 1`, `parley_connected{to="slack.workspaces.labs"} 0`, `parley_trouble{cause="refused",to="slack.workspaces.labs"} 1`)
	_, page := in.scrape(scrapeKey)
	lacks(t, page, `platform="slack.workspaces`)
	has(t, in.watchOverview()(), `<h2>slack.workspaces.labs</h2><p class="status bad">`)
	has(t, in.log.String(), `msg="platform stopped" platform=slack app=slack.workspaces.labs`)
	has(t, w.complains(bad, "doctor"), "ok    Slack's bot token\n", "FAIL  Slack's bot token (slack.workspaces.labs)", "1 check failed")
	explained, _ := w.operate(bad, "why", link)
	has(t, explained, "Delivered")

	w.startBoth()
	w.answersIn(w.labs)
}

func TestAFurtherAppAnswersWhileTheFirstIsRefusedOrAbsent(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string][]string{"refused": {"SLACK_BOT_TOKEN=xoxb-wrong-secret"}, "absent": {"SLACK_BOT_TOKEN=", "SLACK_SIGNING_SECRET="}} {
		t.Run(name, func(t *testing.T) {
			w := newTwoApps(t, true, true)
			w.labs.AddEndpoint(w.start(settings...).url + "/slack/events")
			explained, _ := w.operate(settings, "why", w.answersIn(w.labs))
			has(t, explained, "Delivered")
		})
	}
}

func TestARevokedTokenStopsOnlyItsOwnApp(t *testing.T) {
	w := newTwoApps(t, true, true)
	var homeRevoked, labsRevoked atomic.Bool
	const refusal = `{"ok":false,"error":"token_revoked"}`
	in := w.startBoth("SLACK_API_URL="+revocable(t, w.home.APIURL(), &homeRevoked, http.StatusOK, refusal),
		labsSetting+"API_URL="+revocable(t, w.labs.APIURL(), &labsRevoked, http.StatusOK, refusal))
	homeRevoked.Store(true)
	w.waitReport(in, "slack: the bot token was refused (token_revoked)")
	w.answersIn(w.labs)
	labsRevoked.Store(true)
	has(t, in.waitReady(http.StatusServiceUnavailable), "slack.workspaces.labs: the bot token was refused")
}

func TestOneAppsRateLimitDoesNotHoldUpAnother(t *testing.T) {
	w := newTwoApps(t, false, false)
	w.startBoth()
	w.home.Throttle(slackPost, 1, 10*time.Minute)
	w.model.Next(fakemodel.Says("Held."))
	held := w.mention(w.channel, "one")
	w.until("the refused post", func() bool { return w.home.Calls(slackPost) > 0 })
	w.answersIn(w.labs)
	equal(t, "the replies at home", len(w.replies(held.thread)), 0)
}

func TestEachAppReadsChatAndSignsPeopleInWithItsOwnToken(t *testing.T) {
	w := newTwoApps(t, false, false)
	in := w.startBoth(slices.Concat(withMetrics, []string{withConsoleURL, "PARLEY_DEFAULT_CONTEXT=assistant"})...)
	for _, app := range []*fakeslack.Server{w.home, w.labs} {
		channel := app.AddChannel(fakeslack.Channel{Name: "plans"})
		app.Compose(fakeslack.Post{User: app.App.Member, Channel: channel, Text: "the plan of " + app.App.TeamName})
		w.modelCalls("read_channel", `{}`)
		w.model.Next(fakemodel.Says("Done."))
		w.finished(messageIn(app.App.TeamID, app.Say(postIn(app, channel, "what is new?"))))
		has(t, string(w.model.WaitRequest(w.model.Count()).Body), "the plan of "+app.App.TeamName)

		command, err := app.Slash(fakeslack.Slash{User: app.App.Admin, Channel: channel, Text: "console"})
		equal(t, "the command's error", err, nil)
		browse := consoleOf(t, in)
		browse("enter", url.Values{"token": {tokenIn(t, command.WaitReplies(1)[0].Text)}})
		has(t, browse("channels", nil), "Sign out", app.App.TeamName, "#plans")
	}
}
