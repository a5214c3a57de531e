package discord

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters"
)

// placeOf takes an empty guildID for a direct conversation, as events do.
func (l *lookups) placeOf(ctx context.Context, guildID, channelID string) (adapters.Place, error) {
	if guildID == "" {
		return adapters.Place{Channel: channelID, Direct: true}, nil
	}
	return l.places.Get(ctx, guildID+"/"+channelID, func(ctx context.Context, _ string) (adapters.Place, error) {
		channel, err := l.channelByID(ctx, channelID)
		if err != nil {
			return adapters.Place{}, err
		}
		// A link can name the wrong server, and rights are checked against the place.
		place := adapters.Place{Workspace: cmp.Or(channel.GuildID, guildID), Channel: channelID}
		if channel.IsThread() {
			place.Channel = channel.ParentID
			place.Thread = channelID
			place.Private = channel.Type == discordgo.ChannelTypeGuildPrivateThread
		}
		return place, nil
	})
}

// StaysInPlace reports whether a message at a channel's top level is answered there.
func (a *adapter) StaysInPlace(ctx context.Context, place adapters.Place) (bool, error) {
	if place.Direct || place.Thread != "" {
		return false, nil
	}
	if a.config.InPlace {
		return true, nil
	}
	channel, err := a.known.channelByID(ctx, place.Channel)
	if err != nil {
		return false, err
	}
	if channel.Type != discordgo.ChannelTypeGuildText && channel.Type != discordgo.ChannelTypeGuildNews {
		return true, nil
	}
	self, err := a.known.identity(ctx)
	if err != nil {
		return false, err
	}
	_, allowed, err := a.known.permissionsOf(ctx, place.Workspace, self.user, channel.PermissionOverwrites)
	const needed = discordgo.PermissionCreatePublicThreads | discordgo.PermissionSendMessagesInThreads
	return err == nil && allowed&needed != needed, err
}

// permissionsOf returns a member and what they may do, in the server or, given its
// overwrites, in a channel. The member is nil for someone who is not in the server.
func (l *lookups) permissionsOf(ctx context.Context, guildID, userID string, overwrites []*discordgo.PermissionOverwrite) (*discordgo.Member, int64, error) {
	member, err := l.memberOf(ctx, guildID, userID)
	if member == nil {
		return nil, 0, err
	}
	server, err := l.guildByID(ctx, guildID)
	if err != nil {
		return nil, 0, err
	}
	var allowed int64
	for _, role := range server.Roles {
		if role.ID == guildID || slices.Contains(member.Roles, role.ID) { // @everyone has the server's ID
			allowed |= role.Permissions
		}
	}
	if server.OwnerID == userID || allowed&discordgo.PermissionAdministrator != 0 {
		return member, ^0, nil
	}
	// Each of these overrides the one before; among roles, allowing wins.
	for _, targets := range [][]string{{guildID}, member.Roles, {userID}} {
		var deny, allow int64
		for _, overwrite := range overwrites {
			if overwrite != nil && slices.Contains(targets, overwrite.ID) {
				deny |= overwrite.Deny
				allow |= overwrite.Allow
			}
		}
		allowed = allowed&^deny | allow
	}
	return member, allowed, nil
}

// Reaches asks for the channel, which Discord shows only to a bot that may read it.
func (a *adapter) Reaches(ctx context.Context, place adapters.Place) (bool, error) {
	_, err := a.known.channelByID(ctx, place.Channel)
	if isFinal(err) && statusOf(err) != http.StatusUnauthorized {
		return false, nil
	}
	return err == nil, err
}

var copiedLink = regexp.MustCompile(
	`(?i)^<?https://(?:(?:www|ptb|canary)\.)?discord(?:app)?\.com/channels/(?:@me|([0-9]+))/([0-9]+)/([0-9]+)/?(?:[?#][^\s>]*)?>?$`)

func (a *adapter) Link(ctx context.Context, link string) (adapters.Place, string, error) {
	parts := copiedLink.FindStringSubmatch(strings.TrimSpace(link))
	if parts == nil {
		return adapters.Place{}, "", nil
	}
	place, err := a.known.placeOf(ctx, parts[1], parts[2])
	if err != nil {
		return adapters.Place{}, "", fmt.Errorf("look up the link's channel: %w", err)
	}
	return place, parts[3], nil
}
