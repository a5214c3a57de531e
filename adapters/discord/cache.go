package discord

import (
	"context"
	"errors"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/parley/parley/adapters"
)

// refusalAge keeps a lookup that Discord refuses from costing a call per message:
// too many refusals get an address banned.
const refusalAge = 10 * time.Second

// cache remembers lookups for a time. Callers who want the same key share one.
type cache[V any] struct {
	entries *lru.Cache[string, *cacheEntry[V]]
	age     time.Duration
}

type cacheEntry[V any] struct {
	done    chan struct{} // closed once the rest is set
	value   V
	err     error
	expires time.Time
}

func newCache[V any](size int, age time.Duration) *cache[V] {
	entries, _ := lru.New[string, *cacheEntry[V]](size) // it fails only for a size under 1
	return &cache[V]{entries: entries, age: age}
}

func (c *cache[V]) get(ctx context.Context, key string, look func(context.Context) (V, error)) (V, error) {
	if old, ok := c.entries.Get(key); ok && old.stale() {
		c.entries.Remove(key)
	}
	entry := &cacheEntry[V]{done: make(chan struct{})}
	if shared, ok, _ := c.entries.PeekOrAdd(key, entry); ok {
		entry = shared
	} else {
		// Others may be waiting for this lookup, so it outlives a caller who gives up.
		go c.fill(context.WithoutCancel(ctx), entry, look)
	}
	select {
	case <-entry.done:
		return entry.value, entry.err
	case <-ctx.Done():
		var zero V
		return zero, ctx.Err()
	}
}

func (c *cache[V]) fill(ctx context.Context, entry *cacheEntry[V], look func(context.Context) (V, error)) {
	defer close(entry.done)
	switch entry.value, entry.err = look(ctx); {
	case entry.err == nil:
		entry.expires = time.Now().Add(c.age)
	case isFinal(entry.err):
		entry.expires = time.Now().Add(refusalAge)
	}
}

// forget also drops a lookup in flight, whose answer may be from before a change.
func (c *cache[V]) forget(key string) { c.entries.Remove(key) }

func (c *cache[V]) forgetAll() { c.entries.Purge() }

func (e *cacheEntry[V]) stale() bool {
	select {
	case <-e.done:
		return !time.Now().Before(e.expires)
	default:
		return false
	}
}

// isFinal reports a refusal that another try would meet too.
func isFinal(err error) bool {
	_, refused := errors.AsType[*adapters.RefusedError](err)
	return refused || statusOf(err)/100 == 4
}
