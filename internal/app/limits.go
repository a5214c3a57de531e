package app

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/text"
)

// CheckContextLimits refuses limits under a slip in a context's name, which would leave that
// context without them. Any other unknown name gets a warning: its context may be yet to come.
func (a *App) CheckContextLimits(ctx context.Context) error {
	limits := a.Config.Limits
	if len(limits.Contexts) == 0 {
		return nil
	}
	names, err := a.contextNames(ctx)
	if err != nil {
		return err
	}
	unknown := maps.Clone(limits.Contexts)
	var unlisted []string
	for _, name := range names {
		if key, listed := limits.ContextKey(name); listed {
			delete(unknown, key)
		} else {
			unlisted = append(unlisted, name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(unknown)) {
		if i := slices.IndexFunc(unlisted, func(name string) bool { return text.IsSlip(key, text.Fold(name)) }); i >= 0 {
			return fmt.Errorf("limits.contexts.%s: no team has a context of that name; did you mean %s? If not, create the context first", key, text.Quote(unlisted[i]))
		}
		a.Logger.Warn("limits.contexts names a context that no team has yet", "name", key)
	}
	return nil
}

// contextNames lists what any team's contexts are or were called. Deleted ones count, so that
// nothing done in chat keeps the bot from starting.
func (a *App) contextNames(ctx context.Context) (names []string, err error) {
	teams, err := a.Engine.Library.Teams(ctx)
	if err != nil {
		return nil, err
	}
	for _, team := range append(teams, library.Global) {
		shelf, err := a.Engine.Library.Shelf(ctx, team)
		if err != nil {
			return nil, err
		}
		names = append(names, shelf.EveryName(library.Context)...)
	}
	return names, nil
}
