package discord

import (
	"context"
	"net/http"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters"
)

func (a *adapter) OpenDirect(ctx context.Context, _ adapters.Place, person string) (adapters.Place, error) {
	channel, err := call[discordgo.Channel](ctx, a.rest, http.MethodPost, "/users/@me/channels", map[string]string{"recipient_id": person})
	return adapters.Place{Channel: channel.ID, Direct: true}, translate(err)
}
