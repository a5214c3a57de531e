package discord

import (
	"context"
	"net/http"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters"
)

func (p *poster) OpenDirect(ctx context.Context, _ adapters.Place, person string) (adapters.Place, error) {
	channel, err := p.directChannel(ctx, person)
	return adapters.Place{Channel: channel, Direct: true}, translate(err)
}

// directChannel returns the ID of the bot's conversation with a person, which it opens if need be.
func (p *poster) directChannel(ctx context.Context, person string) (string, error) {
	type request struct {
		Recipient string `json:"recipient_id"`
	}
	channel, err := call[discordgo.Channel](ctx, p.rest, http.MethodPost, "/users/@me/channels", request{Recipient: person})
	return channel.ID, err
}

func (p *poster) sendDirect(ctx context.Context, to adapters.Person, body messageBody) error {
	channel, err := p.directChannel(ctx, to.ID)
	if err == nil {
		_, err = call[none](ctx, p.rest, http.MethodPost, pathOfMessages(channel), body)
	}
	return err
}
