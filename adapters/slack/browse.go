package slack

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

const (
	// browsesPerMinute is of a method's 50 calls. A read of a top level takes two.
	browsesPerMinute = 20
	// threadReach is how many of a channel's latest messages are searched for threads, as
	// Slack has no list of the active ones.
	threadReach     = 500
	channelPageSize = 999
)

var channelReference = regexp.MustCompile(`^(?:<?#|\S*/archives/)?([CDG][A-Z0-9]{6,})(?:$|[|>/?])`)

func (a *adapter) FindChannel(ctx context.Context, _ adapters.Place, _, typed string) (adapters.Place, error) {
	self, err := a.installation.identify(ctx)
	if err != nil {
		return adapters.Place{}, err
	}
	if parts := channelReference.FindStringSubmatch(typed); parts != nil {
		return self.place(parts[1]), nil
	}
	teams, err := a.installation.teamsToList(ctx)
	if err != nil {
		return adapters.Place{}, err
	}
	var named []string
	for _, team := range teams {
		id, err := a.channelNamed(ctx, team, strings.TrimPrefix(typed, "#"))
		if err != nil {
			return adapters.Place{}, err
		}
		if id != "" && !slices.Contains(named, id) {
			named = append(named, id)
		}
	}
	// Several workspaces of an organisation may each have a channel of that name, and
	// to read the wrong one would mislead the asker.
	if len(named) != 1 {
		return adapters.Place{}, nil
	}
	return self.place(named[0]), nil
}

// channelNamed searches only the channels that the bot is in, since it can read no other.
func (a *adapter) channelNamed(ctx context.Context, team, name string) (id string, err error) {
	query := &slackapi.GetConversationsForUserParameters{Types: []string{"public_channel", "private_channel"}, Limit: channelPageSize, TeamID: team}
	for range maxPages {
		channels, next, err := a.api.GetConversationsForUserContext(ctx, query)
		if err != nil {
			return "", translate("users.conversations", err)
		}
		for i := range channels {
			if strings.EqualFold(channels[i].Name, name) {
				return channels[i].ID, nil
			}
		}
		if next == "" {
			break
		}
		query.Cursor = next
	}
	return "", nil
}

func (a *adapter) ActiveThreads(ctx context.Context, channel adapters.Place, span platform.Span) ([]string, error) {
	lastReply := map[string]string{}
	var threads []string
	scanned := 0
	_, err := a.web.scan(ctx, channel, "", span.Before, threadReach, func(m *listed) bool {
		if m.LatestReply != "" && isBetween(m.LatestReply, span.After, "") {
			threads = append(threads, m.TS)
			lastReply[m.TS] = m.LatestReply
		}
		scanned++
		return scanned < threadReach
	})
	slices.SortFunc(threads, func(a, b string) int { return compareTimestamps(lastReply[b], lastReply[a]) })
	return threads, err
}

func (a *adapter) Permalink(ctx context.Context, place adapters.Place, id string) string {
	var site string
	if self, err := a.installation.identify(ctx); err == nil {
		site = strings.TrimSuffix(self.site, "/")
	}
	link := cmp.Or(site, "https://slack.com") + "/archives/" + place.Channel + "/p" + strings.Replace(id, ".", "", 1)
	if place.Thread == "" || place.Thread == id {
		return link
	}
	return link + "?thread_ts=" + url.QueryEscape(place.Thread)
}

// BrowseBudget has two pools, as RecallBudget does.
func (*adapter) BrowseBudget(place adapters.Place) platform.Budget {
	if place.Thread == "" {
		return platform.Budget{Pool: "browse-top-levels", Uses: browsesPerMinute / 2, Window: time.Minute}
	}
	return platform.Budget{Pool: "browse-threads", Uses: browsesPerMinute, Window: time.Minute}
}
