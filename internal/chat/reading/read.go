package reading

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/history"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/tools"
)

// The limits of one result.
const (
	maxMessages = 150
	maxBytes    = 32 << 10
	maxThreads  = 10
)

var messageID = regexp.MustCompile(`^[0-9][0-9.]{0,23}$`)

func compareIDs(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }

// read is one call of a tool.
type read struct {
	Platform
	adapter *platform.Adapter
	call    tools.Call
	zone    *time.Location

	// found are the messages within the span, and openers the first message of each thread.
	found   []message
	openers map[string]message
	// wholeFrom, if set, is the ID before which a listing was cut.
	wholeFrom     string
	unreadThreads []adapters.Place
	forgotten     bool
}

// message is a message with the thread that it is a reply in, if any.
type message struct {
	platform.Said
	thread string
}

func newRead(p Platform, call tools.Call) *read {
	return &read{Platform: p, adapter: p.Gate.Adapter, call: call, zone: time.UTC, openers: map[string]message{}}
}

func (r *read) channel(ctx context.Context, given arguments) (tools.Result, error) {
	r.learnZone(ctx)
	span, err := r.spanOf(given)
	if err != nil {
		return tools.Result{}, err
	}
	place := r.call.Place
	place.Thread = ""
	place.Private = false
	if typed := strings.TrimSpace(given.Channel); typed != "" {
		if place, err = r.adapter.Browser.FindChannel(ctx, r.call.Place, r.call.Person.ID, typed); err != nil {
			return tools.Result{}, err
		}
	}
	readers, err := r.check(ctx, place)
	if err == nil && (!readers.OnlyThreads || place.Thread != "") {
		err = r.list(ctx, place, span)
	}
	if err == nil && place.Thread == "" {
		err = r.listThreads(ctx, place, span)
	}
	if err != nil {
		return tools.Result{}, err
	}
	return r.result(ctx, place, ""), nil
}

func (r *read) message(ctx context.Context, given arguments) (tools.Result, error) {
	r.learnZone(ctx)
	place, id, err := r.adapter.Link(ctx, given.Link)
	if _, limited := errors.AsType[*adapters.RateLimitError](err); limited {
		return tools.Result{}, err
	}
	if err == nil && id == "" {
		return tools.Result{}, refusal.New(refusal.Invalid, "That is not a link to a message on this platform.")
	}
	// A link that could not be followed has no channel, and check refuses it like any other.
	place.Thread = cmp.Or(place.Thread, id)
	readers, err := r.check(ctx, place)
	if err != nil {
		return tools.Result{}, err
	}
	place.Private = readers.PrivateThread
	if err := r.list(ctx, place, platform.Span{Before: given.Before}, id); err != nil {
		return tools.Result{}, err
	}
	if len(r.found)+len(r.openers) == 0 && !r.forgotten {
		return tools.Result{}, errOutOfReach
	}
	return r.result(ctx, place, id), nil
}

// list reads a top level or a thread. The linked message is read even if the limits would cut it.
func (r *read) list(ctx context.Context, place adapters.Place, span platform.Span, linked ...string) error {
	granted, wait, err := r.Queue.Take(ctx, r.adapter.Browser.BrowseBudget(place))
	if err != nil {
		return err
	}
	if !granted {
		return &adapters.RateLimitError{RetryAfter: wait}
	}
	asked := platform.Span{After: span.After, Before: span.Before, Limit: maxMessages, Bytes: 4 * maxBytes, KeepFirst: true}
	if place.Thread != "" {
		asked.After = "" // or the thread's first message would be left out
	}
	linked = slices.DeleteFunc(linked, func(id string) bool { return id == place.Thread })
	listing, err := r.adapter.Historian.History(ctx, place, asked, linked...)
	if err != nil {
		return err
	}
	isOpener := func(said platform.Said) bool { return said.ID == place.Thread || !messageID.MatchString(said.ID) }
	if at := slices.IndexFunc(listing.Messages, func(said platform.Said) bool { return !isOpener(said) }); listing.Cut && at >= 0 {
		if oldest := listing.Messages[at].ID; compareIDs(oldest, span.After) > 0 && compareIDs(oldest, r.wholeFrom) > 0 {
			r.wholeFrom = oldest
		}
	} else if listing.Cut {
		r.unreadThreads = append(r.unreadThreads, place)
	}
	kept, err := r.withoutForgotten(ctx, place, slices.Concat(listing.Messages, listing.Present))
	for _, said := range kept {
		switch {
		case isOpener(said):
			r.openers[place.Thread] = message{Said: said}
		case compareIDs(said.ID, span.After) > 0:
			r.found = append(r.found, message{said, cmp.Or(place.Thread, said.Place.Thread)})
		}
	}
	return err
}

func (r *read) withoutForgotten(ctx context.Context, place adapters.Place, listed []platform.Said) ([]platform.Said, error) {
	at := r.locate(place)
	view, err := r.Engine.Read(ctx, at.Address)
	if err != nil {
		return nil, err
	}
	kept, err := history.WithoutForgotten(ctx, r.Engine, at, view, r.call.Person.ID, listed)
	r.forgotten = r.forgotten || len(kept) < len(listed)
	return kept, err
}

// listThreads reads the threads that were last replied to, and notes the others. After one
// failure it tries no more, since that is most likely a rate limit.
func (r *read) listThreads(ctx context.Context, channel adapters.Place, span platform.Span) error {
	reach := platform.Span{After: cmp.Or(r.wholeFrom, span.After), Before: span.Before}
	threads, err := r.adapter.Browser.ActiveThreads(ctx, channel, reach)
	if err != nil {
		return err
	}
	left := maxThreads
	for _, id := range threads {
		thread := channel
		thread.Thread = id
		if _, err := r.admit(ctx, thread); errors.Is(err, errOutOfReach) {
			continue
		} else if err != nil {
			return err
		}
		if left > 0 && r.list(ctx, thread, span) == nil {
			left--
			continue
		}
		left = 0
		r.unreadThreads = append(r.unreadThreads, thread)
	}
	return nil
}
