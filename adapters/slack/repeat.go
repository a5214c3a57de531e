package slack

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

// Slack has no idempotency key, so each post carries its key as metadata and a
// repeated try looks for it. These names are stored in Slack: other versions of
// the bot must find them. Slack drops a type that holds a period.
const (
	metadataType   = "parley_reply"
	metadataKey    = "key"
	metadataCovers = "covers"
)

// announcementAge is how far back to look for a post that answers no message.
const announcementAge = time.Hour

func withKey(key, covers string) slackapi.MsgOption {
	if key == "" {
		return slackapi.MsgOptionCompose()
	}
	payload := map[string]any{metadataKey: key}
	if covers != "" {
		payload[metadataCovers] = covers
	}
	return slackapi.MsgOptionMetadata(slackapi.SlackMetadata{EventType: metadataType, EventPayload: payload})
}

// FindReply looks among the bot's own messages. A stream has no key until it is
// stopped, so failing the key, it takes a stream that was begun after the question
// and that no other reply here is writing.
func (a *adapter) FindReply(ctx context.Context, post adapters.Post) ([]platform.Found, error) {
	wantsRest := post.Text == ""
	ref, _, _ := strings.Cut(post.Key, "-")
	var found, rest, abandoned []platform.Found
	err := a.scanOwn(ctx, post.Place, post.Asked, func(m *listed) bool {
		message := platform.Found{ID: m.TS, Preview: platform.IsPreview(m.Text), Covers: m.Metadata.Payload.Covers}
		switch keyed := m.Metadata.Type == metadataType; {
		case keyed && m.Metadata.Payload.Key == post.Key:
			found = []platform.Found{message}
		case keyed && wantsRest && strings.HasPrefix(m.Metadata.Payload.Key, ref+"-"):
			rest = append(rest, message)
		case !keyed && m.Streaming != "" && post.Asked != nil && !a.streamer.isWriting(post, m.TS):
			abandoned = []platform.Found{{ID: m.TS, Preview: true}}
		}
		// The top level comes newest first, so there the rest has been seen by now.
		return found == nil || wantsRest && post.Place.Thread != ""
	})
	if err != nil {
		return nil, err
	}
	if found == nil {
		return abandoned, nil
	}
	slices.SortFunc(rest, func(x, y platform.Found) int { return cmp.Compare(x.ID, y.ID) })
	return append(found, rest...), nil
}

// scanOwn visits the bot's own messages since a question, until visit returns false.
func (a *adapter) scanOwn(ctx context.Context, place adapters.Place, asked *adapters.Message, visit func(*listed) bool) error {
	self, err := a.installation.identify(ctx)
	if err != nil {
		return err
	}
	since := strconv.FormatInt(time.Now().Add(-announcementAge).Unix(), 10) + ".000000"
	if asked != nil {
		if _, ok := parseTimestamp(asked.ID); ok {
			since = asked.ID
		}
	}
	_, err = a.web.scan(ctx, place, since, "", pageSize, func(m *listed) bool { return !self.wrote(&m.message) || visit(m) })
	if isRefused(err) {
		// Posting may still be allowed, and a doubled answer beats none.
		a.log.Warn("cannot look for an earlier post", "channel", place.Channel, "error", err)
		return nil
	}
	return err
}
