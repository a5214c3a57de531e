package slack

import (
	"context"
	"slices"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

const (
	// recallsPerMinute leaves half of a method's 50 calls to turns.
	recallsPerMinute = 25
	directsPageSize  = 500
)

// RecallBudget has two pools, as Slack counts conversations.history and conversations.replies apart.
func (*adapter) RecallBudget(place adapters.Place) platform.Budget {
	pool := "recall-top-levels"
	if place.Thread != "" {
		pool = "recall-threads"
	}
	return platform.Budget{Pool: pool, Uses: recallsPerMinute, Window: time.Minute}
}

// Directs goes through each team in turn. Its cursor is the team, a space, and Slack's cursor.
func (a *adapter) Directs(ctx context.Context, cursor string) (places []adapters.Place, next string, err error) {
	self, err := a.installation.identify(ctx)
	if err != nil {
		return nil, "", err
	}
	teams, err := a.installation.teamsToList(ctx)
	team, page, _ := strings.Cut(cursor, " ")
	at, stillListed := slices.BinarySearch(teams, team)
	if at == len(teams) {
		return nil, "", err
	}
	query := &slackapi.GetConversationsParameters{Types: []string{"im"}, TeamID: teams[at], Limit: directsPageSize, ExcludeArchived: true}
	if stillListed {
		query.Cursor = page
	}
	channels, next, err := a.api.GetConversationsContext(ctx, query)
	for i := range channels {
		if !slices.Contains(slackAccounts, channels[i].User) {
			places = append(places, self.place(channels[i].ID))
		}
	}
	if next != "" {
		next = teams[at] + " " + next
	} else if at+1 < len(teams) {
		next = teams[at+1] + " "
	}
	return places, next, translate("conversations.list", err)
}

func (a *adapter) Recall(ctx context.Context, place adapters.Place, since time.Time) ([]platform.Recalled, error) {
	self, err := a.installation.identify(ctx)
	if err != nil {
		return nil, err
	}
	var found []platform.Recalled
	after := a.IDAt(since)
	_, err = a.web.scan(ctx, place, after, "", pageSize, func(m *listed) bool {
		own := self.wrote(&m.message)
		read, ok := m.read(*self, place)
		// A reply that was also sent to the channel is read with its thread.
		if ok && read.Place == place && (own || m.byPerson(*self)) {
			found = append(found, platform.Recalled{
				Message: read, Own: own, Key: m.Metadata.Payload.Key, Replied: slices.Contains(m.Repliers, self.user),
			})
		}
		return true
	})
	slices.SortFunc(found, func(a, b platform.Recalled) int { return a.Sent.Compare(b.Sent) })
	return found, err
}
