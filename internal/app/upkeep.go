package app

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/parley/parley/internal/app/config"
	"github.com/parley/parley/internal/platform/pause"
	"github.com/parley/parley/internal/session/heard"
	"github.com/parley/parley/internal/store"
)

// indexFiles spares the first questions after a start the wait for an index.
func (a *App) indexFiles(ctx context.Context) {
	if err := a.Engine.IndexAll(ctx); err != nil && ctx.Err() == nil {
		a.Logger.Warn("could not index the contexts' files ahead of their questions", "error", err)
	}
}

// removeExpired removes each hour what is past the retention period or has waited too long
// for a turn, and each day what still refers to sessions that are gone. It also removes
// the pieces of files that no context has. It returns when ctx ends.
func (a *App) removeExpired(ctx context.Context) {
	days := a.Config.History.RetentionDays
	for {
		if days > 0 {
			a.runOnOneInstance(ctx, "retention", time.Hour/2, func(ctx context.Context) error {
				removed, err := a.Engine.Manage.Expire(ctx, time.Now().AddDate(0, 0, -days))
				a.Logger.Info("applied retention", "days", days, "sessions_removed", removed)
				return err
			})
		}
		a.runOnOneInstance(ctx, "expiry of kept threads", time.Hour/2, func(ctx context.Context) error {
			return a.Engine.Sessions.Heard().Expire(ctx, time.Now().Add(-heard.Lifetime))
		})
		a.runOnOneInstance(ctx, "tidying", 24*time.Hour, a.Engine.Manage.Tidy)
		a.runOnOneInstance(ctx, "tidying of files", 6*time.Hour, a.Engine.Library.TidyFiles)
		if !pause.For(ctx, time.Hour) {
			return
		}
	}
}

// runOnOneInstance runs a job unless some instance has begun it within the interval.
func (a *App) runOnOneInstance(ctx context.Context, job string, interval time.Duration, run func(context.Context) error) {
	elected, _, err := a.Backend.Meters().Reserve(ctx, store.Slot{Pool: job, Holder: rand.Text(), Limit: 1, TTL: interval})
	if elected {
		err = run(ctx)
	}
	if err != nil && ctx.Err() == nil {
		a.Logger.Error(job+" failed", "error", err)
	}
}

const tidyInterval = time.Minute

// tidySignIns returns when ctx ends.
func (a *App) tidySignIns(ctx context.Context) {
	for pause.For(ctx, tidyInterval) {
		if err := a.SignIns.Tidy(ctx); err != nil && ctx.Err() == nil {
			a.Logger.Warn("ended sign-ins could not be removed from the store", "error", err)
		}
	}
}

// refreshSessionList spares the console's first search the reading of every session. It returns when ctx ends.
func (a *App) refreshSessionList(ctx context.Context) {
	if a.Config.Address == config.Off {
		return
	}
	for {
		if err := a.Engine.Manage.Index.Refresh(ctx); err != nil && ctx.Err() == nil {
			a.Logger.Warn("the list of sessions could not be brought up to date", "error", err)
		}
		if !pause.For(ctx, time.Minute) {
			return
		}
	}
}
