package slack

import (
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

const (
	searchPageSize = 500
	searchPages    = 10
	// announcementAge is how far back to look for a post that answers no message.
	announcementAge = time.Hour
)

func keyed(key string) slackapi.MsgOption {
	if key == "" {
		return slackapi.MsgOptionCompose()
	}
	return slackapi.MsgOptionMetadata(slackapi.SlackMetadata{
		EventType:    metadataType,
		EventPayload: map[string]any{metadataKey: key},
	})
}

// findEarlier returns the ID of the bot's own message with post's key, if any.
func (a *adapter) findEarlier(ctx context.Context, post adapters.Post) (string, error) {
	self, err := a.identify(ctx)
	if err != nil {
		return "", err
	}
	oldest, cursor := searchStart(post.Asked), ""
	for range searchPages {
		messages, next, err := a.readPage(ctx, post.Place, oldest, cursor)
		if isRefused(err) {
			// Posting may still be allowed, and a doubled answer beats none.
			a.log.Warn("cannot look for an earlier post", "channel", post.Place.Channel, "error", err)
			return "", nil
		} else if err != nil {
			return "", err
		}
		for i := range messages {
			if message := &messages[i]; self.wrote(message) && hasKey(message, post.Key) {
				return message.Timestamp, nil
			}
		}
		if cursor = next; cursor == "" {
			break
		}
	}
	return "", nil
}

func searchStart(asked *adapters.Message) string {
	if asked != nil {
		if _, ok := parseTimestamp(asked.ID); ok {
			return asked.ID
		}
	}
	return strconv.FormatInt(time.Now().Add(-announcementAge).Unix(), 10) + ".000000"
}

func (a *adapter) readPage(ctx context.Context, place adapters.Place, oldest, cursor string) (messages []slackapi.Message, next string, err error) {
	if place.Thread != "" {
		messages, _, next, err = a.api.GetConversationRepliesContext(ctx, &slackapi.GetConversationRepliesParameters{
			ChannelID: place.Channel, Timestamp: place.Thread,
			Oldest: oldest, Cursor: cursor, Limit: searchPageSize, IncludeAllMetadata: true,
		})
		return messages, next, translate("conversations.replies", err)
	}
	page, err := a.api.GetConversationHistoryContext(ctx, &slackapi.GetConversationHistoryParameters{
		ChannelID: place.Channel,
		Oldest:    oldest, Cursor: cursor, Limit: searchPageSize, IncludeAllMetadata: true,
	})
	if err != nil {
		return nil, "", translate("conversations.history", err)
	}
	return page.Messages, page.ResponseMetaData.NextCursor, nil
}

func (id identity) wrote(message *slackapi.Message) bool {
	return message.User == id.user || (id.bot != "" && message.BotID == id.bot)
}

func hasKey(message *slackapi.Message, key string) bool {
	found, _ := message.Metadata.EventPayload[metadataKey].(string)
	return message.Metadata.EventType == metadataType && found == key
}
