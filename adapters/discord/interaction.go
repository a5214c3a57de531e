package discord

import (
	"context"
	"net/http"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters/internal/inflight"
	"github.com/parley/parley/internal/platform"
)

const (
	interactionEvent = "INTERACTION_CREATE"
	// firstResponseTime is what may be spent, of Discord's 3 s, before responding.
	firstResponseTime = 2 * time.Second
	callbackTimeout   = 3 * time.Second
	electionTimeout   = time.Second
	// tokenLifetime is how long an interaction can be answered.
	tokenLifetime = 15 * time.Minute
)

// interactions serves commands, buttons, menus and forms while Run runs.
type interactions struct {
	commander   platform.Commander
	coordinator platform.Coordinator
	slots       chan struct{}

	work inflight.Group
}

// serveInteractions starts taking interactions, and registers the commands in the
// background. stop waits for the work in flight.
func (a *adapter) serveInteractions(ctx context.Context, inbox *platform.Inbox) (stop func()) {
	commander := inbox.Commander
	if commander == nil {
		return func() {}
	}
	s := &interactions{commander: commander, coordinator: inbox, slots: make(chan struct{}, platform.MaxCommands)}
	registering, cancel := context.WithCancel(ctx)
	s.work.Go(func() { a.register(registering, appCommands(commander.Commands())) })
	a.interactions.Store(s)
	return func() {
		cancel()
		a.interactions.CompareAndSwap(s, nil)
		s.work.Close()
	}
}

// newExchange reports an interaction that cannot be read, and returns nil for it.
func (a *adapter) newExchange(raw []byte) *exchange {
	x := &exchange{adapter: a, interactions: a.interactions.Load(), due: time.Now().Add(firstResponseTime)}
	x.respond = x.callBack
	if err := x.in.decode(raw); err != nil {
		a.drops.Undecodable(interactionEvent, len(raw), err)
		return nil
	}
	return x
}

// start serves an exchange in the background, unless the adapter has stopped. The
// work outlives ctx: a caller who was told to wait is owed an answer.
func (x *exchange) start(ctx context.Context) (started bool) {
	s := x.interactions
	if !s.work.Enter() {
		return false
	}
	defer s.work.Leave()
	s.work.Go(func() {
		ctx := context.WithoutCancel(ctx)
		select {
		case s.slots <- struct{}{}:
			defer func() { <-s.slots }()
			x.serveOrApologize(ctx)
		default:
			x.decline(ctx, platform.BusyNote)
		}
	})
	return true
}

// exchange is one interaction and the bot's responses to it.
type exchange struct {
	adapter      *adapter
	interactions *interactions
	in           interaction
	// due is when the first response must leave.
	due time.Time
	// respond gives the first response. Every connected instance gets the interaction
	// and Discord takes one response, so the instance that wins does the work.
	respond func(context.Context, firstResponse) (won bool)
	// elected is set once this instance is known to be the only one at work.
	elected bool
}

type firstResponse struct {
	Type discordgo.InteractionResponseType `json:"type"`
	Data any                               `json:"data,omitempty"` // its shape depends on Type
}

// callBack responds to an interaction that came over the gateway.
func (x *exchange) callBack(ctx context.Context, response firstResponse) (won bool) {
	ctx, cancel := context.WithTimeout(ctx, callbackTimeout)
	defer cancel()
	path := "/interactions/" + x.in.ID + "/" + x.in.Token + "/callback"
	_, err := call[none](ctx, x.adapter.rest, http.MethodPost, path, response)
	if status := statusOf(err); err != nil && (status == 0 || status >= http.StatusInternalServerError) {
		_, err = call[none](ctx, x.adapter.rest, http.MethodPost, path, response)
	}
	switch errorCode(err) {
	case discordgo.ErrCodeInteractionHasAlreadyBeenAcknowledged, discordgo.ErrCodeUnknownInteraction:
		x.adapter.log.Debug("an interaction was answered elsewhere, or has lapsed", "interaction", x.in.ID)
	default:
		if err != nil {
			x.adapter.log.Warn("could not respond to an interaction", "interaction", x.in.ID, "error", err)
		}
	}
	return err == nil
}

// losesElection asks the store whether this instance is to do the work, where that cannot
// wait for the first response. It sets x.elected on a win. If the store cannot say,
// it neither wins nor loses.
func (x *exchange) losesElection(ctx context.Context) (lost bool) {
	if x.elected {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, electionTimeout)
	defer cancel()
	granted, _, err := x.interactions.coordinator.Take(ctx, platform.Budget{Pool: "interaction:" + x.in.ID, Uses: 1, Window: tokenLifetime})
	if err != nil {
		x.adapter.log.Warn("could not elect an instance for an interaction", "interaction", x.in.ID, "error", err)
		return false
	}
	x.elected = granted
	return !granted
}

// runUntilDue runs work in the background. result is zero unless it comes before the
// first response is due; wait returns it in any case.
func runUntilDue[T any](x *exchange, work func() T) (result T, wait func() T) {
	done := make(chan T, 1)
	x.interactions.work.Go(func() {
		var value T
		x.adapter.drops.Catch(func() { value = work() })
		done <- value
	})
	select {
	case result = <-done:
		return result, func() T { return result }
	case <-time.After(time.Until(x.due)):
		return result, func() T { return <-done }
	}
}
