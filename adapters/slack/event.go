package slack

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
)

// slackAccounts are Slack's own. They write as ordinary users do, with no bot ID.
var slackAccounts = []string{"USLACK", "USLACKBOT", "USLACKSECURITY"}

// message is the part of a message that the bot uses, in events and histories.
// slack-go's type fails whole over one block that it cannot decode.
type message struct {
	Subtype  string           `json:"subtype"`
	User     string           `json:"user"`
	BotID    string           `json:"bot_id"`
	Text     string           `json:"text"`
	TS       string           `json:"ts"`
	ThreadTS string           `json:"thread_ts"`
	Edited   *slackapi.Edited `json:"edited"`
	Files    []file           `json:"files"`

	Attachments json.RawMessage `json:"attachments"`
	Blocks      json.RawMessage `json:"blocks"`

	// These name a bot.
	Username   string `json:"username"`
	BotProfile struct {
		Name string `json:"name"`
	} `json:"bot_profile"`
}

// event has the fields of every event that the bot subscribes to.
type event struct {
	message
	Type        string   `json:"type"`
	Channel     string   `json:"channel"`
	ChannelType string   `json:"channel_type"`
	Tab         string   `json:"tab"`
	EventTS     string   `json:"event_ts"`
	Changed     *message `json:"message"`
	Previous    *message `json:"previous_message"`
	DeletedTS   string   `json:"deleted_ts"`
	FileID      string   `json:"file_id"`
}

// posted is false for all but a new message from a person. A mention arrives as
// two events; both give the same result.
func (e *event) posted(self identity) (adapters.Message, bool) {
	if e.Edited != nil || !e.byPerson(self) {
		return adapters.Message{}, false
	}
	return e.read(self, e.place(self))
}

func (e *event) place(self identity) adapters.Place {
	place := self.place(e.Channel)
	place.Direct = place.Direct || e.ChannelType == "im"
	return place
}

func (m *message) byPerson(self identity) bool {
	byBot := m.BotID != "" || m.BotProfile.Name != "" || m.User == self.user || slices.Contains(slackAccounts, m.User)
	return m.isSpeech() && m.User != "" && !byBot
}

// isSpeech is false for notices, such as that someone joined.
func (m *message) isSpeech() bool {
	switch m.Subtype {
	case "", "file_share", "thread_broadcast", "me_message":
		return true
	}
	return false
}

// isNotice is true for Slack's own notes about a channel or about another message. A
// subtype that is neither speech nor a notice is read as a bot's message.
func (m *message) isNotice() bool {
	switch about, _, _ := strings.Cut(m.Subtype, "_"); about {
	case "channel", "group", "message", "pinned", "unpinned", "reminder", "joiner", "assistant", "app", "tombstone":
		return true
	case "bot":
		return m.Subtype != "bot_message"
	}
	return false
}

func (m *message) read(self identity, channel adapters.Place) (adapters.Message, bool) {
	sent, ok := parseTimestamp(m.TS)
	if !ok || channel.Channel == "" {
		return adapters.Message{}, false
	}
	text, addressed := typedText(m.Text, self.user)
	read := adapters.Message{
		ID:        m.TS,
		Place:     m.within(channel),
		Author:    adapters.Person{ID: cmp.Or(m.User, m.BotID)},
		Sent:      sent,
		Addressed: addressed,
		ToOthers:  mentionsOthers(m.Text, self.user),
	}
	read.InThread = self.agent && read.Place.Direct && read.Place.Thread == ""
	if m.Edited != nil {
		read.Edited, _ = parseTimestamp(m.Edited.Timestamp)
	}
	if m.byPerson(self) {
		m.fill(&read, text, false)
	} else {
		m.fillAsBot(&read, false)
	}
	return read, true
}

// within gives a thread's first message the top level, where it was written.
func (m *message) within(place adapters.Place) adapters.Place {
	place.Thread = m.ThreadTS
	if m.ThreadTS == m.TS {
		place.Thread = ""
	}
	return place
}

// place takes the workspace from the token, since a payload from a shared channel
// can name the other side's. Only the ID tells that a channel is direct in every
// kind of payload.
func (id identity) place(channel string) adapters.Place {
	return adapters.Place{Workspace: id.workspace, Channel: channel, Direct: strings.HasPrefix(channel, "D")}
}
