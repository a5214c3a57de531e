package console

import (
	"regexp"
	"slices"
	"strings"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/finder"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/names"
	"github.com/parley/parley/internal/text"
)

// channelIDs has the shape of a channel's ID on each platform.
var channelIDs = map[string]*regexp.Regexp{
	"slack":   regexp.MustCompile(`^[CG][A-Z]{0,15}[0-9][A-Z0-9]{0,15}$`),
	"discord": regexp.MustCompile(`^[0-9]{15,20}$`),
}

// knownChannels lists the team's channels that the bot has met or that have settings, as far as the visitor may see them.
func knownChannels(v *visit, shelf *library.Shelf) ([]names.Channel, error) {
	channels, err := v.Operator.Engine.Manage.Directory.Channels(v.ctx, v.Teams, v.Operator.Team)
	channels = slices.DeleteFunc(channels, func(channel names.Channel) bool { return channel.Direct })
	var keys []string
	met := map[string]bool{}
	for _, channel := range channels {
		keys = append(keys, channel.Key)
		met[channel.Key] = true
	}
	if among := v.Operator.Actor.Readable; among != nil {
		readable := among(keys...)
		channels = slices.DeleteFunc(channels, func(channel names.Channel) bool { return !readable[channel.Key] })
	}
	for key, set := range shelf.Channels() {
		if !met[key] {
			channels = append(channels, names.Channel{Key: key, Name: set.Label})
		}
	}
	slices.SortFunc(channels, func(a, b names.Channel) int {
		return strings.Compare(text.Fold(a.Name)+" "+a.Key, text.Fold(b.Name)+" "+b.Key)
	})
	return channels, err
}

// findChannel reads a channel's name, with or without "#", its ID or its link.
func findChannel(v *visit, shelf *library.Shelf, typed string) (names.Channel, error) {
	typed = strings.TrimSpace(typed)
	if id, isLink := finder.LinkedChannel(typed); isLink {
		typed = id
	}
	known, err := knownChannels(v, shelf)
	if err != nil {
		return names.Channel{}, err
	}
	name := text.Fold(strings.TrimPrefix(typed, "#"))
	var named []names.Channel
	var keys []string
	for _, channel := range known {
		if channel.Key == typed {
			return channel, nil
		}
		if name != "" && text.Fold(channel.Name) == name {
			named = append(named, channel)
			keys = append(keys, channel.Key)
		}
	}
	switch len(named) {
	case 0:
		return findChannelByID(v, known, typed)
	case 1:
		return named[0], nil
	}
	return names.Channel{}, refusal.New(refusal.Invalid, "Several channels are named %s. Give %s.", text.Quote(typed), text.Either(keys))
}

// findChannelByID reads PLATFORM:WORKSPACE:CHANNEL, or a channel's own ID where the team is
// one workspace. If the platform is connected, it must know the channel.
func findChannelByID(v *visit, known []names.Channel, typed string) (names.Channel, error) {
	workspace, id := v.Operator.Team, typed
	cut := strings.LastIndexByte(typed, ':')
	if cut >= 0 {
		workspace, id = locate.TeamKey(typed[:cut]), typed[cut+1:]
	} else if len(v.Teams[v.Teams.Name(v.Operator.Team)]) > 1 {
		return names.Channel{}, refusal.New(refusal.Invalid, "Pick a channel from the list. This team joins several workspaces, so an ID needs the channel's own first, as in T0123ABCD:C0123ABCD.")
	}
	platform, place, ok := placeOf(workspace + ":" + strings.ToUpper(id))
	at := locate.Rules{Teams: v.Teams}.Locate(platform, place, false)
	if i := slices.IndexFunc(known, func(channel names.Channel) bool { return channel.Key == at.Channel }); ok && i >= 0 {
		return known[i], nil
	}
	connected := v.reaches(platform, place.Workspace)
	// With no platform to ask, only capitals tell an ID from a name such as "gtm2025".
	shape := channelIDs[platform]
	if !ok || at.Team != v.Operator.Team || shape == nil || !shape.MatchString(place.Channel) || !connected && id != place.Channel {
		return names.Channel{}, refusal.New(refusal.Invalid, "%s is not a known name or the ID of a channel in this team. Pick one from the list, or give its ID: Slack shows that in the channel's details, and Discord under Copy Channel ID.", text.Quote(typed))
	}
	if !v.Operator.Actor.Readable.Has(at.Channel) {
		return names.Channel{}, refusal.New(refusal.Forbidden, "%s is no channel that you can read in chat.", text.Quote(typed))
	}
	channel := names.Channel{Key: at.Channel, Name: channelNames(v, at.Channel)[at.Channel]}
	if connected && channel.Name == "" {
		return channel, refusal.New(refusal.Invalid, "The bot could not find the channel %s. Check the ID, invite the bot if the channel is private, and try again.", text.Quote(typed))
	}
	return channel, nil
}
