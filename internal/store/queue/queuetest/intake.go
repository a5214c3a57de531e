package queuetest

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/parley/parley/internal/store/queue"
)

func emptyQueue(d *driver) {
	d.nothingDue()
	equal(d, "stats", d.stats(), queue.Stats{})
	equal(d, "outcome", d.outcome("m1"), "")
	equal(d, "sessions", d.backlogs(), nil)
	equal(d, "follows", d.recent(lane, 0, 10), nil)
	d.renew(long)
	d.lost(queue.Hold{Session: "a", Token: "t"}, "m1")
	equal(d, "outcome after a refused finish", d.outcome("m1"), "")
}

func entriesKeepOrder(d *driver) {
	// The IDs sort against the order of arrival, and no payload would survive
	// being decoded and encoded again.
	entries := []queue.Entry{
		{ID: "z", Payload: json.RawMessage(`{"b": 1, "a": []}`)},
		{ID: "9", Payload: json.RawMessage(`{"id":12345678901234567890123,"n":1.50}`)},
		{ID: "10", Payload: json.RawMessage(`"<a href='/'>\u0000 é 🙂 &"`)},
		{ID: "1", Payload: json.RawMessage(`"` + strings.Repeat("long ", 50_000) + `"`)},
	}
	for _, entry := range entries {
		o := offer("a", entry.ID)
		o.Entry.Payload, o.Entry.Age = slices.Clone(entry.Payload), long
		d.enqueue(o, queue.Accepted)
		clear(o.Entry.Payload)
	}
	want := queue.Backlog{Lane: lane, Session: "a", Entries: entries}
	lease, _ := d.take("a", long)
	equal(d, "lease", lease, queue.Lease{Backlog: want, Attempt: 1})
	equal(d, "checkpoint is nil", lease.Checkpoint == nil, true)
	for _, entry := range lease.Entries {
		if entry.Age < 0 || entry.Age >= long {
			d.Fatalf("entry %s has age %v, which the queue did not set", entry.ID, entry.Age)
		}
		clear(entry.Payload)
	}
	equal(d, "sessions after the caller reused its buffers", d.backlogs(), []queue.Backlog{want})
}

func idAcceptedOnce(d *driver) {
	d.add("a", "m1")
	equal(d, "outcome", d.outcome("m1"), queue.OutcomeQueued)
	d.enqueue(offer("a", "m1"), queue.Duplicate)
	d.enqueue(offer("b", "m1"), queue.Duplicate)
	_, hold := d.take("a", long)
	d.enqueue(offer("a", "m1"), queue.Duplicate)
	d.depth(1, 1)
	d.finish(hold, "m1")
	d.enqueue(offer("a", "m1"), queue.Duplicate)
	equal(d, "outcome", d.outcome("m1"), "answered")
	d.nothingDue()
}

func fullSession(d *driver) {
	limited := func(session, id string) queue.Offer {
		o := offer(session, id)
		o.SessionDepth = 2
		return o
	}
	d.enqueue(limited("a", "m1"), queue.Accepted)
	d.enqueue(limited("a", "m2"), queue.Accepted)
	lease, hold := d.take("a", long)
	d.enqueue(limited("a", "m3"), queue.SessionFull)
	d.enqueue(limited("a", "m2"), queue.Duplicate)
	d.enqueue(limited("b", "m4"), queue.Accepted)
	equal(d, "outcomes", []string{d.outcome("m2"), d.outcome("m3")}, []string{queue.OutcomeQueued, queue.OutcomeFull})
	d.depth(3, 2)

	d.finish(hold, lease.Entries[0].ID)
	d.enqueue(limited("a", "m3"), queue.Duplicate)
	d.enqueue(limited("a", "m5"), queue.Accepted)
}

func fullQueue(d *driver) {
	limited := func(session, id string) queue.Offer {
		o := offer(session, id)
		o.TotalDepth = 2
		return o
	}
	d.enqueue(limited("a", "m1"), queue.Accepted)
	_, hold := d.take("a", long)
	d.enqueue(limited("b", "m2"), queue.Accepted)
	d.enqueue(limited("c", "m3"), queue.QueueFull)
	d.enqueue(limited("a", "m4"), queue.QueueFull)
	d.enqueue(limited("b", "m2"), queue.Duplicate)
	equal(d, "outcome", d.outcome("m3"), queue.OutcomeFull)
	d.depth(2, 2)
	d.take("b", long)

	d.finish(hold, "m1")
	d.enqueue(limited("c", "m3"), queue.Duplicate)
	d.enqueue(limited("c", "m5"), queue.Accepted)
}

