package fakes

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// slackPlannedFault befalls one call. A method's faults are used up in the
// order in which they were planned.
type slackPlannedFault struct {
	refusal       *slackAnswer
	loseResponse  bool
	before, after *SlackHold
}

func (s *Slack) plan(name string, n int, fault slackPlannedFault) {
	s.locked(func() {
		method := s.method(name)
		method.faults = append(method.faults, slices.Repeat([]slackPlannedFault{fault}, n)...)
	})
}

// Fail answers a method's next n calls with a Slack error, such as "msg_too_long".
func (s *Slack) Fail(method string, n int, code string) {
	s.plan(method, n, slackPlannedFault{refusal: &slackAnswer{Error: code}})
}

// FailStatus answers the next n calls with an HTTP status. Refusals lists a
// 503 as "http_503".
func (s *Slack) FailStatus(method string, n, status int) {
	s.plan(method, n, slackPlannedFault{refusal: &slackAnswer{Error: fmt.Sprint("http_", status), status: status}})
}

// Throttle answers the next n calls with 429 and Retry-After.
func (s *Slack) Throttle(method string, n int, retryAfter time.Duration) {
	s.plan(method, n, slackPlannedFault{refusal: new(slackRateLimited(retryAfter))})
}

// LoseResponse carries out the next n calls, then drops their connections.
func (s *Slack) LoseResponse(method string, n int) {
	s.plan(method, n, slackPlannedFault{loseResponse: true})
}

// Pass lets n calls through, so that the fault planned next hits a later one.
func (s *Slack) Pass(method string, n int) { s.plan(method, n, slackPlannedFault{}) }

// ClearFaults forgets the faults that a method has not met yet.
func (s *Slack) ClearFaults(method string) {
	s.locked(func() { s.method(method).faults = nil })
}

// SlackHold keeps one call waiting until Release, or the end of the test.
type SlackHold struct {
	slack    *Slack
	reached  atomic.Bool
	released chan struct{}
	once     sync.Once
}

// HoldBefore stops the next call before its effect. On release it takes
// effect even if its client has died, like a request delayed on the way.
func (s *Slack) HoldBefore(method string) *SlackHold {
	hold := &SlackHold{slack: s, released: make(chan struct{})}
	s.plan(method, 1, slackPlannedFault{before: hold})
	return hold
}

// HoldAfter carries out the next call and withholds its response.
func (s *Slack) HoldAfter(method string) *SlackHold {
	hold := &SlackHold{slack: s, released: make(chan struct{})}
	s.plan(method, 1, slackPlannedFault{after: hold})
	return hold
}

// WaitReached blocks until a call is being held.
func (h *SlackHold) WaitReached() {
	h.slack.t.Helper()
	h.slack.Wait("a call to reach its hold", h.reached.Load)
}

// Release lets the call go on. It may be called more than once.
func (h *SlackHold) Release() { h.once.Do(func() { close(h.released) }) }

func (h *SlackHold) block() {
	if h == nil {
		return
	}
	h.reached.Store(true)
	h.slack.changes.notify()
	select {
	case <-h.released:
	case <-h.slack.ctx.Done():
	}
}
