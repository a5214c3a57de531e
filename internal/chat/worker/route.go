package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/pause"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/store/queue"
)

const (
	// unreachedDelay gives other installations their chance at a session that this one cannot see.
	unreachedDelay = 2 * time.Second
	reachTimeout   = 10 * time.Second
	// abandonedInterval is the longest time between two looks for abandoned sessions.
	abandonedInterval = time.Minute
)

// lanes are those to claim from. There are none while the adapter cannot deliver, which
// leaves the work to other instances, or to a restart.
func (w *Worker) lanes() []string {
	if !w.CanDeliver() {
		return nil
	}
	return w.Queue.Lanes()
}

// misplacedError reports that a session's next entry is for another installation.
type misplacedError struct {
	lane  string
	delay time.Duration
}

func (e *misplacedError) Error() string { return "the entry belongs in the lane " + e.lane }

// checkOwn returns a misplacedError unless this installation is the one to handle an
// entry. Two bots in one thread share its session, so the lane that the session was
// claimed from does not settle that.
func (w *Worker) checkOwn(ctx context.Context, e entry.Entry) error {
	if e.Lane == w.Queue.OwnLane() {
		return nil
	}
	place := e.Message.Place
	if own := w.Queue.Installation().Workspace; own != "" && place.Workspace != "" && place.Workspace != own {
		return &misplacedError{lane: w.Queue.WorkspaceLane(place.Workspace)}
	}
	if e.Kind == entry.KindRevision {
		return nil // it posts nothing
	}
	// Past MaxAge its installation may be gone for good, and any other may end it.
	overdue := e.Age >= w.MaxAge
	if e.Lane != "" && !overdue {
		return &misplacedError{lane: e.Lane}
	}
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	reached, err := w.Queue.Adapter.Reaches(ctx, place)
	switch {
	case err != nil:
		return &reply.PostponedError{Cause: fmt.Errorf("look up the place of a waiting message: %w", err)}
	case reached:
		return nil
	case e.Lane != "":
		return &misplacedError{lane: e.Lane}
	case overdue:
		return nil // no installation has taken it, so it ends as undeliverable
	}
	return &misplacedError{lane: w.Queue.Adapter.Name(), delay: unreachedDelay}
}

// WatchAbandoned deals with the sessions of installations that no process serves any
// more, as after a change to another app. Left alone, they would block their threads
// and fill the queue for good. It returns when ctx ends.
func (w *Worker) WatchAbandoned(ctx context.Context) {
	interval := min(abandonedInterval, w.MaxAge)
	for pause.For(ctx, interval) {
		err := w.collectAbandoned(ctx, interval)
		if err != nil && ctx.Err() == nil {
			w.Log.Warn("could not look for abandoned messages", "error", err)
		}
	}
}

func (w *Worker) collectAbandoned(ctx context.Context, interval time.Duration) error {
	served := w.lanes()
	if len(served) == 0 {
		return nil
	}
	// Listing the queue is dear, so one instance does it, and only if something is overdue.
	stats, err := w.Queue.Store.Stats(ctx)
	if err != nil || stats.Oldest < w.MaxAge {
		return err
	}
	elected, _, err := w.Queue.Take(ctx, platform.Budget{Pool: "abandoned", Uses: 1, Window: interval / 2})
	if err != nil || !elected {
		return err
	}
	name := w.Queue.Adapter.Name()
	backlogs, err := w.Queue.Store.Sessions(ctx)
	for _, backlog := range backlogs {
		samePlatform := strings.HasPrefix(backlog.Lane, name+":") || strings.HasPrefix(backlog.Lane, name+"/")
		if samePlatform && !slices.Contains(served, backlog.Lane) && backlog.Entries[0].Age >= w.MaxAge {
			err = errors.Join(err, w.takeOverOrDrop(ctx, backlog))
		}
	}
	return err
}

// takeOverOrDrop takes over a session whose place this installation can reach. Any other
// keeps its entries for as long as the queue remembers a message.
func (w *Worker) takeOverOrDrop(ctx context.Context, backlog queue.Backlog) error {
	entries, _ := entry.Decode(backlog.Entries)
	reachable := len(entries) > 0 && w.checkOwn(ctx, entries[0]) == nil
	expired := map[string]string{}
	for _, e := range backlog.Entries {
		if e.Age >= queue.Memory {
			expired[e.ID] = outcome.Undeliverable
		}
	}
	if !reachable && len(expired) == 0 {
		return nil
	}
	hold := queue.Hold{Session: backlog.Session, Token: rand.Text()}
	held, err := w.Queue.Store.Acquire(ctx, hold, claimTimeout)
	if err != nil || !held {
		return err
	}
	if reachable {
		w.Log.Info("took over a session that its own installation has left waiting", "session", backlog.Session, "lane", backlog.Lane)
		return w.Queue.Store.Release(ctx, hold, queue.Release{Lane: w.Queue.OwnLane()})
	}
	if _, err := w.Queue.Store.Finish(ctx, hold, expired); err != nil {
		return err
	}
	w.Log.Error("dropped messages that no running instance can deliver", "session", backlog.Session, "lane", backlog.Lane, "messages", len(expired))
	for range expired {
		w.Engine.Observer.Outcome(w.Queue.Adapter.Name(), outcome.Undeliverable)
	}
	return nil
}
