package passages

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// Source is a set of files that need not be loaded yet.
type Source struct {
	// Digest must differ whenever a file's name, text or parts do.
	Digest string
	// Load is called only to build the index, on another goroutine. Its context ends
	// when no search waits for it any longer.
	Load func(context.Context) ([]File, error)
}

// Cache keeps the indexes that were used last. It is safe for concurrent use, and holds
// nothing before its first search.
type Cache struct {
	maxBytes int
	building chan struct{} // one build at a time bounds the peak of memory

	mu      sync.Mutex
	entries []*entry // the least recently used first
}

// entry is an index, or the build of one. The cache's mutex guards users and index.
type entry struct {
	digest string
	users  int
	cancel context.CancelFunc
	built  chan struct{} // closed once index or err is set
	index  *Index
	err    error
}

// NewCache returns a cache whose indexes take at most maxBytes. Only those being searched,
// and the last one used, can take it past that.
func NewCache(maxBytes int) *Cache {
	return &Cache{maxBytes: maxBytes, building: make(chan struct{}, 1)}
}

// Search is Index.Search on the source's index. Searches that need the same index wait for
// one build, which stops if they all give up. A failed build is not remembered.
func (c *Cache) Search(ctx context.Context, source Source, question string, budget int) ([]Passage, error) {
	e := c.acquire(ctx, source)
	defer c.release(e)
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-e.built:
	}
	if e.err != nil {
		return nil, e.err
	}
	return e.index.Search(ctx, question, budget)
}

// Close frees the indexes. Call it when no search is in progress.
func (c *Cache) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var err error
	for _, e := range c.entries {
		if e.index != nil {
			err = errors.Join(err, e.index.Close())
		}
	}
	c.entries = nil
	return err
}

func (c *Cache) acquire(ctx context.Context, source Source) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	var e *entry
	if at := slices.IndexFunc(c.entries, func(e *entry) bool { return e.digest == source.Digest }); at >= 0 {
		e = c.entries[at]
		c.remove(e)
	} else {
		e = &entry{digest: source.Digest, built: make(chan struct{})}
		ctx, e.cancel = context.WithCancel(context.WithoutCancel(ctx))
		go c.fill(ctx, e, source)
	}
	c.entries = append(c.entries, e)
	e.users++
	return e
}

func (c *Cache) fill(ctx context.Context, e *entry, source Source) {
	index, err := c.build(ctx, source)
	c.mu.Lock()
	defer c.mu.Unlock()
	defer close(e.built)
	e.index = index
	e.err = err
	switch {
	case err != nil:
		c.remove(e)
	case e.users == 0: // abandoned just as it finished
		_ = index.Close()
	default:
		c.evict()
	}
}

func (c *Cache) build(ctx context.Context, source Source) (index *Index, err error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case c.building <- struct{}{}:
	}
	defer func() {
		<-c.building
		// No turn's guard covers this goroutine, so a panic would end the process.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("index files: panic of type %T", cause)
		}
	}()
	files, err := source.Load(ctx)
	if err != nil {
		return nil, err
	}
	return Build(ctx, files)
}

func (c *Cache) release(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e.users--
	if e.users > 0 {
		return
	}
	e.cancel()
	if e.index == nil {
		c.remove(e)
	}
	c.evict()
}

// evict spares the last index used, so that one too large for the cache is not built for
// every question.
func (c *Cache) evict() {
	total := 0
	for _, e := range slices.Backward(slices.Clone(c.entries)) {
		if e.index == nil {
			continue
		}
		if total > 0 && total+e.index.Size() > c.maxBytes && e.users == 0 {
			c.remove(e)
			_ = e.index.Close() // nothing is written, so nothing can be lost
			continue
		}
		total += e.index.Size()
	}
}

func (c *Cache) remove(e *entry) {
	c.entries = slices.DeleteFunc(c.entries, func(other *entry) bool { return other == e })
}
