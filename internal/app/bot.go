package app

import (
	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/slack"
	"github.com/parley/parley/internal/bot"
	"github.com/parley/parley/internal/locate"
)

// newBot returns a bot on every platform that has a token.
func (a *App) newBot() (*bot.Bot, error) {
	platforms, err := a.adapters()
	if err != nil {
		return nil, err
	}
	turns, queue := a.Config.Turns, a.Config.Queue
	return bot.New(bot.Config{
		Backend:  a.Backend,
		Engine:   a.Engine,
		Runner:   a.Commands,
		Adapters: platforms,
		Rules:    a.rules(),
		Logger:   a.Logger,
		Limits: bot.Limits{
			Concurrency: turns.Concurrency, Attempts: turns.Attempts, Drain: turns.Drain,
			SessionDepth: queue.SessionDepth, TotalDepth: queue.TotalDepth, MaxAge: queue.MaxAge,
		},
	})
}

func (a *App) adapters() ([]adapters.Adapter, error) {
	var platforms []adapters.Adapter
	if s := a.Config.Slack; s.BotToken != "" {
		adapter, err := slack.New(slack.Config{
			BotToken: s.BotToken.Reveal(), AppToken: s.AppToken.Reveal(), SigningSecret: s.SigningSecret.Reveal(),
			APIURL: s.APIURL, Logger: a.Logger,
		})
		if err != nil {
			return nil, err
		}
		platforms = append(platforms, adapter)
	}
	return platforms, nil
}

func (a *App) rules() locate.Rules {
	rules := locate.Rules{ChannelScope: a.Config.Scope == "channel", ChannelScopes: map[string]bool{}}
	for id, channel := range a.Config.Channels {
		if channel.Scope != "" {
			rules.ChannelScopes[id] = channel.Scope == "channel"
		}
	}
	return rules
}
