package slack

import (
	"strconv"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
)

// slackbot writes as an ordinary user, with no bot ID.
const slackbot = "USLACKBOT"

// event is the part of a message or app_mention event that the bot uses.
type event struct {
	Type        string    `json:"type"`
	Subtype     string    `json:"subtype"`
	Channel     string    `json:"channel"`
	ChannelType string    `json:"channel_type"`
	User        string    `json:"user"`
	BotID       string    `json:"bot_id"`
	Text        string    `json:"text"`
	TS          string    `json:"ts"`
	ThreadTS    string    `json:"thread_ts"`
	Edited      *struct{} `json:"edited"`
}

// message is false for all but a new message from a person. A mention arrives as
// two events; both give the same result.
func (e *event) message(self identity) (adapters.Message, bool) {
	if !e.isNewMessage() || e.BotID != "" || e.User == "" || e.User == self.user || e.User == slackbot {
		return adapters.Message{}, false
	}
	sent, ok := parseTimestamp(e.TS)
	if !ok || e.Channel == "" {
		return adapters.Message{}, false
	}
	place := self.place(e.Channel)
	place.Direct = place.Direct || e.ChannelType == "im"
	if e.ThreadTS != e.TS {
		place.Thread = e.ThreadTS
	}
	text, addressed := typedText(e.Text, self.user)
	return adapters.Message{
		ID:        e.TS,
		Place:     place,
		Author:    adapters.Person{ID: e.User},
		Text:      text,
		Sent:      sent,
		Addressed: addressed,
	}, true
}

func (e *event) isNewMessage() bool {
	if (e.Type != "message" && e.Type != "app_mention") || e.Edited != nil {
		return false
	}
	switch e.Subtype {
	case "", "file_share", "thread_broadcast", "me_message":
		return true
	}
	return false
}

// place takes the workspace from the token, since a payload from a shared channel
// can name the other side's. Only the ID tells that a channel is direct in every
// kind of payload.
func (id identity) place(channel string) adapters.Place {
	return adapters.Place{Workspace: id.workspace, Channel: channel, Direct: strings.HasPrefix(channel, "D")}
}

// parseTimestamp reads "seconds.microseconds" exactly, which a float cannot.
func parseTimestamp(ts string) (time.Time, bool) {
	whole, fraction, found := strings.Cut(ts, ".")
	seconds, err := strconv.ParseUint(whole, 10, 37)
	if err != nil || !found {
		return time.Time{}, false
	}
	micros, err := strconv.ParseUint((fraction + "000000")[:6], 10, 32)
	if err != nil {
		return time.Time{}, false
	}
	return time.Unix(int64(seconds), int64(micros)*1000).UTC(), true
}
