package slack

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

// Who is in a channel, and whether it is private, is asked afresh for every read.

const (
	peoplePageSize = 1000
	// maxSingleLookups is how many of a channel's people are looked up one by one.
	// A larger channel takes the workspace's whole list.
	maxSingleLookups = 10
	listTimeout      = time.Minute
)

var errTooManyPeople = errors.New("slack: too many people to list")

func (a *adapter) Readership(ctx context.Context, place adapters.Place, person string) (platform.Readership, error) {
	channel, err := a.channelNow(ctx, place.Channel)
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
		if readers.Person, err = a.isFullMember(ctx, person); readers.Person || err != nil {
			return readers, err
		}
	}
	people, err := a.peopleIn(ctx, place.Channel)
	readers.Person = slices.Contains(people, person)
	return readers, err
}

func isPublic(channel *slackapi.Channel) bool {
	return channel.IsChannel && !channel.IsPrivate && !channel.IsMpIM && !channel.IsGroup
}

func (a *adapter) HasOnlyMembers(ctx context.Context, place adapters.Place) (bool, error) {
	if self, err := a.identify(ctx); err != nil || self.isOrgWide() {
		return false, err // hasFullMember counts nobody
	}
	channel, err := a.channelNow(ctx, place.Channel)
	if err != nil || channel.IsShared || channel.IsOrgShared || channel.IsExtShared || channel.IsPendingExtShared {
		return false, err
	}
	people, err := a.peopleIn(ctx, place.Channel)
	if err != nil {
		return false, err
	}
	if len(people) > maxSingleLookups {
		listed, err := a.fullMembers.Get(ctx, "", a.listFullMembers)
		if err != nil {
			return false, err
		}
		people = slices.DeleteFunc(people, func(id string) bool { return listed[id] })
	}
	if len(people) > maxSingleLookups {
		return false, nil
	}
	for _, id := range people {
		if full, err := a.isFullMember(ctx, id); !full || err != nil {
			return false, err
		}
	}
	return true, nil
}

func (a *adapter) channelNow(ctx context.Context, id string) (*slackapi.Channel, error) {
	channel, err := a.api.GetConversationInfoContext(ctx, &slackapi.GetConversationInfoInput{ChannelID: id})
	if err != nil || channel.ID == "" {
		return nil, translate("conversations.info", cmp.Or(err, errIncompleteReply))
	}
	return channel, nil
}

func (a *adapter) peopleIn(ctx context.Context, channel string) (people []string, err error) {
	query := &slackapi.GetUsersInConversationParameters{ChannelID: channel, Limit: peoplePageSize}
	for range maxPages {
		page, next, err := a.api.GetUsersInConversationContext(ctx, query)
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

func (a *adapter) isFullMember(ctx context.Context, person string) (bool, error) {
	self, err := a.identify(ctx)
	if err != nil {
		return false, err
	}
	user, err := a.api.GetUserInfoContext(ctx, person)
	if err != nil {
		return false, translate("users.info", err)
	}
	return self.hasFullMember(user), nil
}

func (a *adapter) listFullMembers(ctx context.Context, _ string) (map[string]bool, error) {
	self, err := a.identify(ctx)
	if err != nil {
		return nil, err
	}
	full := map[string]bool{}
	err = a.eachUser(ctx, "", func(user *slackapi.User) {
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
