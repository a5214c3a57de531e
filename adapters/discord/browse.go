package discord

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

const (
	// browsesPerMinute keeps reads, of a few calls each, to a third of Discord's 50 calls a second.
	browsesPerMinute = 300
	// snowflakeEpoch is the time from which IDs count, in Unix milliseconds.
	snowflakeEpoch = 1420070400000
)

var channelReference = regexp.MustCompile(`^(?:<?#|\S*/channels/(?:@me|[0-9]+)/)?([0-9]{15,20})(?:$|[>/?])`)

func (a *adapter) FindChannel(ctx context.Context, from adapters.Place, person, typed string) (adapters.Place, error) {
	if parts := channelReference.FindStringSubmatch(typed); parts != nil {
		channel, err := a.known.channelByID(ctx, parts[1])
		if err != nil {
			return adapters.Place{}, unlessHidden(err)
		}
		return a.known.placeOf(ctx, channel.GuildID, channel.ID)
	}
	servers, err := a.serversOf(ctx, from, person)
	if err != nil {
		return adapters.Place{}, err
	}
	for _, server := range servers {
		channels, err := fetch[[]discordgo.Channel](ctx, a.rest, pathOfGuild(server)+"/channels")
		if err != nil {
			return adapters.Place{}, err
		}
		for i := range channels {
			channel := &channels[i]
			if channel.Type == discordgo.ChannelTypeGuildCategory || !strings.EqualFold(channel.Name, strings.TrimPrefix(typed, "#")) {
				continue
			}
			// Names repeat, so one that the person cannot see must not stand in the way.
			_, allowed, err := a.known.permissionsOf(ctx, server, person, channel.PermissionOverwrites)
			if err != nil || allowed&toRead == toRead {
				return adapters.Place{Workspace: server, Channel: channel.ID}, err
			}
		}
	}
	return adapters.Place{}, nil
}

// ActiveThreads has the server's open threads, and the archived ones among the latest messages.
func (a *adapter) ActiveThreads(ctx context.Context, channel adapters.Place, span platform.Span) ([]string, error) {
	if channel.Direct {
		return nil, nil
	}
	open, err := fetch[discordgo.ThreadsList](ctx, a.rest, pathOfGuild(channel.Workspace)+"/threads/active")
	if err != nil {
		return nil, err
	}
	lastReply := map[string]uint64{}
	for _, thread := range open.Threads {
		if thread.ParentID == channel.Channel && thread.Type != discordgo.ChannelTypeGuildPrivateThread {
			lastReply[thread.ID] = numberOf(thread.LastMessageID)
		}
	}
	latest, err := a.messagesBefore(ctx, channel.Channel, span.Before)
	if err != nil && !isFinal(err) { // a forum has none
		return nil, err
	}
	for i := range latest {
		if last := latest[i].Thread.LastMessageID; last != "" {
			lastReply[latest[i].ID] = numberOf(last)
		}
	}
	maps.DeleteFunc(lastReply, func(id string, last uint64) bool {
		return last <= numberOf(span.After) || span.Before != "" && numberOf(id) >= numberOf(span.Before)
	})
	return slices.SortedFunc(maps.Keys(lastReply), func(a, b string) int { return cmp.Compare(lastReply[b], lastReply[a]) }), nil
}

func (*adapter) IDAt(at time.Time) string {
	const latest = 1<<41 - 1
	return strconv.FormatInt(min(max(at.UnixMilli()-snowflakeEpoch, 1), latest)<<snowflakeShift, 10)
}

func (a *adapter) Permalink(ctx context.Context, place adapters.Place, id string) string {
	channel := channelOf(place)
	// The message that a thread was opened on is in the parent channel, except in a forum.
	if id == place.Thread {
		if parent, err := a.known.channelByID(ctx, place.Channel); err == nil && !isForum(parent) {
			channel = place.Channel
		}
	}
	return "https://discord.com/channels/" + cmp.Or(place.Workspace, "@me") + "/" + channel + "/" + strings.TrimSuffix(id, titleSuffix)
}

func (*adapter) BrowseBudget(adapters.Place) platform.Budget {
	return platform.Budget{Pool: "browse", Uses: browsesPerMinute, Window: time.Minute}
}
