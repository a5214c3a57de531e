package discord

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/bwmarrin/discordgo"
	"golang.org/x/sync/errgroup"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

const (
	// maxSearchedServers bounds the search for the servers that a person shares with
	// the bot, which takes a call for each.
	maxSearchedServers = 100
	searchesAtOnce     = 4

	guestFlag discordgo.MemberFlags = 1 << 4
)

func (a *adapter) Person(ctx context.Context, place adapters.Place, id string) (platform.Profile, error) {
	servers, err := a.serversOf(ctx, place, id)
	if err != nil {
		return platform.Profile{}, fmt.Errorf("look up a person's servers: %w", err)
	}
	profile := platform.Profile{Outsider: len(servers) == 0, Gone: len(servers) == 0}
	var only string
	if len(servers) == 1 {
		only = servers[0]
		member, allowed, err := a.known.permissionsOf(ctx, only, id, nil)
		if err != nil {
			return platform.Profile{}, fmt.Errorf("look up a person's rights: %w", err)
		}
		profile.Admin = allowed&discordgo.PermissionManageGuild != 0
		profile.Gone = member == nil
		profile.Guest = member != nil && member.Flags&guestFlag != 0
	}
	if place.Workspace == "" {
		profile.Workspaces = servers
	}
	if profile.Name, err = a.known.displayName(ctx, only, id); err != nil {
		return platform.Profile{}, fmt.Errorf("look up a person's name: %w", err)
	}
	return profile, nil
}

// Channel gives the category's ID.
func (a *adapter) Channel(ctx context.Context, place adapters.Place) (platform.Channel, error) {
	channel, err := a.known.channelByID(ctx, place.Channel)
	if err != nil {
		return platform.Channel{}, fmt.Errorf("look up a channel: %w", err)
	}
	served, err := a.servesOrWarns(ctx, cmp.Or(channel.GuildID, place.Workspace))
	if err != nil {
		return platform.Channel{}, err
	}
	private := slices.ContainsFunc(channel.PermissionOverwrites, func(overwrite *discordgo.PermissionOverwrite) bool {
		// The role @everyone has its server's ID.
		return overwrite != nil && overwrite.ID == channel.GuildID && overwrite.Deny&discordgo.PermissionViewChannel != 0
	})
	return platform.Channel{Name: channel.Name, Category: channel.ParentID, Private: private, Foreign: !served}, nil
}

func (a *adapter) InGroup(ctx context.Context, place adapters.Place, person, group string) (bool, error) {
	servers, err := a.serversOf(ctx, place, person)
	if err != nil {
		return false, fmt.Errorf("look up a role: %w", err)
	}
	for _, server := range servers {
		member, err := a.known.memberOf(ctx, server, person)
		if err != nil {
			return false, fmt.Errorf("look up a role: %w", err)
		}
		if member != nil && (group == server || slices.Contains(member.Roles, group)) {
			return true, nil
		}
	}
	return false, nil
}

// displayName prefers the person's nickname in the server, if one is given.
func (l *lookups) displayName(ctx context.Context, guildID, id string) (string, error) {
	if guildID != "" {
		member, err := l.memberOf(ctx, guildID, id)
		if err != nil {
			return "", err
		}
		if member != nil && member.User != nil {
			return cmp.Or(member.Nick, member.User.DisplayName()), nil
		}
	}
	user, err := fetchCached(ctx, l.rest, l.users, "/users/"+url.PathEscape(id))
	if err != nil {
		return "", err
	}
	return user.DisplayName(), nil
}

// serversOf returns those that a person is in, of the place's server or, if it
// has none, of all that the bot serves.
func (a *adapter) serversOf(ctx context.Context, place adapters.Place, person string) (servers []string, err error) {
	candidates := []string{place.Workspace}
	if place.Workspace == "" {
		if candidates, err = a.known.joinedServers(ctx); err != nil {
			return nil, err
		}
	}
	if len(candidates) > maxSearchedServers {
		return nil, &adapters.RefusedError{Reason: fmt.Sprintf(
			"I am in more than %d servers, too many to tell which of them you are in. Ask me in a server.", maxSearchedServers)}
	}
	members := make([]*discordgo.Member, len(candidates))
	group, searching := errgroup.WithContext(ctx)
	group.SetLimit(searchesAtOnce)
	for i, server := range candidates {
		group.Go(func() (err error) {
			if err = searching.Err(); err == nil {
				members[i], err = a.known.memberOf(searching, server, person)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, member := range members {
		if member != nil {
			servers = append(servers, candidates[i])
		}
	}
	if place.Workspace == "" {
		return a.servedAmong(ctx, servers)
	}
	return servers, nil
}

type joinedServer struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// listServers stops at one more than can be searched.
func (l *lookups) listServers(ctx context.Context) ([]joinedServer, error) {
	return l.joined.Get(ctx, "", func(ctx context.Context, _ string) ([]joinedServer, error) {
		return fetch[[]joinedServer](ctx, l.rest, fmt.Sprint("/users/@me/guilds?limit=", maxSearchedServers+1))
	})
}

// joinedServers returns the IDs of listServers.
func (l *lookups) joinedServers(ctx context.Context) (ids []string, err error) {
	servers, err := l.listServers(ctx)
	for _, server := range servers {
		ids = append(ids, server.ID)
	}
	return ids, err
}
