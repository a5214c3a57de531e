package redis

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"time"

	"github.com/parley/parley/internal/store/queue"
)

var (
	enqueueScript  = script("follow", "enqueue", "queue_enqueue")
	signalScript   = script("queue_signal")
	noteScript     = script("queue_note")
	statsScript    = script("queue_stats")
	backlogsScript = seekingScript("queue", "queue_backlogs")

	enqueueAndClaimScript = seekingScript("follow", "enqueue", "queue", "claim", "queue_enqueue_and_claim")
)

// admissions are the words that enqueue.lua answers with.
var admissions = map[string]queue.Admission{
	"accepted": queue.Accepted, "duplicate": queue.Duplicate, "session-full": queue.SessionFull, "queue-full": queue.QueueFull,
	"withheld": queue.Withheld,
}

type workQueue struct{ database }

func (q workQueue) Enqueue(ctx context.Context, offer queue.Offer) (queue.Admission, error) {
	return q.enqueue(ctx, offer, 0)
}

func (q workQueue) enqueue(ctx context.Context, offer queue.Offer, age time.Duration) (queue.Admission, error) {
	keys, argv := q.spellOffer(offer, age)
	r := q.run(ctx, enqueueScript, keys, argv)
	return result("enqueue", r, r.admission())
}

func (q workQueue) EnqueueAndClaim(ctx context.Context, offer queue.Offer, claim queue.Claim) (queue.Admission, []queue.Lease, error) {
	keys, argv := q.spellOffer(offer, 0)
	r := q.runOnce(ctx, enqueueAndClaimScript, q.queueTag(), keys, append(claimArgs(claim), argv...))
	admission, leases := r.admission(), r.leases()
	if r.err != nil {
		return 0, nil, failed("enqueue", r.err)
	}
	return admission, leases, nil
}

// spellOffer returns what enqueue.lua takes.
func (q workQueue) spellOffer(offer queue.Offer, age time.Duration) (keys []string, argv args) {
	t := q.queueTag()
	keys = []string{
		t.named("id", offer.Entry.ID), t.named("note", offer.Entry.ID), t.named("state", offer.Session), t.named("entries", offer.Session),
		t.named("due", offer.Lane), t.key("sessions"), t.key("waiting"), t.named("note", cmp.Or(offer.Unless, offer.Entry.ID)),
	}
	argv = args{
		newID(), offer.Lane, offer.Session, offer.Entry.ID, []byte(offer.Entry.Payload),
		offer.SessionDepth, offer.TotalDepth, queue.Memory.Milliseconds(), queue.OutcomeQueued, queue.OutcomeFull, age.Microseconds(),
	}
	if offer.Follow != nil {
		keys = append(keys, q.followKeys(*offer.Follow)...)
		argv = append(argv, followArgs(*offer.Follow)...)
	}
	return keys, argv
}

func (r *reply) admission() queue.Admission {
	admission, known := admissions[r.text()]
	if !known {
		r.fail(errCorrupt)
	}
	return admission
}

func (q workQueue) Signal(ctx context.Context, session, signal string) (bool, error) {
	t := q.queueTag()
	r := q.runOnce(ctx, signalScript, t, []string{t.named("state", session), t.named("entries", session)}, args{signal})
	return result("signal", r, r.flag())
}

func (q workQueue) Note(ctx context.Context, id, outcome string) error {
	t := q.queueTag()
	argv := args{outcome, queue.Memory.Milliseconds()}
	return failed("note", q.runOnce(ctx, noteScript, t, []string{t.named("note", id), t.named("id", id)}, argv).err)
}

func (q workQueue) Outcome(ctx context.Context, id string) (string, error) {
	t := q.queueTag()
	r := fields(q.client.MGet(ctx, t.named("id", id), t.named("note", id)))
	remembered, outcome := r.text(), r.text()
	if remembered != "" {
		outcome = rememberedOutcome(remembered)
	}
	return result("read outcome", r, outcome)
}

func (q workQueue) Stats(ctx context.Context) (queue.Stats, error) {
	t := q.queueTag()
	r := q.run(ctx, statsScript, []string{t.key("waiting"), t.key("sessions")}, nil)
	return result("read queue stats", r, queue.Stats{Entries: r.int(), Sessions: r.int(), Oldest: max(0, r.duration())})
}

func (q workQueue) Sessions(ctx context.Context) ([]queue.Backlog, error) {
	r := q.run(ctx, backlogsScript, []string{q.queueTag().key("sessions")}, nil)
	var backlogs []queue.Backlog
	now := r.duration()
	for r.more() {
		backlogs = append(backlogs, r.lease(now).Backlog)
	}
	return result("list queue", r, backlogs)
}

// lease reads what describe in queue.lua wrote.
func (r *reply) lease(now time.Duration) queue.Lease {
	lease := queue.Lease{
		Backlog: queue.Backlog{Session: r.text(), Lane: r.text(), Checkpoint: r.json()},
		Attempt: r.int(), Signal: r.text(),
	}
	for range r.int() {
		lease.Entries = append(lease.Entries, queue.Entry{ID: r.text(), Payload: r.json(), Age: max(0, now-r.duration())})
	}
	return lease
}

var (
	setFollowScript     = script("follow", "follow_set")
	recentFollowsScript = seekingScript("follow", "follow_recent")
)

func (q workQueue) followKeys(follow queue.Follow) []string {
	t := q.queueTag()
	return []string{t.named("follow", follow.Key), t.named("follows", follow.Lane)}
}

func followArgs(follow queue.Follow) args {
	return args{follow.Key, []byte(follow.Value), queue.FollowMemory.Milliseconds()}
}

func (q workQueue) Followed(ctx context.Context, key string) (json.RawMessage, error) {
	r := fields(q.client.MGet(ctx, q.queueTag().named("follow", key)))
	return result("read follow", r, r.json())
}

func (q workQueue) SetFollow(ctx context.Context, follow queue.Follow) error {
	return failed("set follow", q.runOnce(ctx, setFollowScript, q.queueTag(), q.followKeys(follow), followArgs(follow)).err)
}

func (q workQueue) RecentFollows(ctx context.Context, lane string, offset, limit int) ([]queue.Follow, error) {
	if limit <= 0 {
		return nil, nil
	}
	first := max(0, offset)
	argv := args{first, first + min(limit-1, math.MaxInt-first), queue.FollowMemory.Milliseconds()}
	r := q.run(ctx, recentFollowsScript, []string{q.queueTag().named("follows", lane)}, argv)
	var follows []queue.Follow
	for r.more() {
		follows = append(follows, queue.Follow{Lane: lane, Key: r.text(), Value: r.json()})
	}
	return result("list follows", r, follows)
}
