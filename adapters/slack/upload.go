package slack

import (
	"cmp"
	"context"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

// Upload uses the person's direct conversation, as a private note cannot hold a file.
func (a *adapter) Upload(ctx context.Context, place adapters.Place, to adapters.Person, document platform.Document) error {
	channel, err := a.directChannel(ctx, to.ID)
	if err != nil {
		return err
	}
	// A slash command can come from a direct conversation with someone else.
	if channel != place.Channel {
		place = adapters.Place{Channel: channel}
	}
	content := cmp.Or(string(document.Content), "\n") // Slack takes no empty file
	_, err = a.api.UploadFileContext(ctx, slackapi.UploadFileParameters{
		Filename: document.Name, Title: document.Name, Content: content, FileSize: len(content),
		Channel: place.Channel, ThreadTimestamp: place.Thread,
	})
	return translate("files.upload", err)
}

func (a *adapter) directChannel(ctx context.Context, person string) (string, error) {
	channel, _, _, err := a.api.OpenConversationContext(ctx, &slackapi.OpenConversationParameters{Users: []string{person}})
	if err == nil && channel == nil {
		err = errIncompleteReply
	}
	if err != nil {
		return "", translate("conversations.open", err)
	}
	return channel.ID, nil
}
