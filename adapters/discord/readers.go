package discord

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

const toRead = discordgo.PermissionViewChannel | discordgo.PermissionReadMessageHistory

// Readership asks for the channel afresh, so that a change of its permissions holds at once.
func (a *adapter) Readership(ctx context.Context, place adapters.Place, person string) (readers platform.Readership, err error) {
	channel, err := fetch[discordgo.Channel](ctx, a.rest, pathOfChannel(place.Channel))
	if err != nil || channel.GuildID != place.Workspace || channel.IsThread() {
		return readers, unlessHidden(err)
	}
	if channel.GuildID == "" {
		readers.Person = slices.ContainsFunc(channel.Recipients, func(user *discordgo.User) bool { return user != nil && user.ID == person })
		return a.narrowToThread(ctx, readers, place, person, 0)
	}
	self, err := a.known.identity(ctx)
	if err != nil {
		return readers, err
	}
	// Without its rights, the bot would be given an empty history and no error.
	_, ours, err := a.known.permissionsOf(ctx, place.Workspace, self.user, channel.PermissionOverwrites)
	if err != nil || ours&toRead != toRead {
		return readers, err
	}
	member, theirs, err := a.known.permissionsOf(ctx, place.Workspace, person, channel.PermissionOverwrites)
	needed := int64(toRead)
	if isVoice(&channel) {
		needed |= discordgo.PermissionVoiceConnect
	}
	if err != nil || theirs&needed != needed || member.Flags&guestFlag != 0 {
		return readers, err
	}
	server, err := a.known.guildByID(ctx, place.Workspace)
	if err != nil {
		return readers, err
	}
	readers = platform.Readership{
		Person: true, Everyone: isOpenToAll(server, &channel),
		OnlyThreads: isForum(&channel),
	}
	return a.narrowToThread(ctx, readers, place, person, theirs)
}

// narrowToThread also refuses a place whose thread is some other channel.
func (a *adapter) narrowToThread(ctx context.Context, readers platform.Readership, place adapters.Place, person string, theirs int64) (platform.Readership, error) {
	if place.Thread == "" {
		return readers, nil
	}
	thread, err := fetch[discordgo.Channel](ctx, a.rest, pathOfChannel(place.Thread))
	switch {
	case isAbsent(err): // a message on which no thread has been opened
		return readers, nil
	case err != nil, !thread.IsThread(), thread.ParentID != place.Channel:
		return platform.Readership{}, unlessHidden(err)
	case thread.Type != discordgo.ChannelTypeGuildPrivateThread:
		return readers, nil
	}
	if theirs&discordgo.PermissionManageThreads == 0 {
		if _, err := fetch[none](ctx, a.rest, pathOfChannel(place.Thread)+"/thread-members/"+url.PathEscape(person)); err != nil {
			return platform.Readership{}, unlessHidden(err)
		}
	}
	return platform.Readership{Person: true, PrivateThread: true}, nil
}

// isOpenToAll is false if anyone at all is kept out of the channel, by an overwrite or by their age.
func isOpenToAll(server *guild, channel *discordgo.Channel) bool {
	var allowed int64
	if at := slices.IndexFunc(server.Roles, func(r role) bool { return r.ID == channel.GuildID }); at >= 0 {
		allowed = server.Roles[at].Permissions
	}
	for _, overwrite := range channel.PermissionOverwrites {
		switch {
		case overwrite == nil:
		case overwrite.Deny&toRead != 0:
			return false
		case overwrite.ID == channel.GuildID:
			allowed |= overwrite.Allow
		}
	}
	return allowed&toRead == toRead && !channel.NSFW && !isVoice(channel)
}

// HasOnlyMembers is false for a voice channel, the only kind that guests are invited to.
func (a *adapter) HasOnlyMembers(ctx context.Context, place adapters.Place) (bool, error) {
	channel, err := a.known.channelByID(ctx, place.Channel)
	return err == nil && !isVoice(channel), err
}

func isForum(channel *discordgo.Channel) bool {
	return channel.Type == discordgo.ChannelTypeGuildForum || channel.Type == discordgo.ChannelTypeGuildMedia
}

func isVoice(channel *discordgo.Channel) bool {
	return channel.Type == discordgo.ChannelTypeGuildVoice || channel.Type == discordgo.ChannelTypeGuildStageVoice
}

// unlessHidden drops the errors which say that something does not exist, or not for the bot.
func unlessHidden(err error) error {
	if isAbsent(err) || statusOf(err) == http.StatusForbidden {
		return nil
	}
	return err
}
