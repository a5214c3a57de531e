package app

import (
	"context"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
)

// checkDefaultContext warns of a default that the global library lacks. That is
// no error, since each team can have its own context of that name.
func (a *App) checkDefaultContext(ctx context.Context) error {
	if a.Config.DefaultContext == "" {
		return nil
	}
	shelf, err := a.Engine.Library.Shelf(ctx, library.Global)
	if err != nil {
		return err
	}
	item, err := shelf.Find(library.Context, a.Config.DefaultContext)
	if item.Unshared {
		a.Logger.Info("default_context is not shared with every team", "reaches", shelf.Reach(item, a.Teams.Name), "to_share", "save it with --team global")
	}
	if renamed, applies := shelf.Follow(shelf.Configured()); applies && err != nil {
		a.Logger.Warn("default_context has the former name of a context, which applies until another takes that name", "change_to", renamed.Name)
		return nil
	}
	if refused, ok := refusal.From(err); ok {
		a.Logger.Warn("default_context names no global context, so a team without one of that name needs another default to get answers", "reason", refused.Message)
		return nil
	}
	return err
}
