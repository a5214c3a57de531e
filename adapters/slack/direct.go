package slack

import (
	"cmp"
	"context"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
)

func (a *adapter) OpenDirect(ctx context.Context, from adapters.Place, person string) (adapters.Place, error) {
	channel, _, _, err := a.api.OpenConversationContext(ctx, &slackapi.OpenConversationParameters{Users: []string{person}})
	if err != nil || channel == nil {
		return adapters.Place{}, translate("conversations.open", cmp.Or(err, errIncompleteReply))
	}
	return adapters.Place{Workspace: from.Workspace, Channel: channel.ID, Direct: true}, nil
}
