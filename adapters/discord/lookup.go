package discord

import (
	"context"
	"net/http"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/internal/cache"
	"github.com/parley/parley/internal/platform/pause"
)

const (
	maxCached = 10_000 // of each kind
	// fixedAge is for what never changes, such as a thread's parent.
	fixedAge = 24 * time.Hour
	// layoutAge is for servers and channels, whose changes the gateway also reports.
	layoutAge = 5 * time.Minute
	// memberAge bounds how long a person keeps the rights of a role that was taken
	// away: the gateway reports that only with a privileged intent.
	memberAge = time.Minute
	// refusalAge keeps a lookup that Discord refuses from costing a call per message:
	// too many refusals get an address banned.
	refusalAge = 10 * time.Second
	briefLimit = 2 * time.Second
)

// lookups asks Discord about the bot, places and people, and remembers the answers. Callers
// share the values, and must not change them.
type lookups struct {
	rest *discordgo.Session

	self     *cache.Lookups[identity]
	places   *cache.Lookups[adapters.Place]
	channels *cache.Lookups[*discordgo.Channel]
	guilds   *cache.Lookups[*guild]
	members  *cache.Lookups[*discordgo.Member]
	users    *cache.Lookups[*discordgo.User]
	joined   *cache.Lookups[[]joinedServer]

	application *cache.Lookups[*applicationInfo]
	verdicts    *cache.Lookups[none] // on whether a server is served
	warnings    *cache.Lookups[none] // of servers that are not
}

func newLookups(rest *discordgo.Session) *lookups {
	return &lookups{
		rest:     rest,
		self:     newCache[identity](1, fixedAge),
		places:   newCache[adapters.Place](maxCached, fixedAge),
		channels: newCache[*discordgo.Channel](maxCached, layoutAge),
		guilds:   newCache[*guild](maxCached, layoutAge),
		members:  newCache[*discordgo.Member](maxCached, memberAge),
		users:    newCache[*discordgo.User](maxCached, layoutAge),
		joined:   newCache[[]joinedServer](1, layoutAge),

		application: newCache[*applicationInfo](1, layoutAge),
		verdicts:    cache.NewLookups[none](maxCached, keepVerdictFor),
		warnings:    newCache[none](maxCached, warningGap),
	}
}

func newCache[V any](size int, age time.Duration) *cache.Lookups[V] {
	return cache.NewLookups[V](size, func(err error) time.Duration { return keepFor(age, err) })
}

// keepFor remembers an answer for age, a refusal briefly, and no other failure.
func keepFor(age time.Duration, err error) time.Duration {
	switch {
	case err == nil:
		return age
	case isFinal(err):
		return refusalAge
	}
	return 0
}

// forgetOutdated forgets what an event has put out of date.
func (l *lookups) forgetOutdated(event string, about subject) {
	switch event {
	case "READY": // changes may have been missed
		l.channels.ForgetAll()
		l.guilds.ForgetAll()
	case "CHANNEL_UPDATE", "CHANNEL_DELETE", "THREAD_UPDATE", "THREAD_DELETE":
		l.channels.Forget(pathOfChannel(about.ID))
	case "GUILD_CREATE", "GUILD_UPDATE", "GUILD_DELETE":
		l.guilds.Forget(pathOfGuild(about.ID))
		l.joined.ForgetAll()
		l.application.ForgetAll() // so that the server is checked against its present settings
		l.verdicts.Forget(about.ID)
	case "GUILD_ROLE_CREATE", "GUILD_ROLE_UPDATE", "GUILD_ROLE_DELETE":
		l.guilds.Forget(pathOfGuild(about.GuildID))
	case "GUILD_MEMBER_UPDATE":
		l.members.Forget(pathOfMember(about.GuildID, about.User.ID))
	}
}

// guild is read into types of our own, because discordgo's Role lacks its tags.
type guild struct {
	OwnerID string `json:"owner_id"`
	Roles   []role `json:"roles"`
}

type role struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Permissions int64  `json:"permissions,string"`
	Tags        struct {
		BotID string `json:"bot_id"`
	} `json:"tags"`
}

func (l *lookups) channelByID(ctx context.Context, id string) (*discordgo.Channel, error) {
	return fetchCached(ctx, l.rest, l.channels, pathOfChannel(id))
}

func (l *lookups) guildByID(ctx context.Context, id string) (*guild, error) {
	return fetchCached(ctx, l.rest, l.guilds, pathOfGuild(id))
}

// memberOf returns nil for someone who is not in the server.
func (l *lookups) memberOf(ctx context.Context, guildID, userID string) (*discordgo.Member, error) {
	path := pathOfMember(guildID, userID)
	return l.members.Get(ctx, path, func(ctx context.Context, _ string) (*discordgo.Member, error) {
		member, err := fetch[discordgo.Member](ctx, l.rest, path)
		if code := errorCode(err); code == discordgo.ErrCodeUnknownMember || code == discordgo.ErrCodeUnknownUser {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		return &member, nil
	})
}

func fetchCached[T any](ctx context.Context, rest *discordgo.Session, from *cache.Lookups[*T], path string) (*T, error) {
	return from.Get(ctx, path, func(ctx context.Context, _ string) (*T, error) {
		value, err := fetch[T](ctx, rest, path)
		return &value, err
	})
}

// fetch reads from the API, waiting out one brief rate limit.
func fetch[T any](ctx context.Context, rest *discordgo.Session, path string) (T, error) {
	value, err := call[T](ctx, rest, http.MethodGet, path, nil)
	if wait := pause.AskedBy(err); wait > 0 && wait <= briefLimit && pause.For(ctx, wait) {
		return call[T](ctx, rest, http.MethodGet, path, nil)
	}
	return value, err
}
