package command

import (
	"context"
	"strings"

	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
)

// modelCommands list, pick and lock models.
type modelCommands struct {
	engine  *engine.Engine
	shelves shelves
	picks   pickCommands
}

func (h modelCommands) modelNames(ctx context.Context, c *call) ([]string, error) {
	setup, _, err := setupFor(ctx, h.engine, c)
	var names []string
	for _, model := range setup.Model.Allowed {
		names = append(names, model.Name)
	}
	return names, err
}

func listModels(_ context.Context, c *call, setup engine.Setup) (Result, error) {
	choice := setup.Model
	var out strings.Builder
	for _, model := range choice.Allowed {
		out.WriteString("- " + nameModel(model))
		if model.Name == choice.Name {
			out.WriteString(" **(in use)**")
		}
		out.WriteString("\n")
	}
	closing := "Pick one with " + c.typed("model use NAME") + "."
	if choice.Problem != "" {
		closing = "None is in use. " + markdown.Escape(choice.Trouble(c.at))
	} else if choice.Locked() {
		closing = "This channel is locked to " + markdown.Code(choice.Name) + ", so no other can be picked."
	}
	return Result{Text: out.String() + "\n" + closing}, nil
}

func (h modelCommands) useModel(ctx context.Context, c *call, setup engine.Setup) (Result, error) {
	if setup.Model.Locked() {
		return Result{}, refusal.New(refusal.Forbidden, "Nothing was picked: this channel is locked to one model. An admin can type there: %smodel unlock", c.prefix)
	}
	model, err := h.engine.FindAmong(setup.Model.Allowed, c.args["name"])
	if err != nil {
		return Result{}, err
	}
	reach, err := h.pickModel(ctx, c, model.Name)
	return c.confirmChange("The model " + nameModel(model) + " is now picked for " + reach + "."), err
}

// clearModel says what applies now, since the conversation's text will go there.
func (h modelCommands) clearModel(ctx context.Context, c *call) (Result, error) {
	reach, err := h.pickModel(ctx, c, "")
	if err != nil {
		return Result{}, err
	}
	setup, _, err := setupFor(ctx, h.engine, c)
	applies := describeModel(c, setup.Model)
	return c.confirmChange("No model is now picked for " + reach + ". What applies is " + strings.TrimSuffix(applies, ".") + "."), err
}

// pickModel picks for the session or, at a top level, for the whole channel, and
// names which. A model decides cost and where text is sent, so the latter is for
// admins. An empty name removes the pick.
func (h modelCommands) pickModel(ctx context.Context, c *call, name string) (reach string, err error) {
	if !c.at.OpensThreads {
		return c.sessionInWords(), h.picks.pick(ctx, c, func(picks *library.Picks) { picks.Model = name })
	}
	if !c.standing.Admin {
		line := strings.TrimSpace(c.spec.Path + " " + name)
		return "", refusal.New(refusal.Forbidden, "Only an admin can pick the model of a whole channel. For one thread, mention me there with: !%s", line)
	}
	change := library.ChannelChange{Channel: c.at.Channel, Label: c.standing.ChannelName, Model: &name}
	return "this channel", h.shelves.library.SetChannel(ctx, c.actor(), c.at.Team, change)
}

func (h modelCommands) lockModel(ctx context.Context, c *call) (Result, error) {
	model, err := h.engine.FindAmong(h.engine.Models(c.at), c.args["name"])
	if err != nil {
		return Result{}, err
	}
	return h.shelves.setChannel(ctx, c, library.ChannelChange{ModelLock: &model.Name},
		"This channel and its threads are now locked to the model "+nameModel(model)+". No other model gets their text.")
}

func (h modelCommands) unlockModel(ctx context.Context, c *call) (Result, error) {
	return h.shelves.setChannel(ctx, c, library.ChannelChange{ModelLock: new("")}, "This channel's model is now unlocked, so picks and defaults apply.")
}
