package app

import (
	"log/slog"
	"slices"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/discord"
	"github.com/parley/parley/adapters/slack"
	"github.com/parley/parley/internal/app/config"
	"github.com/parley/parley/internal/chat"
	"github.com/parley/parley/internal/chat/access"
	"github.com/parley/parley/internal/chat/intake"
	"github.com/parley/parley/internal/session/locate"
)

// newBot returns a bot on every platform that has a token.
func (a *App) newBot() (*chat.Bot, error) {
	platforms, err := NewAdapters(a.Config, a.Logger)
	if err != nil {
		return nil, err
	}
	c := a.Config
	rules := locate.Rules{ChannelScope: c.Scope == "channel", ChannelScopes: map[string]bool{}, Teams: a.Teams}
	manners := chat.Manners{Follow: intake.Following(c.Follow), ChannelFollow: map[string]intake.Following{}, NoButtons: !c.Buttons}
	for id, channel := range c.Channels {
		manners.ChannelFollow[id] = intake.Following(channel.Follow)
		if channel.Scope != "" {
			rules.ChannelScopes[id] = channel.Scope == "channel"
		}
	}
	return chat.New(chat.Config{
		Backend:  a.Backend,
		Engine:   a.Engine,
		Runner:   a.Commands,
		Adapters: platforms,
		Rules:    rules,
		Manners:  manners,
		Logger:   a.Logger,
		ReadFile: a.files.Read,
		Access:   AccessPolicy(c.Access),
		Limits: chat.Limits{
			Concurrency: c.Turns.Concurrency, Attempts: c.Turns.Attempts, Drain: c.Turns.Drain,
			SessionDepth: c.Queue.SessionDepth, TotalDepth: c.Queue.TotalDepth, MaxAge: c.Queue.MaxAge,
		},
	})
}

// AccessPolicy returns the access rules of the settings.
func AccessPolicy(rules config.Access) access.Policy {
	return access.Policy{
		Admins: rules.Admins, Allow: accessList(rules.Allow), Deny: accessList(rules.Deny),
		NoDirectMessages: !rules.DirectMessages, Guests: rules.Guests, SharedChannels: rules.SharedChannels,
	}
}

func accessList(ids config.IDs) access.List {
	return access.List{
		Workspaces: slices.Concat(ids.Workspaces, ids.Servers),
		Categories: ids.Categories, Channels: ids.Channels, Roles: ids.Roles, Users: ids.Users,
	}
}

// NewAdapters returns an adapter for each Slack app and Discord application that has a token.
func NewAdapters(settings config.Config, logger *slog.Logger) ([]adapters.Adapter, error) {
	var platforms []adapters.Adapter
	for _, app := range settings.Slack.Apps() {
		if app.BotToken == "" {
			continue
		}
		adapter, err := slack.New(slack.Config{
			ID: string(app.Settings), BotToken: app.BotToken.Reveal(), AppToken: app.AppToken.Reveal(), SigningSecret: app.SigningSecret.Reveal(),
			APIURL: app.APIURL, Streaming: settings.Slack.Streaming, AgentView: settings.Slack.AgentView, Logger: logger,
		})
		if err != nil {
			return nil, err
		}
		platforms = append(platforms, adapter)
	}
	if d := settings.Discord; d.BotToken != "" {
		allow := accessList(settings.Access.Allow)
		adapter, err := discord.New(discord.Config{
			BotToken: d.BotToken.Reveal(), APIURL: d.APIURL, PublicKey: d.PublicKey, Shards: d.Shards, InPlace: !d.Threads, Logger: logger,
			Servers: d.Servers, AllowedIDs: slices.Concat(allow.Workspaces, allow.Categories, allow.Channels, allow.Roles),
		})
		if err != nil {
			return nil, err
		}
		platforms = append(platforms, adapter)
	}
	return platforms, nil
}