func notes(d *driver) {
	d.ok(d.q.Note(d.Context(), "noted", "not addressed"))
	d.enqueue(offer("a", "noted"), queue.Duplicate)
	equal(d, "outcome of a note", d.outcome("noted"), "not addressed")
	d.depth(0, 0)

	d.add("a", "m1")
	equal(d, "outcome once enqueued", d.outcome("m1"), queue.OutcomeQueued)
	d.ok(d.q.Note(d.Context(), "m1", "muted"))
	equal(d, "outcome after a later note", d.outcome("m1"), queue.OutcomeQueued)
	d.enqueue(offer("a", "m1"), queue.Duplicate)

	_, hold := d.take("a", long)
	d.finish(hold, "m1")
	d.ok(d.q.Note(d.Context(), "m1", "muted"))
	equal(d, "outcome once finished", d.outcome("m1"), "answered")
	d.enqueue(offer("a", "m1"), queue.Duplicate)
}

func noteWithholds(d *driver) {
	unlessMarked := func(id string) queue.Offer {
		o := offer("a", id)
		o.Unless = "mark"
		return o
	}
	d.enqueue(unlessMarked("m1"), queue.Accepted)
	d.ok(d.q.Note(d.Context(), "mark", "yes"))
	d.enqueue(unlessMarked("m1"), queue.Duplicate)
	d.enqueue(unlessMarked("m2"), queue.Withheld)
	equal(d, "outcome of a withheld entry", d.outcome("m2"), "")
	d.depth(1, 1)
	d.enqueue(offer("a", "m2"), queue.Accepted)
}

func statsFollowEntries(d *driver) {
	d.add("a", "old")
	d.outlast(brief)
	d.add("a", "new")
	lease, hold := d.take("a", long)
	if gap := lease.Entries[0].Age - lease.Entries[1].Age; gap < brief {
		d.Fatalf("ages differ by %v, want at least %v", gap, brief)
	}
	other := offer("b", "other")
	other.Lane = "discord"
	d.enqueue(other, queue.Accepted)
	d.depth(3, 2)
	if oldest := d.stats().Oldest; oldest < lease.Entries[0].Age {
		d.Fatalf("oldest is %v, but a leased entry was already %v old", oldest, lease.Entries[0].Age)
	}

	d.finish(hold, "old")
	d.depth(2, 2)
	oldest := d.stats().Oldest
	lease, hold = d.take("a", long)
	if oldest > lease.Entries[0].Age {
		d.Fatalf("oldest was %v, but the oldest entry left is only %v old", oldest, lease.Entries[0].Age)
	}
	d.finish(hold, "new")
	d.depth(1, 1)
	_, token := d.claim(long, 1, "discord")
	d.finish(queue.Hold{Session: "b", Token: token}, "other")
	equal(d, "stats", d.stats(), queue.Stats{})
}

func listingLeasesNothing(d *driver) {
	d.add("delayed", "m1")
	_, hold := d.take("delayed", long)
	d.release(hold, queue.Release{Delay: long})
	d.add("leased", "m2", "m3")
	_, hold = d.take("leased", long)
	d.checkpoint(hold, long, `{"reply":"r1"}`)
	d.add("waiting", "m4")
	equal(d, "acquired", d.acquire(queue.Hold{Session: "empty", Token: "t"}, long), true)

	entry := func(id string) queue.Entry { return offer("", id).Entry }
	equal(d, "sessions", d.backlogs(), []queue.Backlog{
		{Lane: lane, Session: "delayed", Entries: []queue.Entry{entry("m1")}},
		{Lane: lane, Session: "leased", Entries: []queue.Entry{entry("m2"), entry("m3")}, Checkpoint: json.RawMessage(`{"reply":"r1"}`)},
		{Lane: lane, Session: "waiting", Entries: []queue.Entry{entry("m4")}},
	})
	lease, _ := d.take("waiting", long)
	equal(d, "attempt", lease.Attempt, 1)
}

// backlogs sorts, as the contract gives the sessions no order.
func (d *driver) backlogs() []queue.Backlog {
	d.Helper()
	backlogs, err := d.q.Sessions(d.Context())
	d.ok(err)
	slices.SortFunc(backlogs, func(a, b queue.Backlog) int { return strings.Compare(a.Session, b.Session) })
	return backlogs
}
