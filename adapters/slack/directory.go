package slack

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"time"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/pause"
)

const (
	maxCached = 10_000 // of each kind
	// failedLookupAge keeps a missing scope or an outage from costing a call per turn.
	failedLookupAge = 10 * time.Second
)

// keepFor is how long the outcome of a lookup is remembered.
func (a *adapter) keepFor(err error) time.Duration {
	if err != nil {
		return cmp.Or(pause.AskedBy(err), failedLookupAge)
	}
	return a.timing.directory
}

type account struct {
	platform.Profile
	team string // one that they belong to; empty if Slack names none
}

func (a *adapter) Person(ctx context.Context, _ adapters.Place, id string) (platform.Profile, error) {
	found, err := a.profiles.Get(ctx, id, a.lookUpPerson)
	return found.Profile, err
}

func (a *adapter) lookUpPerson(ctx context.Context, id string) (account, error) {
	self, err := a.identify(ctx)
	if err != nil {
		return account{}, err
	}
	user, err := a.api.GetUserInfoContext(ctx, id)
	if err != nil || user.ID == "" {
		return account{}, translate("users.info", cmp.Or(err, errIncompleteReply))
	}
	return account{self.profile(user), self.teamOf(user)}, nil
}

// teamOf prefers this workspace, for a person who is in several.
func (id identity) teamOf(user *slackapi.User) string {
	switch teams := user.Enterprise.Teams; {
	case slices.Contains(teams, id.workspace):
		return id.workspace
	case len(teams) > 0 && !slices.Contains(teams, user.TeamID):
		return teams[0]
	}
	return user.TeamID
}

// profile trusts the admin flags of this workspace's people alone: a visitor from
// a shared channel carries those of their own.
func (id identity) profile(user *slackapi.User) platform.Profile {
	member := slices.Contains(user.Enterprise.Teams, id.workspace)
	// On Enterprise Grid the team can be missing, or be the organisation.
	noHome := user.TeamID == "" || user.TeamID == id.enterprise
	here := user.TeamID == id.workspace || noHome && member
	colleague := member || id.enterprise != "" && (user.Enterprise.EnterpriseID == id.enterprise || user.TeamID == id.enterprise)
	admin := here && (user.IsAdmin || user.IsOwner || user.IsPrimaryOwner)
	if id.isOrgWide() {
		admin = colleague && (user.Enterprise.IsAdmin || user.Enterprise.IsOwner || user.Enterprise.IsPrimaryOwner)
	}
	outsider := user.IsStranger || (!here && !colleague)
	return platform.Profile{
		Name:     cmp.Or(user.Profile.DisplayName, user.Profile.RealName, user.RealName, user.Name),
		Zone:     user.TZ,
		Admin:    admin && !outsider && !user.Deleted,
		Guest:    user.IsRestricted || user.IsUltraRestricted,
		Outsider: outsider,
		Gone:     user.Deleted,
	}
}

type conversation struct {
	platform.Channel
	private bool
}

func (a *adapter) Channel(ctx context.Context, place adapters.Place) (platform.Channel, error) {
	found, err := a.channels.Get(ctx, place.Channel, a.lookUpChannel)
	return found.Channel, err
}

func (a *adapter) lookUpChannel(ctx context.Context, id string) (conversation, error) {
	channel, err := a.api.GetConversationInfoContext(ctx, &slackapi.GetConversationInfoInput{ChannelID: id})
	if err != nil || channel.ID == "" {
		return conversation{}, translate("conversations.info", cmp.Or(err, errIncompleteReply))
	}
	// Those who accept a pending invitation can read what was said before.
	shared := channel.IsExtShared || channel.IsPendingExtShared
	return conversation{platform.Channel{Name: channel.Name, Private: channel.IsPrivate, Shared: shared}, channel.IsPrivate}, nil
}

// maxResolved bounds the lookups that one text can cause.
const maxResolved = 50

var (
	mention   = regexp.MustCompile(`<(@|#|!subteam\^)([A-Z0-9]+)(?:\|@?([^<>]*))?>`)
	addressee = regexp.MustCompile(`<(?:@([A-Z0-9]+)|!(?:subteam\^|here|channel|everyone))`)
)

// mentionsOthers reads text as Slack sent it, where a typed "<" is escaped.
func mentionsOthers(source, bot string) bool {
	for _, match := range addressee.FindAllStringSubmatch(source, -1) {
		if match[1] != bot {
			return true
		}
	}
	return false
}

func (a *adapter) Resolve(ctx context.Context, place adapters.Place, text string) string {
	names := map[string]string{}
	return mention.ReplaceAllStringFunc(text, func(found string) string {
		parts := mention.FindStringSubmatch(found)
		kind, id, label := parts[1], parts[2], parts[3]
		if _, tried := names[id]; !tried && label == "" && len(names) < maxResolved {
			names[id] = a.nameOf(ctx, place, kind, id)
		}
		if kind != "#" {
			kind = "@"
		}
		return kind + cmp.Or(label, names[id], id)
	})
}

// nameOf is empty if the lookup fails.
func (a *adapter) nameOf(ctx context.Context, place adapters.Place, kind, id string) string {
	switch kind {
	case "@":
		profile, _ := a.Person(ctx, place, id)
		return profile.Name
	case "#":
		// The bot may be in a private channel whose name these readers cannot see.
		channel, _ := a.channels.Get(ctx, id, a.lookUpChannel)
		if channel.private && id != place.Channel {
			return ""
		}
		return channel.Name
	}
	handles, _ := a.handles.Get(ctx, "", a.lookUpHandles)
	return handles[id]
}
