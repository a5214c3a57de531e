// Package inflight counts an adapter's work in hand, so that Run can wait for it when it stops.
package inflight

import "sync"

// Group is safe for concurrent use. Its zero value is open.
type Group struct {
	mu     sync.RWMutex
	closed bool
	work   sync.WaitGroup
}

// Enter begins a piece of work, which must end with Leave. It is false once Close has been called.
func (g *Group) Enter() bool {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if g.closed {
		return false
	}
	g.work.Add(1)
	return true
}

// Leave ends what Enter began.
func (g *Group) Leave() { g.work.Done() }

// Go runs work in the background, and Close waits for it too. Call it only between Enter
// and Leave, or before Close can be called.
func (g *Group) Go(work func()) { g.work.Go(work) }

// Close turns new work away, and waits for the work in hand.
func (g *Group) Close() {
	g.mu.Lock()
	g.closed = true
	g.mu.Unlock()
	g.work.Wait()
}
