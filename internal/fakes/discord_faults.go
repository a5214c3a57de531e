package fakes

import (
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// discordPlannedFault befalls one call. A route's faults are used up in the
// order in which they were planned.
type discordPlannedFault struct {
	refusal       *discordAnswer
	loseResponse  bool
	before, after *DiscordHold
}

func (d *Discord) plan(name DiscordRoute, n int, fault discordPlannedFault) {
	d.locked(func() {
		route := d.route(name)
		route.faults = append(route.faults, slices.Repeat([]discordPlannedFault{fault}, n)...)
	})
}

// Fail answers a route's next n calls with one of Discord's error codes, such as 50013.
func (d *Discord) Fail(route DiscordRoute, n, code int) {
	d.plan(route, n, discordPlannedFault{refusal: new(discordError(code))})
}

// FailStatus answers the next n calls with an HTTP status.
func (d *Discord) FailStatus(route DiscordRoute, n, status int) {
	d.plan(route, n, discordPlannedFault{refusal: new(discordStatus(status))})
}

// Throttle answers the next n calls with 429. The body has retryAfter to the
// millisecond, and the Retry-After header has it in whole seconds.
func (d *Discord) Throttle(route DiscordRoute, n int, retryAfter time.Duration) {
	d.plan(route, n, discordPlannedFault{refusal: new(discordRateLimited(http.Header{}, retryAfter, false))})
}

// LoseResponse carries out the next n calls, then drops their connections.
func (d *Discord) LoseResponse(route DiscordRoute, n int) {
	d.plan(route, n, discordPlannedFault{loseResponse: true})
}

// Pass lets n calls through, so that the fault planned next hits a later one.
func (d *Discord) Pass(route DiscordRoute, n int) { d.plan(route, n, discordPlannedFault{}) }

// ClearFaults forgets the faults that a route has not met yet.
func (d *Discord) ClearFaults(route DiscordRoute) {
	d.locked(func() { d.route(route).faults = nil })
}

// DiscordHold keeps one call waiting until Release, or the end of the test.
type DiscordHold struct {
	discord  *Discord
	reached  atomic.Bool
	released chan struct{}
	once     sync.Once
}

// HoldBefore stops the next call before its effect. On release it takes
// effect even if its client has died, like a request delayed on the way.
func (d *Discord) HoldBefore(route DiscordRoute) *DiscordHold {
	hold := &DiscordHold{discord: d, released: make(chan struct{})}
	d.plan(route, 1, discordPlannedFault{before: hold})
	return hold
}

// HoldAfter carries out the next call and withholds its response.
func (d *Discord) HoldAfter(route DiscordRoute) *DiscordHold {
	hold := &DiscordHold{discord: d, released: make(chan struct{})}
	d.plan(route, 1, discordPlannedFault{after: hold})
	return hold
}

// WaitReached blocks until a call is being held.
func (h *DiscordHold) WaitReached() {
	h.discord.t.Helper()
	h.discord.Wait("a call to reach its hold", h.reached.Load)
}

// Release lets the call go on. It may be called more than once.
func (h *DiscordHold) Release() { h.once.Do(func() { close(h.released) }) }

func (h *DiscordHold) block() {
	if h == nil {
		return
	}
	h.reached.Store(true)
	h.discord.changes.notify()
	select {
	case <-h.released:
	case <-h.discord.ctx.Done():
	}
}
