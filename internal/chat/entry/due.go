package entry

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
)

const (
	dueTable = "due"
	duePage  = 100
)

// Due keeps entries out of the queue until their time. They wait in a table that is
// sorted by that time, so they cost an instance nothing, and count in no depth or age.
type Due struct {
	Queue   *Queue
	Records store.Records
}

// Put stores an entry that is to be queued at a time. A repeat changes nothing.
func (d Due) Put(ctx context.Context, when time.Time, at locate.Location, e Entry) error {
	offer, err := d.Queue.offerOf(at, e)
	if err != nil {
		return err
	}
	value, err := json.Marshal(dueEntry{Lane: offer.Lane, Session: offer.Session, ID: offer.Entry.ID, Payload: offer.Entry.Payload})
	if err != nil {
		return err
	}
	return d.Records.Write(ctx, dueTable, store.Change{Name: d.nameOf(when, offer.Entry.ID), Version: store.AnyVersion, Value: value})
}

// Cancel undoes a Put with the same arguments, unless the entry is queued already.
func (d Due) Cancel(ctx context.Context, when time.Time, at locate.Location, e Entry) error {
	id := locate.MessageID(at.Platform, at.Place, e.Message.ID)
	return d.Records.Write(ctx, dueTable, store.Change{Name: d.nameOf(when, id), Version: store.AnyVersion})
}

// dueEntry is the stored form.
type dueEntry struct {
	Lane    string          `json:"lane"`
	Session string          `json:"session"`
	ID      string          `json:"id"`
	Payload json.RawMessage `json:"payload"`
}

func (d Due) prefix() string { return d.Queue.Adapter.Name() + " " }

func (d Due) nameOf(when time.Time, id string) string {
	return d.prefix() + when.UTC().Format(time.RFC3339) + " " + id
}

// Sweep queues the platform's entries whose time has come, and counts them. Any number of
// instances may sweep at once, since the queue takes an ID only once. Sweep stops when the
// queue is half full, which leaves room for people's messages, and the next goes on.
func (d Due) Sweep(ctx context.Context) (queued int, err error) {
	end := d.nameOf(time.Now(), "")
	page, err := d.Records.Scan(ctx, dueTable, store.Span{Prefix: d.prefix(), Limit: duePage})
	if err != nil || len(page) == 0 || page[0].Name > end {
		return 0, err
	}
	room, err := d.Queue.roomForDue(ctx)
	if err != nil {
		return 0, err
	}
	for record, err := range store.ScanAll(ctx, d.Records, dueTable, d.prefix()) {
		if err != nil || record.Name > end || queued >= room {
			return queued, err
		}
		if err := d.enqueue(ctx, record); err != nil {
			return queued, err
		}
		queued++
	}
	return queued, nil
}

// roomForDue is how many entries the queue takes before it is half full.
func (q *Queue) roomForDue(ctx context.Context) (int, error) {
	stats, err := q.Store.Stats(ctx)
	return (q.TotalDepth+1)/2 - stats.Entries, err
}

func (d Due) enqueue(ctx context.Context, record store.Record) error {
	due, err := store.Decode[dueEntry](record)
	if err != nil {
		return err
	}
	_, err = d.Queue.Store.Enqueue(ctx, queue.Offer{
		Lane: due.Lane, Session: due.Session, Entry: queue.Entry{ID: due.ID, Payload: due.Payload}, SessionDepth: noDepthLimit, TotalDepth: noDepthLimit,
	})
	if err != nil {
		return fmt.Errorf("queue a due entry: %w", err)
	}
	return d.Records.Write(ctx, dueTable, store.Change{Name: record.Name, Version: store.AnyVersion})
}
