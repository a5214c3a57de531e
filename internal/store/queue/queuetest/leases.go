package queuetest

import (
	"slices"

	"github.com/parley/parley/internal/store/queue"
)

func claimKeepsToLanes(d *driver) {
	for _, name := range []string{"discord", "rest", "slack"} {
		o := offer("in "+name, name)
		o.Lane = name
		d.enqueue(o, queue.Accepted)
	}
	leases, _ := d.claim(long, 10)
	equal(d, "claimed with no lanes", sessionsOf(leases), nil)
	leases, _ = d.claim(long, 0, "slack")
	equal(d, "claimed with no room", sessionsOf(leases), nil)

	leases, _ = d.claim(long, 10, "slack", "unknown", "discord")
	equal(d, "claimed", slices.Sorted(slices.Values(sessionsOf(leases))), []string{"in discord", "in slack"})
	for _, lease := range leases {
		equal(d, "lane", "in "+lease.Lane, lease.Session)
	}
	leases, _ = d.claim(long, 10, "rest")
	equal(d, "claimed", sessionsOf(leases), []string{"in rest"})
}

func claimLongestDueFirst(d *driver) {
	lanes := []string{"discord", lane}
	for i, session := range []string{"d", "c", "b", "a"} {
		o := offer(session, session+"1")
		o.Lane = lanes[(i+1)%2]
		d.enqueue(o, queue.Accepted)
		d.outlast(0)
	}
	d.add("d", "d2") // does not cost d its place

	leases, token := d.claim(long, 2, lanes...)
	equal(d, "first claim", sessionsOf(leases), []string{"d", "c"})
	d.finish(queue.Hold{Session: "d", Token: token}, "d1")
	leases, _ = d.claim(long, 10, lanes...)
	equal(d, "second claim", sessionsOf(leases), []string{"b", "a", "d"})
}

func leasedIsNotClaimed(d *driver) {
	d.add("a", "m1")
	d.take("a", long)
	d.nothingDue()
	d.add("a", "m2")
	d.nothingDue()
	d.add("b", "m3")
	d.take("b", long)
}

func successorInherits(d *driver) {
	d.add("a", "m1")
	_, first := d.take("a", brief)
	d.checkpoint(first, brief, `{"reply":1}`)
	d.checkpoint(first, brief, `{"reply": 2}`)
	d.signal("a", "stop")
	d.add("a", "m2")

	lease, second := d.await("a")
	equal(d, "entries", idsOf(lease.Entries), []string{"m1", "m2"})
	equal(d, "checkpoint", string(lease.Checkpoint), `{"reply": 2}`)
	equal(d, "signal", lease.Signal, "stop")
	equal(d, "attempt", lease.Attempt, 2)
	d.lost(first, "m1")
	equal(d, "more", d.finish(second, "m1", "m2"), false)
}

func expiredLeaseHolds(d *driver) {
	d.add("a", "m1")
	expired := func() queue.Hold {
		_, hold := d.take("a", brief)
		d.outlast(brief)
		return hold
	}

	hold := expired()
	equal(d, "late renewal", d.renew(long, hold), []queue.Status{{Held: true}})
	d.nothingDue()
	d.release(hold, queue.Release{})

	hold = expired()
	d.checkpoint(hold, long, `1`)
	d.nothingDue()
	d.release(hold, queue.Release{})

	d.release(expired(), queue.Release{})
	equal(d, "more", d.finish(expired(), "m1"), false)
	d.nothingDue()
}

func onlyHolderChanges(d *driver) {
	d.add("a", "m1")
	d.lost(queue.Hold{Session: "a"}, "m1")
	_, hold := d.take("a", long)
	d.checkpoint(hold, long, `"mine"`)
	d.add("b", "m2")
	_, other := d.take("b", long)

	d.lost(queue.Hold{Session: "a", Token: other.Token}, "m1")
	d.nothingDue()
	d.release(hold, queue.Release{})
	d.lost(hold, "m1")
	d.lost(queue.Hold{Session: "a"}, "m1")

	lease, hold := d.take("a", long)
	equal(d, "checkpoint", string(lease.Checkpoint), `"mine"`)
	equal(d, "attempt", lease.Attempt, 2)
	equal(d, "outcome", d.outcome("m1"), queue.OutcomeQueued)
	d.finish(hold)
	d.lost(hold, "m1")
	d.depth(2, 2)
}

func renewalAnswersEach(d *driver) {
	for _, session := range []string{"a", "b", "c"} {
		d.add(session, session+"1")
	}
	leases, token := d.claim(brief, 3, lane)
	equal(d, "number claimed", len(leases), 3)
	d.signal("b", "stop")
	equal(d, "statuses", d.renew(long,
		queue.Hold{Session: "b", Token: token},
		queue.Hold{Session: "c", Token: "another"},
		queue.Hold{Session: "missing", Token: token},
		queue.Hold{Session: "a", Token: token},
	), []queue.Status{{Held: true, Signal: "stop"}, {}, {}, {Held: true}})
	d.outlast(brief)
	d.take("c", long)
}

