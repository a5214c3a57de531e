package e2e

import (
	"cmp"
	"html"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/session/locate"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

const slackPost = "chat.postMessage"

// slackChat is the fake Slack as a chat.
type slackChat struct {
	*fakeslack.Server
	t         *testing.T
	prefix    string     // of the variables that hold its credentials
	neighbour *slackChat // another workspace, if the bot has two
	sockets   bool
	users     map[person]string
	targets   map[*instance]fakeslack.Target
	claimed   []*fakeslack.Socket
	said      map[string]fakeslack.Said
}

func openSlackSockets(t *testing.T) stage { return newSlackChat(t, true) }
func openSlackHTTP(t *testing.T) stage    { return newSlackChat(t, false) }

func newSlackChat(t *testing.T, sockets bool) *slackChat {
	return slackChatOn(t, fakeslack.New(t), "SLACK_", sockets)
}

// addNeighbour returns a second workspace, whose app is slack.workspaces.away.
func (s *slackChat) addNeighbour(sockets bool) *slackChat {
	s.neighbour = slackChatOn(s.t, s.Neighbour(fakeslack.Away()), "PARLEY_SLACK_WORKSPACES_AWAY_", sockets)
	s.neighbour.neighbour = s
	return s.neighbour
}

func slackChatOn(t *testing.T, server *fakeslack.Server, prefix string, sockets bool) *slackChat {
	s := &slackChat{
		Server: server, t: t, prefix: prefix, sockets: sockets,
		users: map[person]string{}, targets: map[*instance]fakeslack.Target{}, said: map[string]fakeslack.Said{},
	}
	s.SetTiming(fakeslack.Timing{Ack: 20 * time.Second}) // room for a loaded machine
	for _, who := range []person{asker, colleague, otherBot} {
		s.users[who] = s.AddUser(fakeslack.User{Name: string(who), Bot: who == otherBot})
	}
	return s
}

func (s *slackChat) settings() []string {
	transport := "SIGNING_SECRET=" + s.App.SigningSecret
	if s.sockets {
		transport = "APP_TOKEN=" + s.App.AppToken
	}
	return []string{s.prefix + "API_URL=" + s.APIURL(), s.prefix + "BOT_TOKEN=" + s.App.BotToken, s.prefix + transport}
}

func (s *slackChat) secrets() []string {
	return []string{s.App.BotToken, s.App.AppToken, s.App.SigningSecret}
}

func (s *slackChat) attach(in *instance) func() {
	if !s.sockets {
		endpoint := s.AddEndpoint(in.url + "/slack/events")
		s.targets[in] = endpoint
		return func() {
			delete(s.targets, in)
			endpoint.Remove()
		}
	}
	var own []*fakeslack.Socket
	s.Wait("the instance's two sockets", func() bool {
		own = slices.DeleteFunc(slices.Clone(s.Sockets()), func(k *fakeslack.Socket) bool { return slices.Contains(s.claimed, k) })
		return len(own) >= 2
	})
	s.claimed = append(s.claimed, own...)
	s.targets[in] = own[0]
	return func() {
		delete(s.targets, in)
		s.Wait("the instance's sockets to close", func() bool { return own[0].Closed() && own[1].Closed() })
	}
}

func (s *slackChat) newChannel() place {
	return place{channel: s.AddChannel(fakeslack.Channel{Name: "team"})}
}

func (s *slackChat) dm(who person) place { return place{channel: s.DM(s.users[who])} }

func (s *slackChat) say(p post) message {
	s.t.Helper()
	m := s.compose(p)
	for _, event := range s.events(m) {
		if p.via == nil || !s.Deliver(event, s.targets[p.via], 0) {
			s.Dispatch(event)
		}
	}
	if s.neighbour != nil {
		s.neighbour.overhear(s.said[m.key])
	}
	return m
}

// overhear sends this app its events of a neighbour's message, if it is in that channel too.
func (s *slackChat) overhear(elsewhere fakeslack.Said) {
	said := s.Heard(elsewhere)
	if said.Message == nil {
		return
	}
	key := s.keyOf(said)
	s.said[key] = said
	for _, event := range s.events(message{key: key}) {
		s.Dispatch(event)
	}
}

func (s *slackChat) keyOf(said fakeslack.Said) string {
	return locate.MessageID("slack", adapters.Place{Workspace: s.App.TeamID, Channel: said.Channel}, said.TS)
}

// compose stores a message without sending its events.
func (s *slackChat) compose(p post) message {
	typed := fakeslack.Post{User: s.users[cmp.Or(p.by, asker)], Channel: p.at.channel, Thread: p.at.thread, Text: p.text}
	if p.mention {
		typed.Text = "@" + s.App.BotName + " " + p.text
	}
	if p.by == otherBot {
		typed.BotID = "B0OTHER"
	}
	said := s.Compose(typed)
	key := s.keyOf(said)
	s.said[key] = said
	m := message{key: key, at: p.at, thread: p.at}
	if p.at.thread == "" && p.at.channel[0] != 'D' {
		m.thread.thread = said.TS
	}
	return m
}

// events returns a message's event and, for a mention, its twin.
func (s *slackChat) events(m message) []*fakeslack.Event {
	said := s.said[m.key]
	if said.Mention == nil {
		return []*fakeslack.Event{said.Message}
	}
	return []*fakeslack.Event{said.Message, said.Mention}
}

func (s *slackChat) redeliver(m message) {
	s.t.Helper()
	for _, target := range s.targets {
		for _, event := range s.events(m) {
			if !s.Deliver(event, target, 1) {
				s.t.Error("a redelivery was not acknowledged")
			}
		}
	}
}

func (s *slackChat) unfurl(at place, r reply) { s.Unfurl(at.channel, r.id, "https://example.com/") }

func (s *slackChat) flush() { s.WaitDelivered() }

func (s *slackChat) slash(by person, at place, line string) string {
	s.t.Helper()
	command, err := s.Slash(fakeslack.Slash{User: s.users[by], Channel: at.channel, Thread: at.thread, Text: line})
	if err != nil || !command.Acked {
		s.t.Fatalf("/parley %s was not acknowledged: %v", line, err)
	}
	seen := command.WaitReplies(1)[0]
	if seen.InChannel {
		s.t.Errorf("everyone saw the answer to /parley %s", line)
	}
	return html.UnescapeString(seen.Text)
}

func (s *slackChat) replies(at place) (replies []reply) {
	for _, m := range s.BotMessages(at.channel, at.thread) {
		replies = append(replies, reply{id: m.TS, text: html.UnescapeString(m.Text)})
	}
	return replies
}

func (s *slackChat) whispers(to person, at place) (whispers []string) {
	if at.channel[0] == 'D' {
		return texts(s.replies(at))
	}
	for _, e := range s.Ephemerals() {
		if e.User == s.users[to] && e.Channel == at.channel && e.Thread == at.thread {
			whispers = append(whispers, html.UnescapeString(e.Text))
		}
	}
	return whispers
}

func (s *slackChat) taken(m message) bool {
	return len(s.Reactions(m.at.channel, s.said[m.key].TS)) > 0
}

func (s *slackChat) pings() []string { return s.LiveMentions() }

func (s *slackChat) failPosts(n int)   { s.FailStatus(slackPost, n, http.StatusServiceUnavailable) }
func (s *slackChat) refusePost()       { s.Fail(slackPost, 1, "restricted_action") }
func (s *slackChat) losePostResponse() { s.LoseResponse(slackPost, 1) }

func (s *slackChat) holdPostResponse() func() { return s.HoldAfter(slackPost).WaitReached }
