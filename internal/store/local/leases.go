package local

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/parley/parley/internal/store/queue"
)

func (q *memoryQueue) Claim(_ context.Context, claim queue.Claim) (leases []queue.Lease, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	now := time.Now()
	var longestDue []*backlog
	for session, b := range q.backlogs {
		switch {
		case len(b.entries) == 0:
			// A lease that has run out is still its holder's, who gets time to return.
			if now.Sub(b.due) >= queue.Memory {
				delete(q.backlogs, session)
			}
		case !later(b.due, b.notBefore).After(now) && slices.Contains(claim.Lanes, b.lane):
			if at, _ := slices.BinarySearchFunc(longestDue, b, byDue); at < claim.Max {
				longestDue = slices.Insert(longestDue[:min(len(longestDue), claim.Max-1)], at, b)
			}
		}
	}
	for _, b := range longestDue {
		b.attempts++
		b.refundable = true
		q.lease(b, claim.Token, claim.TTL)
		leases = append(leases, queue.Lease{Backlog: b.copy(), Attempt: b.attempts, Signal: b.signal})
	}
	return leases, nil
}

func (q *memoryQueue) EnqueueAndClaim(ctx context.Context, offer queue.Offer, claim queue.Claim) (queue.Admission, []queue.Lease, error) {
	admission, err := q.Enqueue(ctx, offer)
	if admission != queue.Accepted {
		return admission, nil, err
	}
	leases, err := q.Claim(ctx, claim)
	return admission, leases, err
}

func byDue(a, b *backlog) int {
	return cmp.Or(a.due.Compare(b.due), cmp.Compare(a.sequence, b.sequence))
}

func (q *memoryQueue) lease(b *backlog, token string, ttl time.Duration) {
	b.leased = true
	b.token = token
	q.schedule(b, time.Now().Add(ttl))
}

// held returns nil unless the token has the lease, even one that has run out.
func (q *memoryQueue) held(hold queue.Hold) *backlog {
	if b := q.backlogs[hold.Session]; b != nil && b.leased && b.token == hold.Token {
		return b
	}
	return nil
}

func (q *memoryQueue) Acquire(_ context.Context, hold queue.Hold, ttl time.Duration) (bool, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	b := q.backlog(hold.Session)
	if b.leased && b.token != hold.Token && b.due.After(time.Now()) {
		return false, nil
	}
	b.refundable = b.refundable && b.token == hold.Token
	q.lease(b, hold.Token, ttl)
	return true, nil
}

func (q *memoryQueue) Renew(_ context.Context, holds []queue.Hold, ttl time.Duration) ([]queue.Status, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	statuses := make([]queue.Status, len(holds))
	for i, hold := range holds {
		if b := q.held(hold); b != nil {
			q.lease(b, hold.Token, ttl)
			statuses[i] = queue.Status{Held: true, Signal: b.signal}
		}
	}
	return statuses, nil
}

func (q *memoryQueue) Checkpoint(_ context.Context, hold queue.Hold, ttl time.Duration, checkpoint json.RawMessage) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	b := q.held(hold)
	if b == nil {
		return queue.ErrLost
	}
	b.checkpoint = slices.Clone(checkpoint)
	q.lease(b, hold.Token, ttl)
	return nil
}

func (q *memoryQueue) Release(_ context.Context, hold queue.Hold, release queue.Release) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	b := q.held(hold)
	if b == nil {
		return queue.ErrLost
	}
	if release.Refund && b.refundable {
		b.attempts--
	}
	b.lane = cmp.Or(release.Lane, b.lane)
	b.notBefore = later(b.notBefore, time.Now().Add(release.Delay))
	q.endLease(b)
	return nil
}

func (q *memoryQueue) Finish(_ context.Context, hold queue.Hold, outcomes map[string]string) (more bool, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	b := q.held(hold)
	if b == nil {
		return false, queue.ErrLost
	}
	var remaining []entry
	for _, e := range b.entries {
		if text, named := outcomes[e.id]; named {
			q.remember(e.id, text)
			q.arrivals.Remove(e.arrival)
		} else {
			remaining = append(remaining, e)
		}
	}
	if len(b.entries) > 0 && len(remaining) == 0 {
		q.waiting--
	}
	q.endLease(&backlog{lane: b.lane, session: b.session, entries: remaining})
	return len(remaining) > 0, nil
}

// endLease makes b due once its delay is over, or drops it if it has nothing to keep.
func (q *memoryQueue) endLease(b *backlog) {
	now := time.Now()
	if len(b.entries) == 0 && b.checkpoint == nil && !b.notBefore.After(now) {
		delete(q.backlogs, b.session)
		return
	}
	b.leased = false
	b.refundable = false
	q.schedule(b, later(b.notBefore, now))
}
