package slack

import (
	"cmp"
	"context"
	"strconv"
	"time"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
)

// Slack has no idempotency key, so each post carries its key as metadata and a
// repeated try looks for it. These names are stored in Slack: other versions of
// the bot must find them. Slack drops a type that holds a period.
const (
	metadataType = "parley_reply"
	metadataKey  = "key"
)

// announcementAge is how far back to look for a post that answers no message.
const announcementAge = time.Hour

func keyed(key string) slackapi.MsgOption {
	if key == "" {
		return slackapi.MsgOptionCompose()
	}
	return slackapi.MsgOptionMetadata(slackapi.SlackMetadata{
		EventType:    metadataType,
		EventPayload: map[string]any{metadataKey: key},
	})
}

// findEarlier returns the ID of the bot's own message with post's key, if any. A
// stream has no key until it is stopped, so failing that, it takes a stream that
// was begun after the question and that no other reply here is writing.
func (a *adapter) findEarlier(ctx context.Context, post adapters.Post) (string, error) {
	self, err := a.identify(ctx)
	if err != nil {
		return "", err
	}
	var found, abandoned string
	err = a.scan(ctx, post.Place, searchStart(post.Asked), "", pageSize, func(m *listed) bool {
		switch keyed := m.Metadata.Type == metadataType; {
		case !self.wrote(m):
		case keyed && m.Metadata.Payload.Key == post.Key:
			found = m.TS
		case !keyed && m.Streaming != "" && post.Asked != nil && !a.isWriting(post, m.TS):
			abandoned = m.TS
		}
		return found == ""
	})
	if isRefused(err) {
		// Posting may still be allowed, and a doubled answer beats none.
		a.log.Warn("cannot look for an earlier post", "channel", post.Place.Channel, "error", err)
		return "", nil
	}
	return cmp.Or(found, abandoned), err
}

func searchStart(asked *adapters.Message) string {
	if asked != nil {
		if _, ok := parseTimestamp(asked.ID); ok {
			return asked.ID
		}
	}
	return strconv.FormatInt(time.Now().Add(-announcementAge).Unix(), 10) + ".000000"
}
