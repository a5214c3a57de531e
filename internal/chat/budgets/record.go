package budgets

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/usage"
)

const (
	table = "budget notices"
	// gatherTime is the least time between two notices about users and channels alone, of
	// which a team has hundreds. A budget that renews within lastCall is told of without that wait.
	gatherTime = 4 * time.Hour
	lastCall   = 5 * interval
	// patience is how long a notice is tried. It is well within the queue's memory of IDs.
	patience = 24 * time.Hour
)

// record is what a team's admins have been told, as stored.
type record struct {
	// Told has the time at which each budget renews, by its mark.
	Told map[string]time.Time `json:"told,omitempty"`
	// Last is the time of the latest notice, and Unqueued is that notice until each admin has an entry.
	Last     time.Time `json:"last,omitzero"`
	Unqueued *notice   `json:"unqueued,omitempty"`
}

type notice struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// markOf stands for a budget in one period. One that is given another size is told of again.
func markOf(b usage.Budget) string {
	return entry.Ref(fmt.Sprintf("%s %s %s %d %d", b.Holder.Kind, b.Holder.ID, b.Measure, b.Size, b.Renews.Unix()))
}

// dueForNotice returns the budgets to tell of now, which is all that are untold or none.
func (r record) dueForNotice(nearlyUsed []usage.Budget, now time.Time) []usage.Budget {
	untold := slices.DeleteFunc(slices.Clone(nearlyUsed), func(b usage.Budget) bool {
		_, told := r.Told[markOf(b)]
		return told
	})
	cannotWait := func(b usage.Budget) bool {
		isEnding := b.Renews.Sub(now) <= lastCall && now.Sub(r.Last) > lastCall
		return b.Holder.Kind == usage.ByTeam || b.Holder.Kind == usage.ByContext || isEnding
	}
	if now.Sub(r.Last) < gatherTime && !slices.ContainsFunc(untold, cannotWait) {
		return nil
	}
	return untold
}

// tell stores a notice of the budgets that are due for one, and then queues it for each admin.
// A notice that an earlier call stored and did not queue comes first.
func (w *Watcher) tell(ctx context.Context, team string, nearlyUsed []usage.Budget) error {
	r, version, err := store.Get[record](ctx, w.Due.Records, table, w.recordPrefix()+team)
	if err != nil {
		return err
	}
	now := time.Now()
	if news := r.dueForNotice(nearlyUsed, now); r.Unqueued == nil && len(news) > 0 {
		r.markTold(news, w.noticeText(ctx, team, news), now)
		if err := w.save(ctx, team, r, version); err != nil {
			return err
		}
		version++
	}
	switch {
	case r.Unqueued == nil && (version == 0 || r.dropRenewed(now) > 0):
		return nil
	case r.Unqueued == nil:
		return w.Due.Records.Write(ctx, table, store.Change{Name: w.recordPrefix() + team, Version: version})
	case now.Sub(r.Last) > patience:
		w.Log.Error("gave up telling admins of a budget", "team", team)
	default:
		if err := w.queue(ctx, team, *r.Unqueued, r.Last); err != nil {
			return err
		}
	}
	r.Unqueued = nil
	return w.save(ctx, team, r, version)
}

func (r *record) markTold(news []usage.Budget, text string, now time.Time) {
	if r.dropRenewed(now) == 0 {
		r.Told = map[string]time.Time{}
	}
	for _, budget := range news {
		r.Told[markOf(budget)] = budget.Renews
	}
	r.Last = now
	r.Unqueued = &notice{ID: rand.Text(), Text: text}
}

// dropRenewed keeps a mark for an hour past its period, for an instance whose clock is behind.
func (r *record) dropRenewed(now time.Time) (left int) {
	maps.DeleteFunc(r.Told, func(_ string, renews time.Time) bool { return now.Sub(renews) > time.Hour })
	return len(r.Told)
}

func (w *Watcher) save(ctx context.Context, team string, r record, version int64) error {
	value, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return w.Due.Records.Write(ctx, table, store.Change{Name: w.recordPrefix() + team, Version: version, Value: value})
}
