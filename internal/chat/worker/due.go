package worker

import (
	"context"
	"time"

	"github.com/parley/parley/internal/health/panics"
	"github.com/parley/parley/internal/platform/pause"
)

// The times between two looks for scheduled runs, and for other entries, that have come due.
const runInterval, dueInterval = 2 * time.Second, time.Minute

// WatchDue queues the entries whose time has come: scheduled runs, and the expiry of a request
// for approval. It returns when ctx ends.
func (w *Worker) WatchDue(ctx context.Context) {
	const looksPerDue = int(dueInterval / runInterval)
	for look := 1; pause.For(ctx, runInterval); look++ {
		// A lasting failure is logged once a minute.
		isMinute := look%looksPerDue == 0
		if isMinute {
			w.sweep(ctx, w.Consents.Due.Sweep, true)
		}
		if len(w.lanes()) == 0 {
			continue
		}
		if isMinute {
			w.sweep(ctx, w.rewindSchedules, true)
		}
		w.sweep(ctx, w.Runs.Sweep, isMinute)
	}
}

func (w *Worker) rewindSchedules(ctx context.Context) (int, error) {
	count, err := w.Runs.Rewind(ctx)
	if count > 0 {
		w.Log.Warn("the clock has gone far back, so schedules go on from its present time", "schedules", count)
	}
	return count, err
}

func (w *Worker) sweep(ctx context.Context, enqueue func(context.Context) (int, error), logsFailure bool) {
	var queued int
	err := panics.Catch(func() (err error) {
		queued, err = enqueue(ctx)
		return err
	})
	if err != nil && ctx.Err() == nil && logsFailure {
		w.Log.Warn("could not queue the entries that are due", "error", err)
	}
	if queued > 0 {
		w.Consents.Wake()
	}
}
