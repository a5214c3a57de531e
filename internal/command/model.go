package command

import (
	"context"
	"strings"

	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
)

func (c *call) modelNames(context.Context) ([]string, error) {
	var names []string
	for _, model := range c.Engine.Models(c.At) {
		names = append(names, model.Name)
	}
	return names, nil
}

func (c *call) listModels(ctx context.Context) (Result, error) {
	setup, _, err := c.setup(ctx)
	var out strings.Builder
	for _, model := range c.Engine.Models(c.At) {
		out.WriteString("- " + nameModel(model))
		if model.Name == setup.Model.Name {
			out.WriteString(" **(in use)**")
		}
		out.WriteString("\n")
	}
	return Result{Text: out.String() + "\nPick one with " + c.typed("model use NAME") + "."}, err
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

// useModel picks for the session or, at a top level, for the whole channel. A
// model decides cost and where text is sent, so the latter is for admins.
func (c *call) useModel(ctx context.Context) (Result, error) {
	model, err := c.Engine.FindModel(c.At, c.args["name"])
	if err != nil {
		return Result{}, err
	}
	opening := "The model " + nameModel(model) + " is now picked for "
	if !c.At.OpensThreads {
		return c.picked(opening, ""), c.pick(ctx, func(picks *library.Picks) { picks.Model = model.Name })
	}
	if !c.Standing.Admin {
		return Result{}, refusal.New(refusal.Forbidden, "Only an admin can pick the model of a whole channel. To pick for one thread, mention me there with: !model use %s", model.Name)
	}
	return c.changed(opening + "this channel."), c.change(ctx, func(change *library.Change) error {
		return change.SetModel(c.At.Channel, c.Standing.ChannelName, model.Name)
	})
}
