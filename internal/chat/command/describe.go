package command

import (
	"context"
	"fmt"

	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
)

// setupFor is what would apply if the caller asked here now.
func setupFor(ctx context.Context, e *engine.Engine, c *call) (setup engine.Setup, view session.View, err error) {
	if c.at.Extent != locate.None {
		if view, err = e.Read(ctx, c.at.Address); err != nil {
			return setup, view, err
		}
	}
	if c.at.OpensThreads {
		view.ThreadHead = session.Thread{}
	}
	found, err := e.Setup(ctx, &view, new(c.turnRequest()))
	if err != nil {
		return setup, view, err
	}
	return *found, view, nil
}

// withSetup makes a handler of a function that starts from the caller's setup.
func withSetup(e *engine.Engine, run func(context.Context, *call, engine.Setup) (Result, error)) handler {
	return func(ctx context.Context, c *call) (Result, error) {
		setup, _, err := setupFor(ctx, e, c)
		if err != nil {
			return Result{}, err
		}
		return run(ctx, c, setup)
	}
}

// describeChoice says which item applies, and why.
func describeChoice(c *call, choice library.Choice, nameOf func(library.Item) string) string {
	description := "none"
	if choice.Rule != library.NoRule {
		description = fmt.Sprintf("%s, version %d, %s", nameOf(choice.Item), choice.Item.Version, describeRule(c, choice.Rule))
	}
	for _, name := range choice.Missing {
		description += "; " + markdown.Code(name) + " no longer exists"
	}
	switch {
	case choice.Unchecked != nil:
		description += "; I could not check whether you may use the one that applies, so I cannot answer you now"
	case choice.Withheld == library.ChannelLock:
		description += "; this channel is locked to one whose audience you are not in, so I cannot answer you here"
	case choice.Withheld != library.NoRule:
		description += "; you are not in the audience of the one that would apply"
	}
	return description
}

func describeRule(c *call, rule library.Rule) string {
	switch rule {
	case library.ChannelLock:
		return "to which this channel is locked"
	case library.SessionPick:
		return "picked for " + c.sessionInWords()
	case library.PersonalPick:
		if c.at.OpensThreads {
			return "your pick for the threads that you start in this channel"
		}
		return "the pick in this channel of the person who started the thread"
	case library.ChannelDefault:
		return "this channel's default"
	case library.TeamDefault:
		return "the team's default"
	default:
		return "the configuration's default"
	}
}

// describeModel says which model applies, and why.
func describeModel(c *call, choice engine.ModelChoice) string {
	if choice.Problem != "" {
		return "none. " + markdown.Escape(choice.Trouble(c.at))
	}
	return nameModel(choice.Model) + ", " + describeRule(c, choice.Rule)
}

func nameModel(model engine.Model) string {
	switch model.ID {
	case "":
		return "none is set up"
	case model.Name:
		return markdown.Code(model.Name)
	}
	return markdown.Code(model.Name) + " (" + markdown.Escape(model.ID) + ")"
}
