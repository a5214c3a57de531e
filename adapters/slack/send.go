package slack

import (
	"context"
	"errors"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
)

const (
	// pieceLimit stays under the 4,000 UTF-8 bytes that chat.update takes, and the
	// 4,000 characters advised for a message that is never edited.
	pieceLimit = 3900
	// editsPerMinute leaves some of chat.update's 50 for edits that cannot wait.
	editsPerMinute = 45

	takenReaction = "eyes"
	takenNote     = "Got it. I'm working on an answer."
)

func (*adapter) Render(text string, limit int) []string {
	if limit <= 0 || limit > pieceLimit {
		limit = pieceLimit
	}
	return markdown.SlackEditable(text, limit)
}

// EditBudget is one pool for the workspace, as Slack counts per method and app.
func (*adapter) EditBudget(place adapters.Place) platform.Budget {
	return platform.Budget{Pool: "slack:" + place.Workspace, Uses: editsPerMinute, Window: time.Minute}
}

func (a *adapter) Send(ctx context.Context, post adapters.Post) (string, error) {
	return a.SendRich(ctx, post, platform.Extras{})
}

func (a *adapter) SendRich(ctx context.Context, post adapters.Post, extras platform.Extras) (string, error) {
	id, err := a.postOrEdit(ctx, post, extras)
	if err == nil && !extras.Partial && post.Asked != nil {
		a.setStatus(ctx, post.Place, *post.Asked, slackapi.AgentSessionStatusActive)
	}
	return id, err
}

func (a *adapter) postOrEdit(ctx context.Context, post adapters.Post, extras platform.Extras) (string, error) {
	if post.ID != "" {
		if extended, err := a.streamer.extendStream(ctx, post, extras); extended {
			return post.ID, err
		}
		return a.edit(ctx, post, extras, post.ID)
	}
	if post.Repeat && post.Key != "" {
		earlier, err := a.FindReply(ctx, post)
		if err != nil {
			return "", err
		}
		if len(earlier) > 0 {
			if id, err := a.edit(ctx, post, extras, earlier[0].ID); !errors.Is(err, adapters.ErrGone) {
				return id, err
			}
		}
	}
	if id, err := a.streamer.startStream(ctx, post, extras); id != "" || err != nil {
		return id, err
	}
	options := []slackapi.MsgOption{inertText(post.Text), withKey(post.Key, extras.Covers), inThread(post.Place), noUnfurls()}
	if extras.Button.Label != "" {
		options = append(options, withButtons(extras.Buttons()))
	}
	_, id, err := a.api.PostMessageContext(ctx, post.Place.Channel, options...)
	return withID("chat.postMessage", id, err)
}

// edit first ends a stream, whether this process or one that died began it.
func (a *adapter) edit(ctx context.Context, post adapters.Post, extras platform.Extras, id string) (string, error) {
	if !a.streamer.streams.Remove(streamKey(post.Place, id)) {
		if edited, err := a.update(ctx, post, extras, id); errorCode(err) != "streaming_state_conflict" {
			return edited, err
		}
	}
	if err := a.streamer.stopStream(ctx, post, id); err != nil {
		return "", err
	}
	return a.update(ctx, post, extras, id)
}

func (a *adapter) update(ctx context.Context, post adapters.Post, extras platform.Extras, id string) (string, error) {
	options := []slackapi.MsgOption{inertText(post.Text), withKey(post.Key, extras.Covers), withButtons(extras.Buttons())}
	if a.streamer.streaming.wanted {
		options = append(options, slackapi.MsgOptionBlocks()) // those of a stream would hide the text
	}
	_, edited, _, err := a.api.UpdateMessageContext(ctx, post.Place.Channel, id, options...)
	return withID("chat.update", edited, err)
}

func (a *adapter) Delete(ctx context.Context, place adapters.Place, id string) error {
	var err error
	if strings.HasPrefix(id, "F") { // a file's ID; a message's is a timestamp
		err = translate("files.delete", a.api.DeleteFileContext(ctx, id))
	} else {
		_, _, err = a.api.DeleteMessageContext(ctx, place.Channel, id)
		err = translate("chat.delete", err)
	}
	if errors.Is(err, errFileGone) || errorCode(err) == "message_not_found" {
		return nil
	}
	return err
}

func (a *adapter) Whisper(ctx context.Context, place adapters.Place, to adapters.Person, text string) error {
	_, err := a.api.PostEphemeralContext(ctx, place.Channel, to.ID, inertText(text), inThread(place))
	return translate("chat.postEphemeral", err)
}

// Acknowledge leaves its reaction in place: taking it off would cost another
// rate-limited call for every answer.
func (a *adapter) Acknowledge(ctx context.Context, message adapters.Message) error {
	target := slackapi.NewRefToMessage(message.Place.Channel, message.ID)
	err := translate("reactions.add", a.api.AddReactionContext(ctx, takenReaction, target))
	if errorCode(err) == "already_reacted" {
		return nil
	}
	if isRateLimit(err) || isRefused(err) {
		return a.Whisper(ctx, message.Place, message.Author, takenNote)
	}
	return err
}

// inertText stops Slack from turning a plain @name into a mention. Render has
// already escaped the text.
func inertText(text string) slackapi.MsgOption {
	return slackapi.MsgOptionCompose(slackapi.MsgOptionText(text, false), slackapi.MsgOptionParse(false))
}

func inThread(place adapters.Place) slackapi.MsgOption {
	if place.Thread == "" {
		return slackapi.MsgOptionCompose()
	}
	return slackapi.MsgOptionTS(place.Thread)
}

func noUnfurls() slackapi.MsgOption {
	return slackapi.MsgOptionCompose(slackapi.MsgOptionDisableLinkUnfurl(), slackapi.MsgOptionDisableMediaUnfurl())
}

// buttonActions, and the value "turn:path", stay in old messages for good. Slack wants
// a different action for each button of a block.
var buttonActions = []string{"command", "command-2", "command-3", "command-4"}

// withButtons puts buttons in an attachment. Blocks would hide the message's text,
// and hold less of it. For no buttons the list is empty, which removes any.
func withButtons(buttons []platform.Button) slackapi.MsgOption {
	var elements []slackapi.BlockElement
	for i, button := range buttons {
		elements = append(elements, slackapi.NewButtonBlockElement(buttonActions[i], button.Turn+":"+button.Path, plainText(button.Label, labelLimit)))
	}
	attachments := []slackapi.Attachment{}
	if len(buttons) > 0 {
		attachments = append(attachments, slackapi.Attachment{
			Fallback: buttons[0].Label,
			Blocks:   slackapi.Blocks{BlockSet: []slackapi.Block{slackapi.NewActionBlock("", elements...)}},
		})
	}
	return slackapi.MsgOptionAttachments(attachments...)
}
