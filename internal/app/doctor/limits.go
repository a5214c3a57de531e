package doctor

import (
	"context"

	"github.com/parley/parley/internal/app"
)

// contextLimits fails on the names under limits.contexts that would keep serve from starting.
func contextLimits(ctx context.Context, a *app.App) []Result {
	if len(a.Config.Limits.Contexts) == 0 {
		return nil
	}
	return []Result{resultOf("The contexts that have their own limits", a.CheckContextLimits(ctx))}
}
