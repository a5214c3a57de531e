package slack

import (
	"cmp"
	"encoding/json"
	"strings"
	"sync/atomic"
	"time"

	"github.com/parley/parley/internal/test/fakes"
)

// Post is something that a person or another bot says.
type Post struct {
	// User defaults to SlackMember. Channel defaults to SlackGeneral.
	User, Channel, Thread string
	// Text is as typed. Like Slack, the fake escapes &, < and >, and links
	// URLs, names such as notes.md, @parley and other known @users, @groups,
	// #channels, @here and @channel.
	Text string
	// BotID makes it another bot's post, which has a user only if one is given.
	BotID string
	// Subtype is, for example, "thread_broadcast" or "bot_message".
	Subtype string
	// TS makes it a message from the past. Compose those first, oldest first.
	TS string
	// Files make it a file_share.
	Files []File
	// BotName, and Blocks and Attachments as JSON, are for another bot's post.
	BotName, Blocks, Attachments string
}

// Said is a stored message and the events that announce it.
type Said struct {
	Channel, TS string
	Message     *Event
	// Mention is the app_mention twin: nil in a DM or if the bot is not named.
	Mention *Event

	elsewhere map[*Server]Said
}

// Event is one event, which can be delivered any number of times.
type Event struct {
	ID string
	// Body is the event_callback, as sent over HTTP.
	Body     json.RawMessage
	acked    atomic.Bool
	attempts atomic.Int64
}

// Acked reports whether any delivery was acknowledged in time.
func (e *Event) Acked() bool { return e.acked.Load() }

// Attempts counts the deliveries that have ended, acknowledged or not.
func (e *Event) Attempts() int { return int(e.attempts.Load()) }

// Say stores a message and dispatches its events to each app in the channel, without waiting for them.
func (s *Server) Say(post Post) Said {
	said := s.Compose(post)
	s.DispatchSaid(said)
	for other, heard := range said.elsewhere {
		other.DispatchSaid(heard)
	}
	return said
}

// DispatchSaid dispatches this app's events of a message.
func (s *Server) DispatchSaid(said Said) {
	s.Dispatch(said.Message)
	if said.Mention != nil {
		s.Dispatch(said.Mention)
	}
}

// Compose stores a message and leaves its events for Deliver or Dispatch.
// It panics if the user, channel or thread does not exist.
func (s *Server) Compose(post Post) (said Said) {
	if post.BotID == "" {
		post.User = cmp.Or(post.User, s.App.Member)
	}
	s.Change(func() {
		c := s.mustFind(cmp.Or(post.Channel, General), post.Thread)
		if _, known := s.users[post.User]; !known && post.BotID == "" {
			panic("the fake Slack has no user " + post.User)
		}
		m := s.store(c, Message{
			TS: post.TS, Thread: post.Thread, User: post.User, BotID: post.BotID,
			Text: s.encodeTyped(post.Text), subtype: post.Subtype,
			botName: post.BotName, blocks: post.Blocks, attachments: post.Attachments,
		})
		for _, file := range post.Files {
			m.Files, m.subtype = append(m.Files, *s.addFile(file)), cmp.Or(m.subtype, "file_share")
		}
		said = s.announcing(c, m)
		said.elsewhere = map[*Server]Said{}
		for _, other := range s.othersIn(c) {
			said.elsewhere[other] = other.announcing(c, m)
		}
	})
	return said
}

// announcing makes this app's events of a new message.
func (s *Server) announcing(c *slackConversation, m *Message) Said {
	said := Said{Channel: c.ID, TS: m.TS, Message: s.event(c, s.wire(m))}
	if c.DMUser == "" && strings.Contains(m.Text, "<@"+s.App.BotUserID+">") {
		twin := s.wire(m)
		twin.Type = "app_mention"
		said.Mention = s.event(c, twin)
	}
	return said
}

func (s *Server) mustFind(channel, ts string) *slackConversation {
	c := s.channels[channel]
	if c == nil {
		panic("the fake Slack has no channel " + channel)
	}
	if ts != "" && c.byTS[ts] == nil {
		panic("the fake Slack has no message " + ts + " in " + channel)
	}
	return c
}

// echo tells each app in a channel of this one's deed. With nobody listening it is dropped, so
// that a test of the Web API alone piles up nothing.
func (s *Server) echo(c *slackConversation, inner *slackWireMessage) {
	for _, app := range append(s.othersIn(c), s) {
		if len(app.targets) > 0 {
			app.dispatch(app.event(c, inner))
		}
	}
}

// event wraps a message. The outer team is the speaker's, which in a shared
// channel may be foreign; only the authorization names the installation.
func (s *Server) event(c *slackConversation, inner *slackWireMessage) *Event {
	inner.Channel, inner.EventTS = c.ID, inner.TS
	if inner.Type == "message" {
		inner.ChannelType = c.kind()
	}
	return s.callback(inner, c.Shared)
}

func (s *Server) callback(inner *slackWireMessage, shared bool) *Event {
	type authorization struct {
		Org     string  `json:"enterprise_id,omitempty"`
		Team    *string `json:"team_id"`
		User    string  `json:"user_id"`
		Bot     bool    `json:"is_bot"`
		OrgWide bool    `json:"is_enterprise_install"`
	}
	installed := authorization{Org: s.App.OrgID, User: s.App.BotUserID, Bot: true, OrgWide: s.App.OrgWide}
	if !s.App.OrgWide {
		installed.Team = &s.App.TeamID
	}
	id := s.newID("Ev")
	return &Event{ID: id, Body: fakes.MustJSON(struct {
		Type           string            `json:"type"`
		Team           string            `json:"team_id"`
		App            string            `json:"api_app_id"`
		ID             string            `json:"event_id"`
		Time           int64             `json:"event_time"`
		Shared         bool              `json:"is_ext_shared_channel"`
		Authorizations []authorization   `json:"authorizations"`
		Event          *slackWireMessage `json:"event"`
	}{
		"event_callback", cmp.Or(inner.Team, s.App.TeamID), s.App.AppID, id, time.Now().Unix(), shared,
		[]authorization{installed}, inner,
	})}
}
