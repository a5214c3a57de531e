package discord

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/internal/platform"
)

// warningGap is the least time between two warnings about one server.
const warningGap = time.Hour

// errForeign is a server that the application does not serve. It is an error so that
// a cache can forget it sooner than a server that is served.
var errForeign = errors.New("the server is foreign")

// gatekeeper decides which servers the bot works in.
type gatekeeper struct {
	known               *lookups
	log                 *slog.Logger
	servers, allowedIDs []string // as in Config
}

// keepVerdictFor is how long it is remembered whether a server is served.
func keepVerdictFor(err error) time.Duration {
	if errors.Is(err, errForeign) {
		return memberAge
	}
	return keepFor(layoutAge, err)
}

// serves reports whether the bot may work in a server. Anyone can add a public
// application to a server of their own, where it would answer at the operator's cost.
func (g *gatekeeper) serves(ctx context.Context, server string) (bool, error) {
	if slices.Contains(g.servers, server) || slices.Contains(g.allowedIDs, server) {
		return true, nil
	}
	_, err := g.known.verdicts.Get(ctx, server, g.checkServer)
	switch {
	case err == nil:
		return true, nil
	case errors.Is(err, errForeign):
		return false, nil
	case isFinal(err):
		return false, fmt.Errorf("check a server: %w", err)
	}
	return false, fmt.Errorf("check a server: %w: %w", platform.ErrTryLater, err)
}

// checkServer returns errForeign only if every lookup has succeeded.
func (g *gatekeeper) checkServer(ctx context.Context, server string) (none, error) {
	application, err := fetchCached(ctx, g.known.rest, g.known.application, "/applications/@me")
	// An application counts as public unless Discord says otherwise.
	if err != nil || application.Public != nil && !*application.Public {
		return none{}, err
	}
	hasOwner, ownerErr := g.hasAnyMember(ctx, server, application.owners())
	if hasOwner {
		return none{}, nil
	}
	allowed, allowedErr := g.holdsAllowedID(ctx, server)
	if allowed {
		return none{}, nil
	}
	if err := errors.Join(ownerErr, allowedErr); err != nil {
		return none{}, err
	}
	return none{}, errForeign
}

// servesOrWarns is serves for a server in which someone wants an answer.
func (g *gatekeeper) servesOrWarns(ctx context.Context, server string) (bool, error) {
	served, err := g.serves(ctx, server)
	if served || err != nil {
		return served, err
	}
	_, err = g.known.warnings.Get(ctx, server, func(context.Context, string) (none, error) {
		g.log.Warn("refused a server: the application is public, and its owner is not a member there", "server", server, "fix", g.LetInAdvice(server))
		return none{}, nil
	})
	return false, err
}

// servedAmong leaves out the servers that are not served.
func (g *gatekeeper) servedAmong(ctx context.Context, servers []string) ([]string, error) {
	var kept []string
	for _, server := range servers {
		served, err := g.servesOrWarns(ctx, server)
		if err != nil {
			return nil, err
		}
		if served {
			kept = append(kept, server)
		}
	}
	return kept, nil
}

func (g *gatekeeper) Workspaces(ctx context.Context) ([]platform.Workspace, error) {
	servers, err := g.known.listServers(ctx)
	if err != nil {
		return nil, fmt.Errorf("list servers: %w", err)
	}
	var workspaces []platform.Workspace
	for _, server := range servers {
		served, err := g.serves(ctx, server.ID)
		if err != nil {
			return nil, err
		}
		workspaces = append(workspaces, platform.Workspace{ID: server.ID, Name: server.Name, Foreign: !served})
	}
	return workspaces, nil
}

// LetInAdvice repeats the servers that are listed already, so that the line can be pasted.
func (g *gatekeeper) LetInAdvice(servers ...string) string {
	all := slices.Concat(g.servers, servers)
	return fmt.Sprintf("to serve there, set discord.servers: put `servers: [%s]` under `discord:`, or set PARLEY_DISCORD_SERVERS=%s",
		strings.Join(all, ", "), strings.Join(all, ","))
}

// owners leaves out people who were invited to the team and have not accepted.
func (o *applicationInfo) owners() []string {
	if o.Team == nil {
		return []string{o.Owner.ID}
	}
	owners := []string{o.Team.OwnerID}
	for _, member := range o.Team.Members {
		if member != nil && member.User != nil && member.MembershipState == discordgo.MembershipStateAccepted {
			owners = append(owners, member.User.ID)
		}
	}
	return owners
}

// hasAnyMember reports whether one of the people is in a server.
func (g *gatekeeper) hasAnyMember(ctx context.Context, server string, people []string) (bool, error) {
	found, err := g.known.guildByID(ctx, server)
	if err != nil {
		return false, err
	}
	if slices.Contains(people, found.OwnerID) {
		return true, nil
	}
	for _, person := range people {
		member, err := g.known.memberOf(ctx, server, person)
		if member != nil || err != nil {
			return member != nil, err
		}
	}
	return false, nil
}

// holdsAllowedID reports whether an access rule allows one of a server's roles,
// categories, channels or open threads.
func (g *gatekeeper) holdsAllowedID(ctx context.Context, server string) (bool, error) {
	allowed := g.allowedIDs
	if len(allowed) == 0 {
		return false, nil
	}
	found, err := g.known.guildByID(ctx, server)
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(found.Roles, func(r role) bool { return slices.Contains(allowed, r.ID) }) {
		return true, nil
	}
	isAllowed := func(channel subject) bool { return slices.Contains(allowed, channel.ID) }
	channels, err := fetch[[]subject](ctx, g.known.rest, pathOfGuild(server)+"/channels")
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(channels, isAllowed) {
		return true, nil
	}
	active, err := fetch[struct{ Threads []subject }](ctx, g.known.rest, pathOfGuild(server)+"/threads/active")
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(active.Threads, isAllowed), nil
}
