package slack

import (
	"cmp"
	"context"
	"log/slog"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
)

// A stream is only ever a preview. Whatever happens to it, an edit ends it and
// sets the whole text, so nothing depends on knowing which appends landed.

// maxStreams bounds those remembered. One that is forgotten goes on by edits.
const maxStreams = 1024

// inertMarkdown breaks every mention with a zero-width space. It looks at one
// character at a time, so it does not matter where a chunk ends.
var inertMarkdown = strings.NewReplacer("<", "<\u200b", "@", "@\u200b")

func streamKey(place adapters.Place, id string) string { return place.Channel + "/" + id }

// stream is one that this process began.
type stream struct {
	key  string // of its post
	sent string // the draft so far
}

// streamer shows previews through Slack's native streaming.
type streamer struct {
	api       *slackapi.Client
	directory *directory
	log       *slog.Logger
	streaming feature
	streams   *lru.Cache[string, stream] // by streamKey
}

// isWriting reports whether this process streams another reply in that message.
func (s *streamer) isWriting(post adapters.Post, id string) bool {
	open, ours := s.streams.Peek(streamKey(post.Place, id))
	return ours && open.key != post.Key
}

// startStream returns neither value if the piece is to be posted in the usual way.
func (s *streamer) startStream(ctx context.Context, post adapters.Post, extras platform.Extras) (string, error) {
	if !s.streaming.on() || !extras.Partial || extras.Draft == "" || post.Place.Thread == "" || post.Asked == nil {
		return "", nil
	}
	draft := markdown.Draft(extras.Draft)
	if strings.TrimSpace(draft) == "" {
		return "", nil
	}
	// Slack wants the asker's own team, which in a shared channel or an organisation is not the place's.
	asker, _ := s.directory.accountOf(ctx, post.Asked.Author.ID)
	_, id, err := s.api.StartStreamContext(ctx, post.Place.Channel,
		slackapi.MsgOptionMarkdownText(inertMarkdown.Replace(draft)), inThread(post.Place), noUnfurls(),
		slackapi.MsgOptionRecipientUserID(post.Asked.Author.ID), slackapi.MsgOptionRecipientTeamID(cmp.Or(asker.team, post.Place.Workspace)))
	id, err = withID("chat.startStream", id, err)
	if err == nil {
		s.streams.Add(streamKey(post.Place, id), stream{post.Key, draft})
		return id, nil
	}
	s.streaming.turnOffIfRefused(s.log, err)
	if didNothing(err) {
		return "", nil
	}
	return "", err
}

// didNothing is false of a call that may have taken effect all the same.
func didNothing(err error) bool {
	switch errorCode(err) {
	case "internal_error", "fatal_error", "request_timeout", "service_unavailable":
		return false
	case "":
		return isRateLimit(err)
	}
	return true
}

// extendStream is false if the message is to be edited.
func (s *streamer) extendStream(ctx context.Context, post adapters.Post, extras platform.Extras) (bool, error) {
	key := streamKey(post.Place, post.ID)
	open, ours := s.streams.Get(key)
	if !ours || !extras.Partial {
		return false, nil
	}
	draft := markdown.Draft(extras.Draft)
	more, extends := strings.CutPrefix(draft, open.sent)
	if !extends {
		return false, nil
	}
	if more == "" {
		return true, nil
	}
	_, _, err := s.api.AppendStreamContext(ctx, post.Place.Channel, post.ID, slackapi.MsgOptionMarkdownText(inertMarkdown.Replace(more)))
	err = translate("chat.appendStream", err)
	if isRateLimit(err) {
		return true, err
	} else if err != nil {
		s.log.Debug("a stream goes on by edits", "channel", post.Place.Channel, "error", err)
		return false, nil
	}
	s.streams.Add(key, stream{post.Key, draft})
	return true, nil
}

func (s *streamer) stopStream(ctx context.Context, post adapters.Post, id string) error {
	_, _, err := s.api.StopStreamContext(ctx, post.Place.Channel, id, withKey(post.Key, ""))
	err = translate("chat.stopStream", err)
	if code := errorCode(err); code == "message_not_in_streaming_state" || code == "stopped_by_user" {
		return nil
	}
	return err
}
