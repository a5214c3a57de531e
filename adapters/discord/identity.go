package discord

import (
	"context"
	"errors"
	"net/http"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/internal/platform"
)

// identity is the bot that the token belongs to.
type identity struct {
	user        string
	application string
	name        string
}

// applicationInfo stands in for discordgo's Application, which lacks the endpoint and
// takes a missing bot_public for false.
type applicationInfo struct {
	ID        string `json:"id"`
	Flags     int64  `json:"flags"`
	PublicKey string `json:"verify_key"`
	// Endpoint is where Discord sends interactions. If it is empty they go over the gateway.
	Endpoint string          `json:"interactions_endpoint_url"`
	Public   *bool           `json:"bot_public"` // anyone may add it to a server
	Owner    discordgo.User  `json:"owner"`
	Team     *discordgo.Team `json:"team"`
}

func (l *lookups) identity(ctx context.Context) (identity, error) {
	return l.self.Get(ctx, "", func(ctx context.Context, _ string) (identity, error) {
		user, err := fetch[discordgo.User](ctx, l.rest, "/users/@me")
		if err != nil {
			return identity{}, err
		}
		application, err := fetch[applicationInfo](ctx, l.rest, "/applications/@me")
		if err != nil {
			return identity{}, err
		}
		if user.ID == "" || application.ID == "" {
			return identity{}, errors.New("discord: the reply does not say who the bot is")
		}
		return identity{user: user.ID, application: application.ID, name: user.DisplayName()}, nil
	})
}

func (a *adapter) OwnName(ctx context.Context) (string, error) {
	self, err := a.known.identity(ctx)
	return self.name, err
}

func (a *adapter) Installation() platform.Installation {
	application := a.application.Load()
	if application == nil {
		return platform.Installation{}
	}
	return platform.Installation{ID: *application}
}

// CheckToken asks over REST, which spends none of the day's logins.
func (a *adapter) CheckToken(ctx context.Context) error {
	_, err := call[none](ctx, a.rest, http.MethodGet, "/users/@me", nil)
	if statusOf(err) == http.StatusUnauthorized {
		return errBadToken
	}
	return err
}
