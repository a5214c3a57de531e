package command

import (
	"context"
	"strings"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

func (s shelves) setDefault(ctx context.Context, c *call) (Result, error) {
	forTeam := strings.EqualFold(c.args["reach"], "team")
	if !forTeam && c.args["reach"] != "" {
		return Result{}, refusal.New(refusal.Invalid, "After the name comes \"team\" or nothing, not %s. If the name has spaces, put it in quotes.", text.Quote(c.args["reach"]))
	}
	shelf, item, err := s.find(ctx, c, c.args["name"])
	value := c.publicName(item)
	if refusal.Is(err, refusal.NotFound) && strings.EqualFold(c.args["name"], "none") {
		value = "none"
		err = nil
	}
	if err != nil {
		return Result{}, err
	}
	if forTeam {
		return c.confirmChange("The team's default context is now " + value + "." + noteOnAudienceOrTools(c, item)), s.library.SetTeamDefault(ctx, c.actor(), c.at.Team, item)
	}
	confirmation := "This channel's default context is now " + value + "." + noteOnAudienceOrTools(c, item)
	if locked, ok := shelf.Follow(shelf.Channels()[c.at.Channel].Lock); ok {
		confirmation += " While the channel is locked, " + c.publicName(locked) + " applies."
	}
	return s.setChannel(ctx, c, library.ChannelChange{Default: &item}, confirmation)
}

func (s shelves) lock(ctx context.Context, c *call, _ *library.Shelf, item library.Item) (Result, error) {
	return s.setChannel(ctx, c, library.ChannelChange{Lock: &item}, "This channel and its threads are now locked to the context "+c.publicName(item)+"."+noteOnAudienceOrTools(c, item))
}

// noteOnAudienceOrTools tells a channel of the audience or the tools of its new default or lock.
func noteOnAudienceOrTools(c *call, item library.Item) string {
	switch {
	case !c.isOpenHere(item):
		return " Only those in its audience can use it."
	case len(item.Tools) > 0:
		return " It has " + describeTools(item.Equipment) + "."
	}
	return ""
}

func (s shelves) unlock(ctx context.Context, c *call) (Result, error) {
	return s.setChannel(ctx, c, library.ChannelChange{Lock: &library.Item{}}, "This channel is now unlocked, so picks and defaults apply.")
}

// setChannel changes the settings of the call's channel, and confirms that.
func (s shelves) setChannel(ctx context.Context, c *call, change library.ChannelChange, confirmation string) (Result, error) {
	if !c.inChannel() {
		return Result{}, errNotInChannel
	}
	change.Channel = c.at.Channel
	change.Label = c.standing.ChannelName
	return c.confirmChange(confirmation), s.library.SetChannel(ctx, c.actor(), c.at.Team, change)
}
