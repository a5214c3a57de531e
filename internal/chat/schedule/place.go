package schedule

import (
	"context"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/refusal"
)

// PostIn makes an adapter the one that posts a draft's runs, in a place's channel. It refuses
// a channel in which the first run could only pause the schedule.
func (d *Draft) PostIn(ctx context.Context, adapter *platform.Adapter, place adapters.Place, author string) (err error) {
	channel := adapters.Place{Workspace: place.Workspace, Channel: place.Channel, Direct: place.Direct}
	if err := checkChannel(ctx, adapter, channel, author); err != nil {
		return err
	}
	d.Place = place
	d.Installation = adapter.Self()
	d.InPlace, err = adapter.StaysInPlace(ctx, channel)
	return err
}

// checkChannel returns a refusal unless an author's runs can be posted in a channel.
func checkChannel(ctx context.Context, adapter *platform.Adapter, channel adapters.Place, author string) error {
	if adapter.Browser == nil || channel.Direct {
		return nil
	}
	readers, err := adapter.Browser.Readership(ctx, channel, author)
	switch {
	case err != nil:
		return err
	case !readers.Person:
		return refusal.New(refusal.Forbidden, "A schedule needs a channel that both you and the bot can read. Invite the bot, and let it read the channel's history.")
	case readers.OnlyThreads:
		return refusal.New(refusal.Invalid, "A schedule posts in the channel itself, and a forum has only threads. Add it in a text channel.")
	}
	return nil
}
