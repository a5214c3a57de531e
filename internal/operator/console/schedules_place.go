package console

import (
	"context"
	"errors"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/names"
)

// placeDraft fills in what a command in chat learns from its message: the place, the app that
// serves it, and whether answers there open threads.
func placeDraft(v *visit, draft *schedule.Draft, typed string) error {
	shelf, err := v.Operator.Shelf(v.ctx)
	if err != nil {
		return err
	}
	channel, err := findChannel(v, shelf, typed)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(v.ctx, readershipPatience)
	defer cancel()
	_, draft.Place, _ = placeOf(channel.Key)
	adapter, err := appIn(ctx, v, draft.Place)
	if err != nil {
		return err
	}
	if adapter.Installed != nil {
		draft.Installation = adapter.Installed.Installation()
	}
	if draft.InPlace, err = adapter.StaysInPlace(ctx, draft.Place); err != nil {
		return err
	}
	return meetChannel(ctx, v, adapter, draft.Place)
}

// appIn returns an app that can read a channel along with the visitor. Of several in one
// workspace, only some may be in a private channel.
func appIn(ctx context.Context, v *visit, place adapters.Place) (*platform.Adapter, error) {
	var failures error
	for _, serving := range platform.Serving(v.Adapters, v.visitor.Platform, place.Workspace) {
		adapter := platform.WithAbilities(serving)
		if adapter.Browser == nil {
			continue
		}
		readers, err := adapter.Browser.Readership(ctx, place, v.visitor.Person.ID)
		if err == nil && readers.Person {
			return adapter, nil
		}
		failures = errors.Join(failures, err)
	}
	if failures != nil {
		return nil, failures
	}
	return nil, refusal.New(refusal.Forbidden, "You or the bot can no longer read that channel.")
}

// meetChannel stores the name of a channel that was given by its ID, so that the list has it.
func meetChannel(ctx context.Context, v *visit, adapter *platform.Adapter, place adapters.Place) error {
	channel, err := adapter.Channel(ctx, place)
	if err != nil {
		return err
	}
	return v.Operator.Engine.Names.Meet(ctx, names.Meeting{
		At:     locate.Rules{Teams: v.Teams}.Locate(v.visitor.Platform, place, false),
		Person: v.visitor.Person.ID, PersonName: v.Operator.Actor.Author.Name,
		ChannelName: channel.Name, ChannelPrivate: channel.Private,
	})
}
