package entry

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
)

const (
	// MaxRunsAtOnce is the most scheduled runs that are under way, on all instances together.
	MaxRunsAtOnce = 100
	// runSlotLife frees the place of a run that takes long, or whose end is never recorded.
	runSlotLife = 2 * time.Minute
	// clockLife is how long an instance trusts its measure of the store's clock.
	clockLife = time.Minute
	// noDepthLimit is for entries that must be taken: the queue would remember a refusal
	// for depth, and never take that ID again.
	noDepthLimit = 1 << 30
)

// Run is the part of an entry that makes it a schedule's run.
type Run struct {
	schedule.Ticket
	// Heading and Zone are set in the run's question. Heading is the Markdown of its post.
	Heading string `json:"heading,omitempty"`
	Zone    string `json:"zone,omitempty"`
}

// Runs queues the runs of one installation's schedules.
type Runs struct {
	Queue *Queue
	Book  schedule.Book
	// AtOnce is the most runs that are under way, which leaves the other workers to people.
	AtOnce int

	// storeAhead is how far the store's clock was ahead of ours when it was measured.
	storeAhead time.Duration
	measured   time.Time
}

// Sweep queues the runs that are due by the store's clock, as far as there is room, and counts
// them. Any number of instances may sweep at once, but only one goroutine of each.
func (r *Runs) Sweep(ctx context.Context) (queued int, err error) {
	index := r.index()
	earliest, err := index.Earliest(ctx)
	if err != nil || earliest.IsZero() {
		return 0, err
	}
	if time.Since(r.measured) < clockLife && earliest.After(time.Now().Add(r.storeAhead)) {
		return 0, nil
	}
	now, err := r.Book.Now(ctx)
	if err != nil {
		return 0, err
	}
	r.measured = time.Now()
	r.storeAhead = now.Sub(r.measured.Round(0))
	if earliest.After(now) {
		return 0, nil
	}
	room, err := r.Queue.roomForDue(ctx)
	if err != nil {
		return 0, err
	}
	err = index.Offer(ctx, now, func(s schedule.Schedule, ticket schedule.Ticket) error {
		if queued >= room {
			return schedule.ErrNoRoom
		}
		accepted, err := r.enqueue(ctx, s, ticket)
		if accepted {
			queued++
		}
		return err
	})
	if errors.Is(err, schedule.ErrNoRoom) {
		err = nil
	}
	return queued, err
}

// Rewind brings back the schedules that are far ahead of the store's clock, and counts them.
func (r *Runs) Rewind(ctx context.Context) (int, error) {
	now, err := r.Book.Now(ctx)
	if err != nil {
		return 0, err
	}
	return r.index().Rewind(ctx, now)
}

func (r *Runs) index() schedule.Index {
	return schedule.Index{Book: r.Book, Platform: r.Queue.Adapter.Name(), Workspace: r.Queue.Installation().Workspace}
}

// enqueue puts a run in a session of its schedule's own, so that its runs start in order.
func (r *Runs) enqueue(ctx context.Context, s schedule.Schedule, ticket schedule.Ticket) (accepted bool, err error) {
	granted, _, err := r.Queue.Meters.Reserve(ctx, r.slot(ticket, runSlotLife))
	if err != nil {
		return false, err
	}
	if !granted {
		return false, schedule.ErrNoRoom
	}
	e := Entry{Kind: KindRun, Run: &Run{Ticket: ticket}, Unposted: true, Lane: r.Queue.laneOf(s.Installation()), Message: adapters.Message{
		ID: "schedule/" + s.QueueName() + "/" + ticket.Run.Key, Place: s.Place, InPlace: s.InPlace, Author: s.Author, Sent: ticket.Run.At,
	}}
	at := r.Queue.Locate(e)
	at.Session = "schedule/" + s.Channel() + "/" + s.QueueName()
	offer, err := r.Queue.offerOf(at, e)
	if err != nil {
		return false, err
	}
	admission, err := r.putWhateverTheDepth(ctx, offer)
	if err != nil || admission == queue.Accepted {
		return err == nil, err
	}
	known, err := outcome.Read(ctx, r.Queue.Store, offer.Entry.ID)
	if err != nil || known.Outcome == queue.OutcomeQueued {
		return false, err
	}
	// The run's job has ended already, though a restore may have taken that from the schedule.
	if known.Outcome == outcome.RunStarted {
		err = r.Book.Started(ctx, ticket)
	}
	return false, errors.Join(err, r.Release(ctx, ticket))
}

// Ask queues a run's heading, which has the ID given, as its author's question. A repeat adds nothing.
func (r *Runs) Ask(ctx context.Context, started Entry, headingID string, run Run, text string, now time.Time) error {
	e := Entry{Kind: KindQuestion, Question: &command.Question{Text: text}, Run: &run, Message: started.Message}
	e.Message.ID = headingID
	e.Message.Sent = now
	e.Message.Addressed = true
	at := r.Queue.Locate(e)
	offer, err := r.Queue.offerOf(at, e)
	if err != nil {
		return err
	}
	if at.Place.Thread != "" || at.Extent == locate.Direct {
		offer.Follow = new(r.Queue.encodeFollow(at, e.Message.Author.ID, headingID))
	}
	_, err = r.putWhateverTheDepth(ctx, offer)
	return err
}

func (r *Runs) putWhateverTheDepth(ctx context.Context, offer queue.Offer) (queue.Admission, error) {
	offer.SessionDepth = noDepthLimit
	offer.TotalDepth = noDepthLimit
	admission, err := r.Queue.Store.Enqueue(ctx, offer)
	if err != nil {
		return 0, fmt.Errorf("queue a scheduled run: %w", err)
	}
	return admission, nil
}

// Release gives the place of a run that has ended to the next.
func (r *Runs) Release(ctx context.Context, ticket schedule.Ticket) error {
	_, _, err := r.Queue.Meters.Reserve(ctx, r.slot(ticket, time.Millisecond))
	return err
}

func (r *Runs) slot(ticket schedule.Ticket, life time.Duration) store.Slot {
	return store.Slot{Pool: "scheduled-runs", Holder: Ref(ticket.Schedule + ticket.Run.Key), Limit: r.AtOnce, TTL: life}
}
