// Package budgets tells a team's admins, once, of each budget that is nearly used up.
//
// A notice takes two steps. One conditional write marks the budgets as told and stores the
// text, so only one instance words it. Any instance then queues an entry for each admin,
// under an ID that the queue takes once, and clears the text.
package budgets

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/gate"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/pause"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/usage"
)

const (
	// interval is the time between two looks. Looking costs a turn nothing, and also finds
	// a budget that was lowered, or filled by an instance that then crashed.
	interval    = time.Minute
	lookTimeout = 10 * time.Minute
	// signInWait is the time before the first look, and between tries until the adapter has signed in.
	signInWait = time.Second
)

// Watcher serves the teams of one adapter.
type Watcher struct {
	Due    entry.Due
	Gate   *gate.Gate
	Engine *engine.Engine
	// Wake tells the workers that there is an entry.
	Wake func()
	Log  *slog.Logger
}

// Run returns when ctx ends, or at once if there is nothing to watch.
func (w *Watcher) Run(ctx context.Context) {
	if w.Gate.Adapter.Roster == nil || w.Gate.Adapter.DirectOpener == nil || !w.Engine.Usage.HasBudgets() {
		return
	}
	for wait := signInWait; pause.For(ctx, wait); {
		err := w.look(ctx)
		if errors.Is(err, entry.ErrNotSignedIn) {
			continue
		}
		wait = interval
		if err != nil && ctx.Err() == nil {
			w.Log.Warn("could not tell admins of budgets; the next look tries again", "error", err)
		}
	}
}

func (w *Watcher) look(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	elected, _, err := w.Due.Queue.Take(ctx, platform.Budget{Pool: "budgets", Uses: 1, Window: interval / 2})
	if err != nil || !elected {
		return err
	}
	budgets, err := w.Engine.AllBudgets(ctx)
	if err != nil {
		return err
	}
	nearlyUsed := map[string][]usage.Budget{} // by team
	for record, err := range store.ScanAll(ctx, w.Due.Records, table, w.recordPrefix()) {
		if err != nil {
			return err
		}
		nearlyUsed[strings.TrimPrefix(record.Name, w.recordPrefix())] = nil // it may have a notice to queue, or marks to drop
	}
	for _, budget := range budgets {
		if team := budget.Holder.Team; budget.IsNearlyUsed() && len(w.workspacesOf(team)) > 0 {
			nearlyUsed[team] = append(nearlyUsed[team], budget)
		}
	}
	for team, budgets := range nearlyUsed {
		if failure := w.tell(ctx, team, budgets); !errors.Is(failure, store.ErrConflict) { // then another instance is at it
			err = errors.Join(err, failure)
		}
	}
	return err
}

// recordPrefix is the same for two apps in one workspace, so that only one of them tells.
func (w *Watcher) recordPrefix() string {
	return w.Due.Queue.WorkspaceLane(w.Due.Queue.Installation().Workspace) + " "
}
