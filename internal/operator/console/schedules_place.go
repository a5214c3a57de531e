package console

import (
	"context"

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
	_, place, _ := placeOf(channel.Key)
	adapter, err := chooseApp(ctx, v, draft, place)
	if err != nil {
		return err
	}
	return meetChannel(ctx, v, adapter, place)
}

// chooseApp gives a draft to an app that can post its runs. Of several in one workspace, only
// some may be in a private channel.
func chooseApp(ctx context.Context, v *visit, draft *schedule.Draft, place adapters.Place) (*platform.Adapter, error) {
	failure := refusal.New(refusal.Forbidden, "You or the bot can no longer read that channel.")
	for _, serving := range platform.Serving(v.Adapters, v.visitor.Platform, place.Workspace) {
		adapter := platform.WithAbilities(serving)
		err := draft.PostIn(ctx, adapter, place, v.visitor.Person.ID)
		if err == nil {
			return adapter, nil
		}
		if _, refused := refusal.From(failure); refused { // an app that could not be asked may be the right one
			failure = err
		}
	}
	return nil, failure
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
