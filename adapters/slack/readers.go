package slack

import (
	"context"
	"errors"
	"slices"
	"time"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/internal/cache"
	"github.com/parley/parley/internal/platform"
)

const (
	peoplePageSize = 1000
	// maxSingleLookups is how many of a channel's people are looked up one by one.
	// A larger channel takes the workspace's whole list.
	maxSingleLookups = 10
	listTimeout      = time.Minute
)

var errTooManyPeople = errors.New("slack: too many people to list")

// readership finds out who can read a channel. It asks afresh each time who is in the
// channel and whether that is private, so that a change holds at once.
type readership struct {
	web          *webAPI
	installation *installation
	fullMembers  *cache.Lookups[map[string]bool] // of the workspace
}

func (r *readership) Readership(ctx context.Context, place adapters.Place, person string) (platform.Readership, error) {
	channel, err := r.web.channelNow(ctx, place.Channel)
	if errorCode(err) == "channel_not_found" {
		return platform.Readership{}, nil
	}
	switch {
	case err != nil:
		return platform.Readership{}, err
	case channel.IsIM:
		return platform.Readership{Person: channel.User == person}, nil
	case !channel.IsMember && !channel.IsMpIM:
		return platform.Readership{}, nil
	}
	readers := platform.Readership{Everyone: isPublic(channel)}
	if readers.Everyone {
		readers.Person, err = r.isFullMember(ctx, person)
		if readers.Person || err != nil {
			return readers, err
		}
	}
	people, err := r.peopleIn(ctx, place.Channel)
	readers.Person = slices.Contains(people, person)
	return readers, err
}

func isPublic(channel *slackapi.Channel) bool {
	return channel.IsChannel && !channel.IsPrivate && !channel.IsMpIM && !channel.IsGroup
}

func (r *readership) HasOnlyMembers(ctx context.Context, place adapters.Place) (bool, error) {
	if self, err := r.installation.identify(ctx); err != nil || self.isOrgWide() {
		return false, err // hasFullMember counts nobody
	}
	channel, err := r.web.channelNow(ctx, place.Channel)
	if err != nil || channel.IsShared || channel.IsOrgShared || channel.IsExtShared || channel.IsPendingExtShared {
		return false, err
	}
	people, err := r.peopleIn(ctx, place.Channel)
	if err != nil {
		return false, err
	}
	if len(people) > maxSingleLookups {
		listed, err := r.fullMembers.Get(ctx, "", r.listFullMembers)
		if err != nil {
			return false, err
		}
		people = slices.DeleteFunc(people, func(id string) bool { return listed[id] })
	}
	if len(people) > maxSingleLookups {
		return false, nil
	}
	for _, id := range people {
		if full, err := r.isFullMember(ctx, id); !full || err != nil {
			return false, err
		}
	}
	return true, nil
}

func (r *readership) peopleIn(ctx context.Context, channel string) (people []string, err error) {
	query := &slackapi.GetUsersInConversationParameters{ChannelID: channel, Limit: peoplePageSize}
	for range maxPages {
		page, next, err := r.web.api.GetUsersInConversationContext(ctx, query)
		if err != nil {
			return nil, translate("conversations.members", err)
		}
		people = append(people, page...)
		if next == "" {
			return people, nil
		}
		query.Cursor = next
	}
	return nil, errTooManyPeople
}

func (r *readership) isFullMember(ctx context.Context, person string) (bool, error) {
	self, err := r.installation.identify(ctx)
	if err != nil {
		return false, err
	}
	user, err := r.web.api.GetUserInfoContext(ctx, person)
	if err != nil {
		return false, translate("users.info", err)
	}
	return self.hasFullMember(user), nil
}

func (r *readership) listFullMembers(ctx context.Context, _ string) (map[string]bool, error) {
	self, err := r.installation.identify(ctx)
	if err != nil {
		return nil, err
	}
	full := map[string]bool{}
	err = r.web.eachUser(ctx, "", func(user *slackapi.User) {
		// Someone who is deactivated reads nothing.
		full[user.ID] = self.hasFullMember(user) || user.Deleted
	})
	return full, err
}

// hasFullMember is false for a colleague from another workspace of the organisation, who
// cannot read this one's public channels. An app that is installed for the whole organisation
// has no one workspace, so it counts nobody.
func (id identity) hasFullMember(user *slackapi.User) bool {
	belongs := user.TeamID == id.workspace || slices.Contains(user.Enterprise.Teams, id.workspace)
	return belongs && !id.isOrgWide() && !user.IsRestricted && !user.IsUltraRestricted && !user.IsStranger
}
