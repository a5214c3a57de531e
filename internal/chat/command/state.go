package command

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"

	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/state"
	"github.com/parley/parley/internal/text"
)

// stateCommands show and change a session's state.
type stateCommands struct {
	engine *engine.Engine
}

func (h stateCommands) stateFields(context.Context, *call) ([]string, error) {
	return h.engine.Schema.Fields(), nil
}

func (h stateCommands) printState(ctx context.Context, c *call) (Result, error) {
	view, err := h.engine.Manage.Open(ctx, c.actor(), c.at, 0)
	if err != nil {
		return Result{}, err
	}
	current := h.engine.StateOf(view.Head)
	if len(current) == 0 || string(current) == "{}" {
		return Result{Text: "The state is empty. " + markdown.Escape("Its fields can be "+text.Either(h.engine.Schema.Fields())+".")}, nil
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, current, "", "  ")
	return Result{Text: "The state of " + c.sessionInWords() + ":\n\n" + markdown.Fence(indented.String()) + "\n\n" + describeMisfit(h.engine.Schema, c, view.Head)}, err
}

// describeMisfit reports a stored state that the schema no longer takes.
func describeMisfit(schema *state.Schema, c *call, head session.Head) string {
	err := schema.Check(head.State)
	if err == nil {
		return ""
	}
	return markdown.Escape("It is kept as it is, but no longer fits its schema: "+err.Error()) + " Mend it with " + c.typed("state set KEY VALUE") + "; the value null removes a field."
}

func (h stateCommands) setState(ctx context.Context, c *call) (Result, error) {
	// People also write "topic: x" and "topic = x".
	key := strings.TrimRight(c.args["key"], ":=")
	value := c.resolveMentions(ctx, wholePhrase(strings.TrimPrefix(c.args["value"], "= ")))
	err := managerFor(h.engine, c).SetState(ctx, c.actor(), c.at, func(stored session.View) (json.RawMessage, error) {
		next, err := h.engine.Schema.Set(h.engine.StateOf(stored.Head), key, value)
		if refused, ok := refusal.From(err); ok {
			return nil, refusal.New(refused.Kind, "Nothing was changed. %s", refused.Message)
		}
		return next, err
	})
	change := " is now " + markdown.Escape(text.Quote(value))
	if value == state.Remove {
		change = " is removed"
	}
	return c.confirmChange("In the state of " + c.sessionInWords() + ", " + markdown.Code(key) + change + "."), err
}

func (h stateCommands) clearState(ctx context.Context, c *call) (Result, error) {
	err := managerFor(h.engine, c).ClearState(ctx, c.actor(), c.at)
	return c.confirmChange("The state of " + c.sessionInWords() + " is cleared."), err
}
