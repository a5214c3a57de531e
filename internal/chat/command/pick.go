package command

import (
	"cmp"
	"context"
	"strings"

	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

// pickCommands pick a context, a strategy or a language.
type pickCommands struct {
	engine *engine.Engine
}

// use picks a context or a strategy.
func (h pickCommands) use(ctx context.Context, c *call, shelf *library.Shelf, item library.Item) (Result, error) {
	if locked, ok := shelf.Follow(shelf.Channels()[c.at.Channel].Lock); ok && item.Kind == library.Context {
		name := text.Quote(locked.Name)
		if !c.isOpenHere(locked) {
			name = "a context"
		}
		return Result{}, refusal.New(refusal.Forbidden, "Nothing was picked: this channel is locked to %s. An admin can type: %scontext unlock", name, c.prefix)
	}
	// An admin or a grantee sees a context even from outside its audience.
	if admitted, err := item.Audience.Admits(ctx, c.actor()); !admitted {
		return Result{}, cmp.Or(err, refusal.New(refusal.Forbidden, "Nothing was picked: you are not in the audience of %s here.", text.Quote(item.Name)))
	}
	return h.pickItem(ctx, c, item, "The "+string(item.Kind)+" "+c.nameInPick(item)+" is now picked for ")
}

// nameInPick is an item's name for confirmPick, which announces all but a personal pick.
func (c *call) nameInPick(item library.Item) string {
	if c.at.OpensThreads {
		return c.shownName(item)
	}
	return c.publicName(item)
}

func (h pickCommands) clear(ctx context.Context, c *call) (Result, error) {
	return h.pickItem(ctx, c, library.Item{}, "No "+string(c.spec.kind())+" is now picked for ")
}

// pickItem stores a pick, and says so if another item applies all the same.
func (h pickCommands) pickItem(ctx context.Context, c *call, item library.Item, opening string) (Result, error) {
	isContext := c.spec.kind() == library.Context
	err := h.pick(ctx, c, func(picks *library.Picks) {
		if isContext {
			picks.Context = item.Ref()
		} else {
			picks.Strategy = item.Ref()
		}
	})
	if err != nil {
		return Result{}, err
	}
	setup, _, err := setupFor(ctx, h.engine, c)
	applies := setup.Strategy
	if isContext {
		applies = setup.Context
	}
	instead := ""
	if applies.Item.ID != item.ID {
		instead = " What applies is " + describeChoice(c, applies, c.nameInPick) + "."
	} else if !c.at.OpensThreads && !c.isOpenHere(item) {
		instead = " It applies only to those in its audience."
	}
	instead += noteOnToolsThatAreOff(c, applies)
	return confirmPick(c, opening, instead), err
}

func (h pickCommands) useLanguage(ctx context.Context, c *call) (Result, error) {
	code, opening := "", "No language is now picked for "
	if typed := c.args["code"]; !strings.EqualFold(typed, "auto") {
		parsed, ok := text.LanguageCode(typed)
		if !ok {
			return Result{}, refusal.New(refusal.Invalid, "%s is not a language code. Use one such as fr or pt-BR, or auto to undo the pick.", text.Quote(typed))
		}
		code = parsed
		opening = "The language " + markdown.Code(code) + " is now picked for "
	}
	return confirmPick(c, opening, ""), h.pick(ctx, c, func(picks *library.Picks) { picks.Language = code })
}

// pick changes the caller's own picks at a top level, and else the session's.
func (h pickCommands) pick(ctx context.Context, c *call, change func(*library.Picks)) error {
	if c.at.OpensThreads {
		return h.engine.Library.Pick(ctx, c.at.Team, c.at.Channel, c.caller.ID, change)
	}
	return h.engine.Manage.Pick(ctx, c.actor(), c.at, change)
}

// confirmPick confirms a pick, with its reach after the opening words.
func confirmPick(c *call, opening, closing string) Result {
	if c.at.OpensThreads {
		return Result{Text: opening + "the threads that you start in this channel." + closing}
	}
	return c.confirmChange(opening + c.sessionInWords() + "." + closing)
}
