package command

import (
	"context"
	"fmt"
	"strings"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/locate"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/text"
)

func (c *call) status(ctx context.Context) (Result, error) {
	setup, view, err := c.setup(ctx)
	if err != nil {
		return Result{}, err
	}
	lines := []string{"**Context:** " + c.describe(setup.Context)}
	if setup.Model == "" {
		lines = append(lines, "**Model:** none is set up")
	} else {
		lines = append(lines, "**Model:** "+markdown.Code(setup.Model))
	}
	if c.At.Extent == locate.None {
		lines = append(lines, "**Session:** each thread here has its own")
	} else {
		lines = append(lines, "**Session:** "+c.reach())
	}
	if !c.At.OpensThreads {
		lines = append(lines, fmt.Sprintf("**History:** %s stored, of which the model sees %d", text.Count(view.Length, "turn"), len(setup.History)))
	}
	return Result{Text: strings.Join(lines, "\n")}, nil
}

// describe says which context applies, and why.
func (c *call) describe(choice library.Choice) string {
	description := "none"
	if choice.Rule != library.NoRule {
		description = fmt.Sprintf("%s, version %d, %s", markdown.Code(choice.Item.Name), choice.Item.Version, c.reason(choice.Rule))
	}
	for _, name := range choice.Missing {
		description += "; " + markdown.Code(name) + " no longer exists"
	}
	return description
}

func (c *call) reason(rule library.Rule) string {
	switch {
	case rule == library.SessionPick:
		return "picked for " + c.reach()
	case rule == library.PersonalPick && c.At.OpensThreads:
		return "your pick for the threads that you start in this channel"
	case rule == library.PersonalPick:
		return "the pick in this channel of the person who started the thread"
	default:
		return "the configuration's default"
	}
}