func acquireExcludes(d *driver) {
	d.add("a", "m1")
	mine, theirs := queue.Hold{Session: "a", Token: "mine"}, queue.Hold{Session: "a", Token: "theirs"}
	equal(d, "acquired", d.acquire(mine, long), true)
	equal(d, "acquired again", d.acquire(mine, long), true)
	equal(d, "acquired by another", d.acquire(theirs, long), false)
	d.lost(theirs, "m1")
	d.nothingDue()
	d.release(mine, queue.Release{})

	lease, hold := d.take("a", long)
	equal(d, "attempt", lease.Attempt, 1)
	equal(d, "acquired while claimed", d.acquire(mine, long), false)
	d.release(hold, queue.Release{Delay: long})
	equal(d, "acquired while delayed", d.acquire(mine, long), true)
	equal(d, "more", d.finish(mine, "m1"), false)
	d.depth(0, 0)
}

func acquireWithoutEntries(d *driver) {
	mine, theirs := queue.Hold{Session: "a", Token: "mine"}, queue.Hold{Session: "a", Token: "theirs"}
	equal(d, "acquired", d.acquire(mine, long), true)
	equal(d, "acquired by another", d.acquire(theirs, long), false)
	equal(d, "renewal", d.renew(long, mine), []queue.Status{{Held: true}})
	equal(d, "stats", d.stats(), queue.Stats{})
	d.release(mine, queue.Release{})
	d.nothingDue()

	equal(d, "acquired after a release", d.acquire(theirs, long), true)
	equal(d, "more", d.finish(theirs), false)
	d.nothingDue()

	equal(d, "acquired after a finish", d.acquire(mine, long), true)
	d.add("a", "m1")
	d.nothingDue()
	equal(d, "more", d.finish(mine), true)
	lease, _ := d.take("a", long)
	equal(d, "lease", lease, queue.Lease{Attempt: 1, Backlog: queue.Backlog{
		Lane: lane, Session: "a", Entries: []queue.Entry{offer("a", "m1").Entry},
	}})
}

func acquireTakesOver(d *driver) {
	d.add("a", "m1")
	_, first := d.take("a", brief)
	d.checkpoint(first, brief, `"kept"`)
	second := queue.Hold{Session: "a", Token: "second"}
	d.eventually("the lease has run out", func() bool { return d.acquire(second, long) })
	d.lost(first, "m1")
	d.nothingDue()
	d.release(second, queue.Release{})

	lease, _ := d.take("a", long)
	equal(d, "checkpoint", string(lease.Checkpoint), `"kept"`)
	equal(d, "attempt", lease.Attempt, 2)
}

func acquiredLeaseExpires(d *driver) {
	clock := offer("clock", "tick")
	clock.Lane = "other"
	d.enqueue(clock, queue.Accepted)

	hold := queue.Hold{Session: "a", Token: "mine"}
	equal(d, "acquired", d.acquire(hold, brief), true)
	d.outlast(brief)
	d.nothingDue()
	equal(d, "late renewal", d.renew(brief, hold), []queue.Status{{Held: true}})

	d.add("a", "m1")
	lease, _ := d.await("a")
	equal(d, "attempt", lease.Attempt, 1)
	d.lost(hold, "m1")
}

func enqueueAndClaim(d *driver) {
	both := func(o queue.Offer, most int, want queue.Admission, sessions ...string) []queue.Lease {
		d.Helper()
		claim := queue.Claim{Lanes: []string{"other", lane}, Token: "by " + o.Entry.ID, TTL: long, Max: most}
		admission, leases, err := d.q.EnqueueAndClaim(d.Context(), o, claim)
		d.ok(err)
		equal(d, "admission of "+o.Entry.ID, admission, want)
		equal(d, "sessions claimed with "+o.Entry.ID, sessionsOf(leases), sessions)
		return leases
	}
	first := offer("a", "m1")
	first.Follow = new(follow(lane, "thread", `1`))
	leases := both(first, 1, queue.Accepted, "a")
	equal(d, "lease", leases[0], queue.Lease{Attempt: 1, Backlog: queue.Backlog{Lane: lane, Session: "a", Entries: []queue.Entry{first.Entry}}})
	equal(d, "follow", string(d.followed("thread")), `1`)
	both(offer("a", "m2"), 1, queue.Accepted) // its session is leased
	both(offer("b", "m3"), 0, queue.Accepted)
	both(offer("b", "m3"), 1, queue.Duplicate)
	d.outlast(0)
	both(offer("c", "m4"), 1, queue.Accepted, "b") // which has been due for longer
	d.take("c", long)
	d.finish(queue.Hold{Session: "a", Token: "by m1"}, "m1")
}
