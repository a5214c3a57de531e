package slack

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

const (
	maxProfiles = 10_000
	// failedLookupAge keeps a missing scope or an outage from costing a call per turn.
	failedLookupAge = 10 * time.Second
)

// cachedProfile carries its own expiry, because the library's expiring cache
// starts a goroutine that cannot be stopped.
type cachedProfile struct {
	profile platform.Profile
	err     error
	expires time.Time
}

func (a *adapter) Person(ctx context.Context, _ adapters.Place, id string) (platform.Profile, error) {
	if cached, ok := a.freshProfile(id); ok {
		return cached.profile, cached.err
	}
	// Others may be waiting for this lookup, so it outlives a caller who gives up.
	lookup := a.lookups.DoChan(id, func() (any, error) {
		cached, ok := a.freshProfile(id)
		if !ok {
			cached = a.lookUp(context.WithoutCancel(ctx), id)
			a.profiles.Add(id, cached)
		}
		return cached.profile, cached.err
	})
	select {
	case result := <-lookup:
		profile, _ := result.Val.(platform.Profile)
		return profile, result.Err
	case <-ctx.Done():
		return platform.Profile{}, ctx.Err()
	}
}

func (a *adapter) freshProfile(id string) (cachedProfile, bool) {
	cached, ok := a.profiles.Get(id)
	return cached, ok && time.Now().Before(cached.expires)
}

func (a *adapter) lookUp(ctx context.Context, id string) cachedProfile {
	user, err := a.api.GetUserInfoContext(ctx, id)
	if err = translate("users.info", err); err != nil {
		age := failedLookupAge
		if limited, ok := errors.AsType[*adapters.RateLimitError](err); ok {
			age = limited.RetryAfter
		}
		return cachedProfile{err: err, expires: time.Now().Add(age)}
	}
	name := cmp.Or(user.Profile.DisplayName, user.Profile.RealName, user.RealName, user.Name)
	return cachedProfile{profile: platform.Profile{Name: name}, expires: time.Now().Add(a.timing.profile)}
}
