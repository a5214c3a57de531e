package command

import (
	"context"
	"fmt"
	"strings"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
)

func (c *call) listContexts(ctx context.Context) (Result, error) {
	setup, _, err := c.setup(ctx)
	if err != nil {
		return Result{}, err
	}
	items := setup.Context.Shelf.List(library.Context)
	if len(items) == 0 {
		return Result{Text: "There are no contexts yet."}, nil
	}
	var out strings.Builder
	for _, item := range items {
		out.WriteString("- " + markdown.Code(item.Name))
		if item.ID == setup.Context.Item.ID {
			out.WriteString(" **(in use)**")
		}
		out.WriteString(": " + markdown.Escape(item.Summary) + "\n")
	}
	out.WriteString("\nPick one with " + c.typed("context use NAME") + ".")
	return Result{Text: out.String()}, nil
}

func (c *call) printContext(ctx context.Context) (Result, error) {
	setup, _, err := c.setup(ctx)
	if err != nil {
		return Result{}, err
	}
	shelf, item := setup.Context.Shelf, setup.Context.Item
	if name := c.args["name"]; name != "" {
		if item, err = shelf.Find(library.Context, name); err != nil {
			return Result{}, err
		}
	} else if setup.Context.Rule == library.NoRule {
		return Result{}, refusal.New(refusal.NotFound, "No context applies here. To see one, type: %scontext print NAME", c.Prefix)
	}
	body, err := shelf.Text(ctx, item)
	return Result{Text: fmt.Sprintf("%s, version %d:\n\n%s", markdown.Code(item.Name), item.Version, markdown.Fence(body))}, err
}

func (c *call) useContext(ctx context.Context) (Result, error) {
	shelf, err := c.Engine.Library.Shelf(ctx, c.At.Team)
	if err != nil {
		return Result{}, err
	}
	item, err := shelf.Find(library.Context, c.args["name"])
	if err != nil {
		return Result{}, err
	}
	if err := c.pick(ctx, item.Ref()); err != nil {
		return Result{}, err
	}
	return c.picked(ctx, "The context "+markdown.Code(item.Name)+" is now picked for ", item.ID)
}

func (c *call) clearContext(ctx context.Context) (Result, error) {
	if err := c.pick(ctx, library.Ref{}); err != nil {
		return Result{}, err
	}
	return c.picked(ctx, "No context is now picked for ", "")
}

// pick stores the caller's own pick at a top level, and else the session's.
func (c *call) pick(ctx context.Context, ref library.Ref) error {
	if c.At.OpensThreads {
		return c.Engine.Library.Pick(ctx, c.At.Team, c.At.Channel, c.Caller.ID, ref)
	}
	return c.update(ctx, func(edit *session.Edit) error {
		edit.Head.Settings.Context = ref
		return nil
	})
}

// picked confirms a pick with its reach, and says so if another context applies.
func (c *call) picked(ctx context.Context, opening, id string) (Result, error) {
	setup, _, err := c.setup(ctx)
	if err != nil {
		return Result{}, err
	}
	instead := ""
	if setup.Context.Item.ID != id {
		instead = " What applies is " + c.describe(setup.Context) + "."
	}
	if c.At.OpensThreads {
		return Result{Text: opening + "the threads that you start in this channel." + instead}, nil
	}
	return c.changed(opening + c.reach() + "." + instead), nil
}
