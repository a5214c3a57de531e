package slack

import (
	"context"
	"errors"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/parley/parley/adapters"
)

const (
	maxCached = 10_000
	// failedLookupAge keeps a missing scope or an outage from costing a call per turn.
	failedLookupAge = 10 * time.Second
)

// cache remembers lookups, and has one in flight for each key.
type cache[T any] struct {
	entries *lru.Cache[string, cached[T]]
	flights singleflight.Group
}

// cached carries its own expiry, because the library's expiring cache starts a
// goroutine that cannot be stopped.
type cached[T any] struct {
	value   T
	err     error
	expires time.Time
}

func newCache[T any]() *cache[T] { return &cache[T]{entries: newLRU[cached[T]](maxCached)} }

func newLRU[T any](size int) *lru.Cache[string, T] {
	entries, _ := lru.New[string, T](size) // it fails only for a size below one
	return entries
}

func (c *cache[T]) get(ctx context.Context, key string, age time.Duration, lookUp func(context.Context, string) (T, error)) (T, error) {
	if entry, ok := c.fresh(key); ok {
		return entry.value, entry.err
	}
	// Others may be waiting for this lookup, so it outlives a caller who gives up.
	flight := c.flights.DoChan(key, func() (any, error) {
		entry, ok := c.fresh(key)
		if !ok {
			entry.value, entry.err = lookUp(context.WithoutCancel(ctx), key)
			entry.expires = time.Now().Add(keepFor(age, entry.err))
			c.entries.Add(key, entry)
		}
		return entry.value, entry.err
	})
	select {
	case result := <-flight:
		value, _ := result.Val.(T)
		return value, result.Err
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}

func (c *cache[T]) fresh(key string) (cached[T], bool) {
	entry, ok := c.entries.Get(key)
	return entry, ok && time.Now().Before(entry.expires)
}

func keepFor(age time.Duration, err error) time.Duration {
	if limited, ok := errors.AsType[*adapters.RateLimitError](err); ok {
		return limited.RetryAfter
	} else if err != nil {
		return failedLookupAge
	}
	return age
}
