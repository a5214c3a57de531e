package bridge

import (
	"context"
	"errors"
	"sync"
)

// holdKey marks the context of a tool with the session that its turn holds.
type holdKey struct {
	core    *core
	session string
}

// hold runs do between a session's turns.
func (c *core) hold(ctx context.Context, id string, do func(context.Context) error) error {
	leave, err := c.wait(ctx, id)
	if err != nil {
		return err
	}
	defer leave()
	return c.engine.Hold(ctx, id, do)
}

// wait returns when the caller is first in line for a session. Only the first then
// polls the store for the lease, however many wait.
func (c *core) wait(ctx context.Context, id string) (leave func(), err error) {
	if ctx.Value(holdKey{c, id}) != nil {
		return nil, errors.New("a tool cannot wait for its own session; change Turn.State instead")
	}
	front := c.lines.count(id, +1)
	select {
	case front <- struct{}{}:
		return func() { <-front; c.lines.count(id, -1) }, nil
	case <-ctx.Done():
		c.lines.count(id, -1)
		return nil, context.Cause(ctx)
	}
}

// lines has a line for each session that a call holds or waits for.
type lines struct {
	mu        sync.Mutex
	bySession map[string]*line
}

type line struct {
	front  chan struct{} // has room for one
	length int
}

// count changes the length of a session's line, and returns its front.
func (l *lines) count(id string, change int) chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.bySession == nil {
		l.bySession = map[string]*line{}
	}
	if l.bySession[id] == nil {
		l.bySession[id] = &line{front: make(chan struct{}, 1)}
	}
	current := l.bySession[id]
	if current.length += change; current.length == 0 {
		delete(l.bySession, id)
	}
	return current.front
}
