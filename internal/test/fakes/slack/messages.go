package slack

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/parley/parley/internal/test/fakes"
)

// Message is a message as it stands.
type Message struct {
	Channel, TS string
	// Thread is the parent's TS; it is empty at the top level.
	Thread      string
	User, BotID string
	// Text is what is shown, in Slack's encoding: markdown_text, else the text
	// of the blocks, else text.
	Text string
	// Markdown says that Text is Markdown rather than mrkdwn.
	Markdown  bool
	Metadata  Metadata
	Edits     int
	Reactions []string
	Files     []File
	Buttons   []Button
	// Streamed says that it began as a stream, and Streaming that it still is one.
	Streamed, Streaming bool
	// RecipientTeam is what the start of its stream gave as the reader's team.
	RecipientTeam string

	subtype, unfurled, editedAt  string
	botName, blocks, attachments string
}

// Metadata is what an app attached to a message.
type Metadata struct {
	EventType    string          `json:"event_type"`
	EventPayload json.RawMessage `json:"event_payload"`
}

// Ephemeral is a message that only User saw.
type Ephemeral struct{ Channel, Thread, User, Text string }

// Messages returns a channel's top-level messages, oldest first.
func (s *Server) Messages(channel string) []Message { return s.Thread(channel, "") }

// Thread returns the replies under a message, oldest first, without the
// parent. An empty thread means the channel's top level.
func (s *Server) Thread(channel, thread string) []Message {
	s.Mu.Lock()
	defer s.Mu.Unlock()
	c := s.channels[channel]
	if c == nil {
		return nil
	}
	listed := c.top
	if thread != "" {
		listed = c.replies[thread]
	}
	messages := make([]Message, len(listed))
	for i, m := range listed {
		messages[i] = *m
		messages[i].Reactions = slices.Clone(m.Reactions)
	}
	return messages
}

// BotMessages is Thread, narrowed to what the bot under test posted.
func (s *Server) BotMessages(channel, thread string) []Message {
	return slices.DeleteFunc(s.Thread(channel, thread), func(m Message) bool { return m.BotID != s.App.BotID })
}

// Reactions returns the names of the bot's reactions to a message.
func (s *Server) Reactions(channel, ts string) []string {
	s.Mu.Lock()
	defer s.Mu.Unlock()
	if c := s.channels[channel]; c != nil && c.byTS[ts] != nil {
		return slices.Clone(c.byTS[ts].Reactions)
	}
	return nil
}

// Ephemerals returns all private messages, replies to commands included.
func (s *Server) Ephemerals() []Ephemeral {
	s.Mu.Lock()
	defer s.Mu.Unlock()
	return slices.Clone(s.ephemerals)
}

// LiveMentions returns everything the bot sent that could notify someone, such
// as "<!channel>", "<@U1>" or "link_names", even if later edited away.
func (s *Server) LiveMentions() []string {
	s.Mu.Lock()
	defer s.Mu.Unlock()
	return slices.Clone(s.mentions)
}

// nextTS returns a timestamp of fixed width that sorts after all earlier ones.
func (s *Server) nextTS() string {
	s.lastMicros = max(s.lastMicros+1, time.Now().UnixMicro())
	return fmt.Sprintf("%d.%06d", s.lastMicros/1e6, s.lastMicros%1e6)
}

// store files a new message, or returns nil if its thread does not exist.
// Threads do not nest: a reply to a reply joins the parent's thread.
func (s *Server) store(c *slackConversation, m Message) *Message {
	if parent := c.byTS[m.Thread]; parent == nil && m.Thread != "" {
		return nil
	} else if parent != nil && parent.Thread != "" {
		m.Thread = parent.Thread
	}
	m.Channel = c.ID
	if m.TS == "" {
		m.TS = s.nextTS()
	}
	c.byTS[m.TS] = &m
	if m.Thread == "" {
		c.top = append(c.top, &m)
	} else {
		c.replies[m.Thread] = append(c.replies[m.Thread], &m)
	}
	return &m
}

func (c *slackConversation) remove(m *Message) {
	delete(c.byTS, m.TS)
	same := func(other *Message) bool { return other == m }
	if m.Thread == "" {
		c.top = slices.DeleteFunc(c.top, same)
	} else {
		c.replies[m.Thread] = slices.DeleteFunc(c.replies[m.Thread], same)
	}
}

