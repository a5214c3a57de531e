package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/gate"
	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/locate"
)

// This file looks up a schedule's author on the platform.

// checkAuthor returns a refusal unless the author could add the schedule now. A lookup that
// fails for any other cause postpones the run.
func (w *Worker) checkAuthor(ctx context.Context, at locate.Location, author string) error {
	looking, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	err := w.lookUpAuthor(looking, at, author)
	if denied, ok := errors.AsType[*gate.DeniedError](err); ok {
		err = denied.Cause
		if refused, ok := refusal.From(err); ok {
			return refusal.New(refusal.Forbidden, "The access rules refuse its author there: %q", refused.Message)
		}
	}
	if _, isRefusal := refusal.From(err); err == nil || isRefusal {
		return err
	}
	if reply.IsRefused(err) {
		return refusal.New(refusal.Forbidden, "I cannot look up its channel or its author. %s", reply.Reason(err))
	}
	return postponedBy(fmt.Errorf("check a schedule's author: %w", err))
}

func (w *Worker) lookUpAuthor(ctx context.Context, at locate.Location, author string) error {
	adapter, place := w.Queue.Adapter, at.Place
	profile, err := adapter.Person(ctx, place, author)
	if err != nil {
		return err
	}
	if profile.Gone {
		return refusal.New(refusal.Forbidden, "Its author has left.")
	}
	if adapter.Browser != nil && !place.Direct {
		readers, err := adapter.Browser.Readership(ctx, place, author)
		if err != nil {
			return err
		}
		if !readers.Person {
			return refusal.New(refusal.Forbidden, "Its channel is gone, or its author or I can no longer read it.")
		}
	}
	_, standing, err := w.Gate.Admit(ctx, at, author)
	if err == nil && !standing.Admin {
		return refusal.New(refusal.Forbidden, "Its author is no longer an admin.")
	}
	return err
}

var errNoDirectPlace = &adapters.RefusedError{Reason: "The author cannot be sent a direct message."}

func (w *Worker) directPlaceOf(ctx context.Context, s schedule.Schedule) (place adapters.Place, err error) {
	adapter := w.Queue.Adapter
	if s.Place.Direct {
		return s.Place, nil
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	profile, err := adapter.Person(ctx, s.Place, s.Author.ID)
	if adapter.DirectOpener == nil || profile.Gone {
		return place, errNoDirectPlace
	}
	if err == nil {
		place, err = adapter.DirectOpener.OpenDirect(ctx, s.Place, s.Author.ID)
	}
	if err != nil && !reply.IsRefused(err) {
		return place, postponedBy(fmt.Errorf("open a direct conversation: %w", err))
	}
	return place, err
}

// authorOf has the author's name of today, if the platform gives one.
func (w *Worker) authorOf(ctx context.Context, s schedule.Schedule) adapters.Person {
	author := w.Gate.Named(ctx, s.Place, adapters.Person{ID: s.Author.ID})
	author.Name = cmp.Or(author.Name, s.Author.Name)
	return author
}
