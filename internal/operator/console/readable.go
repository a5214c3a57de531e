package console

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/access"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/names"
)

const (
	// readershipLife is how long the platform's word on who reads a channel holds.
	readershipLife = 3 * time.Minute
	maxReaderships = 50_000
	// readershipPatience is how long one page waits for the platform, in all.
	readershipPatience = 5 * time.Second
	lookupsAtOnce      = 8
)

type reading struct{ person, channel string }

type readership struct {
	reads bool
	until time.Time
}

// readerships spares the platform a lookup for each channel on each page.
type readerships = lru.Cache[reading, readership]

func newReaderships() *readerships {
	cache, _ := lru.New[reading, readership](maxReaderships) // it fails only for a size below one
	return cache
}

// readableBy returns the channels that a person may be shown in this visit. What the platform
// does not confirm in time is withheld, and the page says so.
func (v *visit) readableBy(visitor access.Visitor) library.Readable {
	deadline := sync.OnceValue(func() time.Time { return time.Now().Add(readershipPatience) })
	return func(channels ...string) map[string]bool {
		ctx, cancel := context.WithDeadline(v.ctx, deadline())
		defer cancel()
		channels = slices.Compact(slices.Sorted(slices.Values(channels)))
		reads := make([]bool, len(channels))
		var lookups errgroup.Group
		lookups.SetLimit(lookupsAtOnce)
		for i, channel := range channels {
			lookups.Go(func() (err error) {
				reads[i], err = v.reads(ctx, visitor, channel)
				return err
			})
		}
		if err := lookups.Wait(); err != nil && !v.withheld.Swap(true) {
			v.Logger.Warn("could not tell whether a person can read a channel, so it is withheld", "error", err)
		}
		readable := map[string]bool{}
		for i, channel := range channels {
			readable[channel] = reads[i]
		}
		return readable
	}
}

// reads is false for a direct conversation, even the person's own, and for what is no channel of their team.
func (v *visit) reads(ctx context.Context, visitor access.Visitor, key string) (bool, error) {
	channel, ok := locate.ParseChannel(key)
	if !ok || key != channel.Key() || channel.Platform != visitor.Platform ||
		v.Teams.Of(channel.Platform, channel.Workspace) != visitor.Team || (names.Known{}).Channel(key).Direct {
		return false, nil
	}
	asked := reading{visitor.ID(), key}
	if known, ok := v.readerships.Get(asked); ok && time.Now().Before(known.until) {
		return known.reads, nil
	}
	reads, err := v.askReadership(ctx, channel.Platform, adapters.Place{Workspace: channel.Workspace, Channel: channel.ID}, visitor.Person.ID)
	if err == nil {
		v.readerships.Add(asked, readership{reads, time.Now().Add(readershipLife)})
	}
	return reads, err
}

// askReadership asks each app in the channel's workspace, since only some may be in a private channel.
func (v *visit) askReadership(ctx context.Context, name string, place adapters.Place, person string) (bool, error) {
	var failures error
	for _, adapter := range platform.Serving(v.Adapters, name, place.Workspace) {
		browser := platform.WithAbilities(adapter).Browser
		if browser == nil || ctx.Err() != nil {
			return false, ctx.Err()
		}
		readers, err := browser.Readership(ctx, place, person)
		if err == nil && readers.Person {
			return true, nil
		}
		failures = errors.Join(failures, err)
	}
	return false, failures
}