// slackWireMessage is a message as both the Web API and events carry it.
type slackWireMessage struct {
	Type        string          `json:"type"`
	Subtype     string          `json:"subtype,omitempty"`
	TS          string          `json:"ts,omitempty"`
	Thread      string          `json:"thread_ts,omitempty"`
	ReplyCount  int             `json:"reply_count,omitempty"`
	ReplyUsers  []string        `json:"reply_users,omitempty"`
	LatestReply string          `json:"latest_reply,omitempty"`
	User        string          `json:"user,omitempty"`
	Team        string          `json:"team,omitempty"`
	UserTeam    string          `json:"user_team,omitempty"`
	BotID       string          `json:"bot_id,omitempty"`
	AppID       string          `json:"app_id,omitempty"`
	Text        string          `json:"text,omitempty"`
	Metadata    Metadata        `json:"metadata,omitzero"`
	Edited      slackWireEdit   `json:"edited,omitzero"`
	Username    string          `json:"username,omitempty"`
	Blocks      json.RawMessage `json:"blocks,omitempty"`
	Attachments json.RawMessage `json:"attachments,omitempty"`
	Files       []slackWireFile `json:"files,omitempty"`
	Stream      string          `json:"streaming_state,omitempty"`

	Tab         string            `json:"tab,omitempty"`
	Channel     string            `json:"channel,omitempty"`
	ChannelType string            `json:"channel_type,omitempty"`
	EventTS     string            `json:"event_ts,omitempty"`
	Hidden      bool              `json:"hidden,omitempty"`
	DeletedTS   string            `json:"deleted_ts,omitempty"`
	FileID      string            `json:"file_id,omitempty"`
	Message     *slackWireMessage `json:"message,omitempty"`
	Previous    *slackWireMessage `json:"previous_message,omitempty"`
}

type slackWireEdit struct {
	User string `json:"user"`
	TS   string `json:"ts"`
}

type slackWireUnfurl struct {
	ID      int    `json:"id"`
	FromURL string `json:"from_url"`
}

func (s *Server) wire(m *Message) *slackWireMessage {
	c := s.channels[m.Channel]
	w := &slackWireMessage{
		Type: "message", Subtype: m.subtype, TS: m.TS, Thread: m.Thread, ReplyCount: len(c.replies[m.TS]),
		User: m.User, Team: s.users[m.User].Team, BotID: m.BotID, Text: m.Text, Metadata: m.Metadata,
		Username: m.botName, Blocks: json.RawMessage(m.blocks), Attachments: json.RawMessage(m.attachments),
	}
	for _, file := range m.Files {
		w.Files = append(w.Files, s.wireFile(file))
	}
	if w.ReplyCount > 0 {
		w.Thread = m.TS
		w.LatestReply = c.replies[m.TS][w.ReplyCount-1].TS
		w.ReplyUsers = slackRepliers(c.replies[m.TS])
	}
	if m.Streaming {
		w.Stream = "in_progress"
	} else if m.Streamed {
		w.Stream = "completed"
	}
	if c.Shared {
		w.UserTeam = w.Team
	}
	if m.BotID == s.App.BotID {
		w.AppID = s.App.AppID
	}
	if m.editedAt != "" {
		w.Edited = slackWireEdit{User: m.User, TS: m.editedAt}
	}
	if m.unfurled != "" {
		w.Attachments = fakes.MustJSON([]slackWireUnfurl{{ID: 1, FromURL: m.unfurled}})
	}
	return w
}

// slackRepliers names some of those who replied, as Slack lists at most five.
func slackRepliers(replies []*Message) (users []string) {
	for _, reply := range replies[:min(len(replies), 5)] {
		if !slices.Contains(users, reply.User) {
			users = append(users, reply.User)
		}
	}
	return users
}

// LatestText is the text of a thread's last reply, or "". Unlike Thread, it takes
// no longer in a long thread.
func (s *Server) LatestText(channel, thread string) (text string) {
	s.Locked(func() {
		if c := s.channels[channel]; c != nil && len(c.replies[thread]) > 0 {
			text = c.replies[thread][len(c.replies[thread])-1].Text
		}
	})
	return text
}
