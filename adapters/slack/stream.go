package slack

import (
	"cmp"
	"context"
	"strings"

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

// isWriting reports whether this process streams another reply in that message.
func (a *adapter) isWriting(post adapters.Post, id string) bool {
	open, ours := a.streams.Peek(streamKey(post.Place, id))
	return ours && open.key != post.Key
}

// startStream returns neither value if the piece is to be posted in the usual way.
func (a *adapter) startStream(ctx context.Context, post adapters.Post, extras platform.Extras) (string, error) {
	if !a.streaming.on() || !extras.Partial || extras.Draft == "" || post.Place.Thread == "" || post.Asked == nil {
		return "", nil
	}
	draft := markdown.Draft(extras.Draft)
	if strings.TrimSpace(draft) == "" {
		return "", nil
	}
	// Slack wants the asker's own team, which in a shared channel or an organisation is not the place's.
	asker, _ := a.profiles.Get(ctx, post.Asked.Author.ID, a.lookUpPerson)
	_, id, err := a.api.StartStreamContext(ctx, post.Place.Channel,
		slackapi.MsgOptionMarkdownText(inertMarkdown.Replace(draft)), inThread(post.Place), noUnfurls(),
		slackapi.MsgOptionRecipientUserID(post.Asked.Author.ID), slackapi.MsgOptionRecipientTeamID(cmp.Or(asker.team, post.Place.Workspace)))
	id, err = withID("chat.startStream", id, err)
	if err == nil {
		a.streams.Add(streamKey(post.Place, id), stream{post.Key, draft})
		return id, nil
	}
	a.streaming.turnOffIfRefused(a.log, err)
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
func (a *adapter) extendStream(ctx context.Context, post adapters.Post, extras platform.Extras) (bool, error) {
	key := streamKey(post.Place, post.ID)
	open, ours := a.streams.Get(key)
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
	_, _, err := a.api.AppendStreamContext(ctx, post.Place.Channel, post.ID, slackapi.MsgOptionMarkdownText(inertMarkdown.Replace(more)))
	err = translate("chat.appendStream", err)
	if isRateLimit(err) {
		return true, err
	} else if err != nil {
		a.log.Debug("a stream goes on by edits", "channel", post.Place.Channel, "error", err)
		return false, nil
	}
	a.streams.Add(key, stream{post.Key, draft})
	return true, nil
}

func (a *adapter) stopStream(ctx context.Context, post adapters.Post, id string) error {
	_, _, err := a.api.StopStreamContext(ctx, post.Place.Channel, id, keyed(post.Key))
	err = translate("chat.stopStream", err)
	if code := errorCode(err); code == "message_not_in_streaming_state" || code == "stopped_by_user" {
		return nil
	}
	return err
}
