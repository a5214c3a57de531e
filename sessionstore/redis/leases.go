package redis

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/parley/parley/internal/store/queue"
)

var (
	claimScript      = seekingScript("queue", "claim", "queue_claim")
	acquireScript    = seekingScript("queue", "queue_acquire")
	renewScript      = seekingScript("queue", "queue_renew")
	checkpointScript = seekingScript("queue", "queue_checkpoint")
	releaseScript    = seekingScript("queue", "queue_release")
	finishScript     = seekingScript("queue", "queue_finish")
)

func (q workQueue) Claim(ctx context.Context, claim queue.Claim) ([]queue.Lease, error) {
	if claim.Max <= 0 {
		return nil, nil
	}
	t := q.queueTag()
	var keys []string
	for _, lane := range claim.Lanes {
		keys = append(keys, t.named("due", lane))
	}
	r := q.runOnce(ctx, claimScript, t, keys, claimArgs(claim))
	return result("claim", r, r.leases())
}

// claimArgs returns what claim.lua takes.
func claimArgs(claim queue.Claim) args {
	lanes := slices.Compact(slices.Sorted(slices.Values(claim.Lanes)))
	argv := args{claim.Token, claim.TTL.Microseconds(), max(claim.Max, 0), len(lanes)}
	for _, lane := range lanes {
		argv = append(argv, lane)
	}
	return argv
}

// leases reads what claim.lua added, if it ran.
func (r *reply) leases() (leases []queue.Lease) {
	if !r.more() {
		return nil
	}
	now := r.duration()
	for r.more() {
		leases = append(leases, r.lease(now))
	}
	return leases
}

func (q workQueue) Acquire(ctx context.Context, hold queue.Hold, ttl time.Duration) (bool, error) {
	r := q.runHeld(ctx, acquireScript, hold, args{ttl.Microseconds()})
	return result("acquire", r, r.flag())
}

func (q workQueue) Renew(ctx context.Context, holds []queue.Hold, ttl time.Duration) ([]queue.Status, error) {
	var statuses []queue.Status
	for batch := range slices.Chunk(holds, maxKeys) {
		renewed, err := q.renewBatch(ctx, batch, ttl)
		if err != nil {
			return nil, err
		}
		statuses = append(statuses, renewed...)
	}
	return statuses, nil
}

func (q workQueue) renewBatch(ctx context.Context, holds []queue.Hold, ttl time.Duration) ([]queue.Status, error) {
	keys := make([]string, len(holds))
	argv := args{ttl.Microseconds()}
	for i, hold := range holds {
		keys[i] = q.queueTag().named("state", hold.Session)
		argv = append(argv, hold.Session, hold.Token)
	}
	r := q.run(ctx, renewScript, keys, argv)
	statuses := make([]queue.Status, len(holds))
	for i := range statuses {
		statuses[i] = queue.Status{Held: r.flag(), Signal: r.text()}
	}
	return result("renew", r, statuses)
}

func (q workQueue) Checkpoint(ctx context.Context, hold queue.Hold, ttl time.Duration, checkpoint json.RawMessage) error {
	return failed("checkpoint", q.runHeld(ctx, checkpointScript, hold, args{ttl.Microseconds(), []byte(checkpoint)}).status())
}

func (q workQueue) Release(ctx context.Context, hold queue.Hold, release queue.Release) error {
	return failed("release", q.runHeld(ctx, releaseScript, hold, args{release.Delay.Microseconds(), release.Refund, release.Lane}).status())
}

func (q workQueue) Finish(ctx context.Context, hold queue.Hold, outcomes map[string]string) (bool, error) {
	t := q.queueTag()
	argv := args{queue.Memory.Milliseconds()}
	keys := []string{t.named("entries", hold.Session), t.key("sessions"), t.key("waiting")}
	for id, outcome := range outcomes {
		keys = append(keys, t.named("id", id))
		argv = append(argv, id, outcome)
	}
	r := q.runHeld(ctx, finishScript, hold, argv, keys...)
	return result("finish", r, r.status() == nil && r.flag())
}

// runHeld calls a script whose keys start with the session's state, and its arguments with the hold.
func (q workQueue) runHeld(ctx context.Context, s *goredis.Script, hold queue.Hold, argv args, keys ...string) *reply {
	keys = append([]string{q.queueTag().named("state", hold.Session)}, keys...)
	return q.runOnce(ctx, s, q.queueTag(), keys, append(args{hold.Session, hold.Token}, argv...))
}
