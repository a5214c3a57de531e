package manage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/forget"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
)

// Removed counts what was removed for a person.
type Removed struct{ Turns, Direct int }

// ForgetPerson removes what the person who gave an order said before it from every session
// in its scope, and their direct sessions whole, with their votes and their name. at is where they gave it. It goes on
// past a session that fails, and returns the first failure.
//
// It waits for no turn. The order is registered first, so a turn that is stored too late
// to be found here finds the order: see ForgetLate.
func (m Manager) ForgetPerson(ctx context.Context, order forget.Order, at locate.Location) (removed Removed, err error) {
	if err := m.Forgotten.AddOrder(ctx, order); err != nil {
		return removed, err
	}
	err = m.eachSession(ctx, func(listing session.Listing) error {
		if !listing.Head.MayHold(order.Person) || !mayBeFrom(order.Scope(), listing) {
			return nil
		}
		if listing.Head.Direct {
			removed.Direct++
			return m.forgetDirect(ctx, listing.ID)
		}
		turns, err := forget.Messages(ctx, m.Sessions, m.Forgotten, listing.ID, order.Covers)
		removed.Turns += turns
		return err
	})
	if err == nil && at.Extent == locate.Direct {
		// A session that has state but no message does not say whose it is.
		err = m.forgetDirect(ctx, at.Session)
	}
	err = cmp.Or(err, m.Sessions.Heard().ForgetPerson(ctx, order.Scope(), order.Person, order.Given))
	err = cmp.Or(err, m.forgetNames(ctx, order))
	// Our clock dates the press of a button, and it may be ahead of the platform's.
	if now := time.Now(); now.After(order.Given) {
		order.Given = now
	}
	return removed, cmp.Or(err, m.Votes.Forget(ctx, order))
}

func (m Manager) forgetNames(ctx context.Context, orders ...forget.Order) error {
	forgotten := map[string]bool{}
	for _, order := range orders {
		forgotten[order.Platform+":"+order.Person] = true
	}
	return m.dropNames(ctx, func(person string) bool { return forgotten[person] })
}

func (m Manager) dropNames(ctx context.Context, isGone func(person string) bool) error {
	if m.Directory == nil {
		return nil
	}
	return m.Directory.ForgetPeople(ctx, isGone)
}

// mayBeFrom reports whether a session may hold messages of an order's scope, under any name.
// Format 1 did not keep where a renamed session came from.
func mayBeFrom(scope string, listing session.Listing) bool {
	_, isKnown := locate.Origin(listing.ID, listing.Head)
	return strings.HasPrefix(cmp.Or(listing.Head.Origin, listing.ID), scope+":") || !isKnown && locate.FromChat(listing.ID, listing.Head)
}

// ForgetAgain removes what the registered orders cover, since a restore can bring it back.
func (m Manager) ForgetAgain(ctx context.Context) error {
	orders, err := m.Forgotten.Orders(ctx)
	if err != nil || len(orders) == 0 {
		return err
	}
	if err := m.forgetNames(ctx, orders...); err != nil {
		return err
	}
	for _, order := range orders {
		if err := m.Votes.Forget(ctx, order); err != nil {
			return err
		}
	}
	return m.eachSession(ctx, func(listing session.Listing) error {
		for _, order := range orders {
			if listing.Head.MayHold(order.Person) && mayBeFrom(order.Scope(), listing) {
				if _, err := forget.Messages(ctx, m.Sessions, m.Forgotten, listing.ID, order.Covers); err != nil {
					return err
				}
			}
		}
		if !listing.Head.Direct {
			return nil
		}
		// A direct session goes whole, unless it was begun after its last removal.
		forgotten, err := m.Forgotten.Look(ctx, locate.Outside("", listing.ID, ""), nil)
		if err != nil || !forgotten.InSession().After(listing.Head.Created) {
			return err
		}
		return m.forgetDirect(ctx, listing.ID)
	})
}

// ForgetLate removes the messages of a stored turn whose authors asked to be forgotten
// while it was being answered.
func (m Manager) ForgetLate(ctx context.Context, at locate.Location, turn session.Turn) error {
	given := turn.Given()
	forgotten, err := m.Forgotten.Look(ctx, at, given)
	if err != nil || !slices.ContainsFunc(given, forgotten.Covers) {
		return err
	}
	if at.Extent == locate.Direct {
		return m.forgetDirect(ctx, at.Session)
	}
	_, err = forget.Messages(ctx, m.Sessions, m.Forgotten, at.Session, forgotten.Covers)
	return err
}

// forgetDirect keeps the person out of the audit log, which is never trimmed.
func (m Manager) forgetDirect(ctx context.Context, id string) error {
	return store.Contend(ctx, func() error {
		listing, err := m.Sessions.Look(ctx, id)
		if err != nil || listing.Head.IsEmptied() {
			return err
		}
		if err := m.Forgotten.AddSession(ctx, id); err != nil || listing.Version == 0 {
			return err
		}
		return m.empty(ctx, "forget-me", listing)
	})
}

// empty returns store.ErrConflict if the session has changed since it was listed.
func (m Manager) empty(ctx context.Context, cause string, listing session.Listing) error {
	if err := m.Sessions.Empty(ctx, listing); err != nil {
		return err
	}
	if err := m.Sessions.Heard().Remove(ctx, listing.ID); err != nil {
		return err
	}
	return m.Library.Record(ctx, library.OperatorVia(cause), listing.Head.Team, "delete session", listing.ID)
}

// Expire removes the sessions that were last used before a time, and the earlier turns
// of the others. The names of people who are in no session go too. It returns the number
// of sessions removed.
func (m Manager) Expire(ctx context.Context, cutoff time.Time) (removed int, err error) {
	present := map[string]bool{}
	err = m.eachSession(ctx, func(listing session.Listing) (err error) {
		if !listing.Head.Updated.Before(cutoff) {
			channel, _ := locate.Origin(listing.ID, listing.Head)
			for _, person := range listing.Head.People {
				present[channel.Platform+":"+person] = true
			}
		}
		switch {
		case listing.Head.IsEmptied():
		case listing.Head.Updated.Before(cutoff):
			err = m.empty(ctx, "retention", listing)
			if err == nil {
				removed++
			}
		case listing.Head.Created.Before(cutoff):
			err = forget.Before(ctx, m.Sessions, listing.ID, cutoff)
		}
		if errors.Is(err, store.ErrConflict) {
			return nil // a session that was just used stays
		}
		return err
	})
	if err == nil {
		err = m.dropNames(ctx, func(person string) bool { return !present[person] })
	}
	return removed, cmp.Or(err, m.Sessions.Heard().Expire(ctx, cutoff))
}

// Tidy removes what still refers to sessions and turns that are gone.
func (m Manager) Tidy(ctx context.Context) error {
	// The queue is read first, so that a message that is being answered is found there or stored.
	backlogs, err := m.Queue.Sessions(ctx)
	if err != nil {
		return fmt.Errorf("list waiting sessions: %w", err)
	}
	waiting := map[string]bool{}
	for _, backlog := range backlogs {
		waiting[backlog.Session] = true
	}
	return errors.Join(m.Sessions.Tidy(ctx, waiting), m.Votes.Tidy(ctx))
}

// eachSession goes on past a session that fails, and returns the first failure.
func (m Manager) eachSession(ctx context.Context, do func(session.Listing) error) (first error) {
	for listing, err := range m.Sessions.All(ctx, "") {
		err = cmp.Or(err, listing.Unreadable)
		if err == nil {
			err = do(listing)
		}
		first = cmp.Or(first, err)
	}
	return first
}
