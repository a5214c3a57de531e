package e2e

import (
	"cmp"
	"html"
	"slices"
	"testing"

	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

// neighbours is one deployment with two Slack apps, @parley at home and @second away, and a
// Slack Connect channel that both are in.
type neighbours struct {
	*world
	home, away *fakeslack.Server
	targets    map[*fakeslack.Server]fakeslack.Target
	in         *instance
	shared     string
	// both is a person of an Enterprise Grid, with one ID at home and in siblingApp's workspace.
	both string
}

// siblingApp is in the other workspace that the fake gives every person of a Grid.
func siblingApp() fakeslack.App {
	app := fakeslack.Away()
	app.TeamID = "T0SIBLING"
	return app
}

func orgWideApp() fakeslack.App {
	app := fakeslack.Away()
	app.OrgID, app.OrgWide = "E0AWAY", true
	return app
}

func newNeighbours(t *testing.T, kind storeKind, app fakeslack.App, settings ...string) *neighbours {
	home := newSlackChat(t, false)
	n := &neighbours{world: newWorld(t, home, kind), home: home.Server, away: home.Neighbour(app)}
	n.away.SetTiming(fakeslack.Timing{Ack: patience})
	n.shared = n.home.ShareChannel(n.away, fakeslack.Channel{Name: "joint", Shared: true})
	n.both = n.home.AddUser(fakeslack.User{Name: "ann", Grid: true})
	n.base = append(n.environ(settings), "PARLEY_ACCESS_SHARED_CHANNELS=true", "PARLEY_SLACK_WORKSPACES_AWAY_API_URL="+n.away.APIURL(),
		"PARLEY_SLACK_WORKSPACES_AWAY_BOT_TOKEN="+app.BotToken, "PARLEY_SLACK_WORKSPACES_AWAY_APP_TOKEN="+app.AppToken)
	n.in = n.start()
	n.targets = map[*fakeslack.Server]fakeslack.Target{n.home: home.targets[n.in], n.away: n.away.WaitSockets(2)[0]}
	return n
}

// inEitherOrder runs a test with each app as the first to hear, on both stores and with both kinds of installation.
func inEitherOrder(t *testing.T, test func(t *testing.T, n *neighbours, first, second *fakeslack.Server)) {
	t.Parallel()
	t.Run("home first", func(t *testing.T) {
		t.Parallel()
		n := newNeighbours(t, onSQLite, siblingApp())
		test(t, n, n.home, n.away)
	})
	t.Run("an organisation's app first", func(t *testing.T) {
		t.Parallel()
		n := newNeighbours(t, onRedis, orgWideApp())
		test(t, n, n.away, n.home)
	})
}

func (n *neighbours) write(thread, text string) fakeslack.Said {
	return n.home.Compose(fakeslack.Post{User: n.both, Channel: n.shared, Thread: thread, Text: text})
}

// hear hands a message in the shared channel to each app in turn, and waits for what comes of it.
func (n *neighbours) hear(said fakeslack.Said, apps ...*fakeslack.Server) fakeslack.Said {
	n.t.Helper()
	for _, app := range apps {
		heard := said
		if app == n.away {
			heard = app.Heard(said)
		}
		for _, event := range []*fakeslack.Event{heard.Message, heard.Mention} {
			if event != nil && !app.Deliver(event, n.targets[app], 0) {
				n.t.Fatal("a message was not acknowledged")
			}
		}
	}
	n.settle()
	return said
}

// settle also waits for each app to hear what the other has posted.
func (n *neighbours) settle() {
	n.t.Helper()
	for range 2 {
		n.home.WaitDelivered()
		n.away.WaitDelivered()
		n.until("the queue to empty", func() bool {
			stats, err := n.queue.Stats(n.t.Context())
			return err == nil && stats.Entries == 0
		})
	}
}

// answerers lists the bots that have posted in a thread of the shared channel, once for each post.
func (n *neighbours) answerers(thread string) (bots []string) {
	for _, m := range n.home.Thread(n.shared, thread) {
		if m.BotID != "" {
			bots = append(bots, m.BotID)
		}
	}
	return bots
}

// tell writes to an app's bot directly, and returns its last message there.
func (n *neighbours) tell(app *fakeslack.Server, user, text string) string {
	n.t.Helper()
	direct := app.DM(user)
	app.Say(fakeslack.Post{User: user, Channel: direct, Text: text})
	n.settle()
	replies := app.BotMessages(direct, "")
	return html.UnescapeString(replies[len(replies)-1].Text)
}

// command runs a slash command, by default in the shared channel.
func (n *neighbours) command(app *fakeslack.Server, slash fakeslack.Slash) string {
	n.t.Helper()
	slash.Channel = cmp.Or(slash.Channel, n.shared)
	command, err := app.Slash(slash)
	if err != nil {
		n.t.Fatal(err)
	}
	return html.UnescapeString(command.WaitReplies(1)[0].Text)
}

// lastPrompt is the whole of the model's latest request.
func (n *neighbours) lastPrompt() (prompt string) {
	request := n.model.WaitRequest(n.model.Count())
	for _, text := range slices.Concat([]string{request.System()}, request.Transcript()) {
		prompt += text + "\n"
	}
	return prompt
}

func mentionOf(app *fakeslack.Server) string { return "@" + app.App.BotName }
