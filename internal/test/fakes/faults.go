package fakes

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// fault befalls one call, which is otherwise given an Answer.
type fault[Answer any] struct {
	Refusal       *Answer
	LoseResponse  bool
	before, After *Hold
}

// Endpoint counts the calls of one method or route. Its faults are used up in the
// order in which they were planned.
type Endpoint[Answer any] struct {
	faults []fault[Answer]
	calls  int
}

// Faulty is a service on whose endpoints a test can plan faults, by Name.
type Faulty[Name, Answer any] struct {
	*service
	// Find panics on a misspelt name.
	Find func(Name) *Endpoint[Answer]
}

// Begin comes before any other method. ctx must end with the test.
func (f *Faulty[Name, Answer]) Begin(ctx context.Context, t testing.TB) {
	f.service = &service{T: t, Ctx: ctx}
}

// BeginBeside is Begin for a fake that shares state with another, and so its lock and its waiters.
func (f *Faulty[Name, Answer]) BeginBeside(other *Faulty[Name, Answer]) { f.service = other.service }

func (f *Faulty[Name, Answer]) plan(name Name, n int, planned fault[Answer]) {
	f.Locked(func() {
		at := f.Find(name)
		at.faults = append(at.faults, slices.Repeat([]fault[Answer]{planned}, n)...)
	})
}

func (f *Faulty[Name, Answer]) Refuse(name Name, n int, answer Answer) {
	f.plan(name, n, fault[Answer]{Refusal: &answer})
}

// Arrive counts a call, and returns its fault once any hold before it is released.
func (f *Faulty[Name, Answer]) Arrive(name Name) (next fault[Answer]) {
	f.Change(func() {
		at := f.Find(name)
		if at.calls++; len(at.faults) > 0 {
			next, at.faults = at.faults[0], at.faults[1:]
		}
	})
	next.before.Block()
	return next
}

// Calls counts the calls that have arrived, refused and held ones too.
func (f *Faulty[Name, Answer]) Calls(name Name) int {
	f.Mu.Lock()
	defer f.Mu.Unlock()
	return f.Find(name).calls
}

// LoseResponse carries out the next n calls, then drops their connections.
func (f *Faulty[Name, Answer]) LoseResponse(name Name, n int) {
	f.plan(name, n, fault[Answer]{LoseResponse: true})
}

// Pass lets n calls through, so that the fault planned next hits a later one.
func (f *Faulty[Name, Answer]) Pass(name Name, n int) { f.plan(name, n, fault[Answer]{}) }

// ClearFaults forgets the faults that no call has met yet.
func (f *Faulty[Name, Answer]) ClearFaults(name Name) {
	f.Locked(func() { f.Find(name).faults = nil })
}

// HoldBefore stops the next call before its effect. On release it takes
// effect even if its client has died, like a request delayed on the way.
func (f *Faulty[Name, Answer]) HoldBefore(name Name) *Hold {
	hold := &Hold{service: f.service, released: make(chan struct{})}
	f.plan(name, 1, fault[Answer]{before: hold})
	return hold
}

// HoldAfter carries out the next call and withholds its response.
func (f *Faulty[Name, Answer]) HoldAfter(name Name) *Hold {
	hold := &Hold{service: f.service, released: make(chan struct{})}
	f.plan(name, 1, fault[Answer]{After: hold})
	return hold
}

// Hold keeps one call waiting until Release, or the end of the test.
type Hold struct {
	service  *service
	reached  atomic.Bool
	released chan struct{}
	once     sync.Once
}

// WaitReached blocks until a call is being held.
func (h *Hold) WaitReached() {
	h.service.T.Helper()
	h.service.Wait("a call to reach its hold", h.reached.Load)
}

// Release lets the call go on. It may be called more than once.
func (h *Hold) Release() { h.once.Do(func() { close(h.released) }) }

func (h *Hold) Block() {
	if h == nil {
		return
	}
	h.reached.Store(true)
	h.service.Changes.Notify()
	select {
	case <-h.released:
	case <-h.service.Ctx.Done():
	}
}
