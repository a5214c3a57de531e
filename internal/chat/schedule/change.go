package schedule

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/forget"
	"github.com/parley/parley/internal/text"
)

// Remove deletes a schedule, for an admin or its author, and returns it as List would. A run
// that is still queued is not made.
func (b Book) Remove(ctx context.Context, actor library.Actor, team, id string) (Schedule, error) {
	s, err := b.find(ctx, actor, team, id)
	if err == nil {
		err = b.remove(ctx, actor, s)
	}
	return shownTo(actor, s, err)
}

func (b Book) remove(ctx context.Context, actor library.Actor, s Schedule) error {
	if _, err := b.update(ctx, s.Name(), func(*Schedule) error { return errRemove }); err != nil {
		return err
	}
	return b.audit(ctx, actor, "remove schedule", s, time.Now())
}

// Resume ends a pause, for an admin or the author, and returns the schedule as List would. It
// goes on with the next run from now, which checks the author's rights again. One that is not
// paused stays as it is.
func (b Book) Resume(ctx context.Context, actor library.Actor, team, id string) (Schedule, error) {
	found, err := b.find(ctx, actor, team, id)
	if err != nil || found.Paused == nil {
		return shownTo(actor, found, err)
	}
	now, err := b.Now(ctx)
	if err != nil {
		return Schedule{}, err
	}
	resumed, err := b.update(ctx, found.Name(), func(s *Schedule) error {
		if s.Paused == nil {
			return errUnchanged
		}
		s.settle(now)
		s.Next = s.After(s.Settled)
		if s.Next.IsZero() {
			return errNoRun
		}
		s.Paused = nil
		s.Failures = 0
		return nil
	})
	if err != nil {
		return Schedule{}, err
	}
	if resumed == nil {
		return Schedule{}, notFound(id)
	}
	return shownTo(actor, *resumed, b.audit(ctx, actor, "resume schedule", found, now))
}

// find returns a schedule that the actor may change.
func (b Book) find(ctx context.Context, actor library.Actor, team, id string) (Schedule, error) {
	prefixes, err := b.prefixesFor(actor, team)
	if err != nil {
		return Schedule{}, err
	}
	s, err := b.withID(ctx, strings.ToLower(strings.Trim(id, "`'\"“”#., ")))
	if err != nil {
		return Schedule{}, err
	}
	if s == nil || !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s.Name(), prefix) }) {
		return Schedule{}, notFound(id)
	}
	if !b.mayChange(actor, *s) {
		return Schedule{}, refusal.New(refusal.Forbidden, "Only an admin, or its author, can change a schedule.")
	}
	return *s, nil
}

func notFound(id string) error {
	return refusal.New(refusal.NotFound, "There is no schedule with the ID %s. The list of schedules has their IDs.", text.Quote(id))
}

func shownTo(actor library.Actor, s Schedule, err error) (Schedule, error) {
	if err != nil {
		return Schedule{}, err
	}
	if !mayRead(actor, s, readableBy(actor, s)) {
		return s.withheldFrom(actor), nil
	}
	return s, nil
}

// Forget removes all of a person's schedules in an order's scope, and counts them.
func (b Book) Forget(ctx context.Context, order forget.Order) (int, error) {
	return b.forget(ctx, func(s Schedule) bool { return s.isUnder(order) })
}

func (s Schedule) isUnder(order forget.Order) bool {
	return s.Platform == order.Platform && s.Author.ID == order.Person && (order.Workspace == "" || order.Workspace == s.Place.Workspace)
}

// ForgetAgain removes the schedules from before their authors asked to be forgotten, since a
// restore can bring those back.
func (b Book) ForgetAgain(ctx context.Context) error {
	orders, err := forget.NewRegister(b.Records).Orders(ctx)
	if err != nil || len(orders) == 0 {
		return err
	}
	byPerson := map[string][]forget.Order{}
	for _, order := range orders {
		byPerson[order.Person] = append(byPerson[order.Person], order)
	}
	_, err = b.forget(ctx, func(s Schedule) bool {
		return slices.ContainsFunc(byPerson[s.Author.ID], func(order forget.Order) bool { return s.isUnder(order) && !s.Created.After(order.Given) })
	})
	return err
}

func (b Book) forget(ctx context.Context, covers func(Schedule) bool) (removed int, err error) {
	for s, err := range b.all(ctx, itemPrefix) {
		if err == nil && covers(s) {
			removed++
			err = b.remove(ctx, library.OperatorVia("forget-me"), s)
		}
		if err != nil {
			return removed, err
		}
	}
	return removed, nil
}
