package app

import (
	"context"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/app/config"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/pause"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/finder"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/names"
)

const (
	// namingPause leaves most of Slack's 50 lookups of a channel a minute to the turns.
	namingPause   = 3 * time.Second
	namingTimeout = 10 * time.Second
	namingRound   = 6 * time.Hour
)

// nameEarlierSessions asks the platforms about the people and channels that the bot has
// not met since it began to keep names. It returns when ctx ends.
func (a *App) nameEarlierSessions(ctx context.Context, connected []adapters.Adapter) {
	if a.Config.Address == config.Off || len(connected) == 0 {
		return
	}
	for wait := namingPause; pause.For(ctx, wait); wait = namingRound {
		unnamed, err := a.Engine.Manage.Index.Unnamed(ctx)
		if err != nil || len(unnamed) == 0 {
			continue // refreshSessionList reports a store that fails
		}
		a.runOnOneInstance(ctx, "naming", namingRound/12, func(ctx context.Context) error {
			for _, wanted := range unnamed {
				if err := a.lookUpName(ctx, connected, wanted); err != nil {
					a.Logger.Debug("a name could not be looked up", "error", err)
				}
				if !pause.For(ctx, namingPause) {
					break
				}
			}
			return nil
		})
	}
}

func (a *App) lookUpName(ctx context.Context, connected []adapters.Adapter, wanted finder.Unnamed) error {
	ctx, cancel := context.WithTimeout(ctx, namingTimeout)
	defer cancel()
	channel, _ := locate.ParseChannel(wanted.Channel)
	place := adapters.Place{Workspace: channel.Workspace, Channel: channel.ID, Direct: wanted.Direct}
	meeting := names.Meeting{At: locate.Rules{}.Locate(channel.Platform, place, true), Person: strings.TrimPrefix(wanted.Person, channel.Platform+":")}
	var err error
	for _, adapter := range platform.Serving(connected, channel.Platform, channel.Workspace) {
		if err = a.rememberName(ctx, platform.WithAbilities(adapter), meeting); err == nil {
			break
		}
	}
	return err
}

// rememberName stores the name of a meeting's person or, if it has no person, of its channel.
func (a *App) rememberName(ctx context.Context, directory platform.Directory, meeting names.Meeting) error {
	if meeting.Person == "" {
		channel, err := directory.Channel(ctx, meeting.At.Place)
		if err != nil {
			return err
		}
		meeting.ChannelName = channel.Name
		meeting.ChannelPrivate = channel.Private
		return a.Engine.Names.Meet(ctx, meeting)
	}
	profile, err := directory.Person(ctx, meeting.At.Place, meeting.Person)
	if err != nil {
		return err
	}
	forgotten, err := a.Engine.Forgotten.Look(ctx, meeting.At, []session.Message{{Author: adapters.Person{ID: meeting.Person}}})
	if err != nil || !forgotten.Since(meeting.Person).IsZero() {
		return err
	}
	meeting.PersonName = profile.Name
	return a.Engine.Names.Meet(ctx, meeting)
}
