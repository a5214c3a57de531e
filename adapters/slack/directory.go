package slack

import (
	"cmp"
	"context"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/internal/cache"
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

// directory looks up people, channels and user groups, and remembers the answers.
type directory struct {
	web          *webAPI
	installation *installation

	profiles   *cache.Lookups[account]
	channels   *cache.Lookups[platform.Channel]
	groups     *cache.Lookups[[]string]          // of members
	handles    *cache.Lookups[map[string]string] // of groups
	groupTeams *lru.Cache[string, string]        // where each group was found
}

func newDirectory(web *webAPI, installation *installation, keepFor func(error) time.Duration) *directory {
	return &directory{
		web:          web,
		installation: installation,
		profiles:     cache.NewLookups[account](maxCached, keepFor),
		channels:     cache.NewLookups[platform.Channel](maxCached, keepFor),
		groups:       cache.NewLookups[[]string](maxCached, keepFor),
		handles:      cache.NewLookups[map[string]string](maxCached, keepFor),
		groupTeams:   cache.NewLRU[string](maxCached),
	}
}

type account struct {
	platform.Profile
	team string // one that they belong to; empty if Slack names none
}

func (d *directory) Person(ctx context.Context, _ adapters.Place, id string) (platform.Profile, error) {
	found, err := d.accountOf(ctx, id)
	return found.Profile, err
}

func (d *directory) accountOf(ctx context.Context, id string) (account, error) {
	return d.profiles.Get(ctx, id, d.lookUpPerson)
}

func (d *directory) lookUpPerson(ctx context.Context, id string) (account, error) {
	self, err := d.installation.identify(ctx)
	if err != nil {
		return account{}, err
	}
	user, err := d.web.api.GetUserInfoContext(ctx, id)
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

func (d *directory) Channel(ctx context.Context, place adapters.Place) (platform.Channel, error) {
	return d.channels.Get(ctx, place.Channel, d.lookUpChannel)
}

func (d *directory) lookUpChannel(ctx context.Context, id string) (platform.Channel, error) {
	channel, err := d.web.channelNow(ctx, id)
	if err != nil {
		return platform.Channel{}, err
	}
	// Those who accept a pending invitation can read what was said before.
	shared := channel.IsExtShared || channel.IsPendingExtShared
	return platform.Channel{Name: channel.Name, Private: channel.IsPrivate, Shared: shared}, nil
}
