package reading

import (
	"context"
	"errors"
	"slices"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/gate"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
)

var (
	// errOutOfReach is the one answer for every cause that would tell what exists.
	errOutOfReach = refusal.New(refusal.NotFound, "It does not exist, or cannot be read from here. The asker and I must both be able to read it, "+
		"and the operator's rules must allow it. A private channel can be read only in itself, or in the asker's direct messages with me.")
	errOutsiders = refusal.New(refusal.Forbidden, "Guests or people from outside this workspace may be in this channel, so no other is read into it. "+
		"The asker can ask me in a direct message.")
)

// check returns an error unless the asker may read a place, and the answer's readers may too.
func (r *read) check(ctx context.Context, place adapters.Place) (readers platform.Readership, err error) {
	here := r.call.Place
	isHere := place.Channel == here.Channel && place.Workspace == here.Workspace && place.Direct == here.Direct
	// This comes before any look at the place, so that it says nothing about it.
	if !isHere && !here.Direct {
		onlyMembers, err := r.adapter.Browser.HasOnlyMembers(ctx, here)
		if err != nil {
			return readers, err
		}
		if !onlyMembers {
			return readers, errOutsiders
		}
	}
	if place.Channel == "" || place.Direct && !isHere {
		return readers, errOutOfReach
	}
	if readers, err = r.adapter.Browser.Readership(ctx, place, r.call.Person.ID); err != nil {
		return readers, err
	}
	isWithinItself := isHere && (!readers.PrivateThread || place.Thread == here.Thread)
	isOpenToAllHere := readers.Everyone && place.Workspace == here.Workspace
	if mayBeShown := here.Direct || isWithinItself || isOpenToAllHere; !readers.Person || !mayBeShown {
		return readers, errOutOfReach
	}
	at, err := r.admit(ctx, place)
	if err != nil || isHere {
		return readers, err
	}
	return readers, r.checkTeamAndModels(ctx, at)
}

// admit applies the access rules, as if the asker had asked at the place.
func (r *read) admit(ctx context.Context, place adapters.Place) (locate.Location, error) {
	at, _, err := r.Gate.Admit(ctx, r.locate(place), r.call.Person.ID)
	denied, isDenied := errors.AsType[*gate.DeniedError](err)
	switch {
	case !isDenied:
		return at, err
	case refusal.Is(denied.Cause, refusal.Forbidden):
		return at, errOutOfReach
	}
	return at, denied.Cause
}

// checkTeamAndModels keeps a channel's text in its team, and from the models that the channel may not use.
func (r *read) checkTeamAndModels(ctx context.Context, at locate.Location) error {
	if at.Team != r.call.Team || len(r.call.Models) == 0 {
		return errOutOfReach
	}
	setup, err := r.Engine.Setup(ctx, &session.View{}, &engine.Request{At: at, Chat: engine.Chat{Asker: r.call.Person.ID}})
	if err != nil {
		return err
	}
	choice := setup.Model
	for _, name := range r.call.Models {
		isAllowed := slices.ContainsFunc(choice.Allowed, func(allowed engine.Model) bool { return allowed.Name == name })
		if !isAllowed || choice.Locked() && choice.Name != name {
			return errOutOfReach
		}
	}
	return nil
}

func (r *read) locate(place adapters.Place) locate.Location {
	return r.Queue.Rules.Locate(r.call.Platform, place, false)
}
