package worker

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/parley/parley/internal/store/queue"
)

// submitTimeout outlasts a stall of the store, which makes the claim when it resumes. Giving up
// sooner would leave the session to wait out a lease that nobody holds.
const submitTimeout = 30 * time.Second

// submitted is the queue's answer to an offer.
type submitted struct {
	admission queue.Admission
	err       error
}

// Submit enqueues an entry. If the pool has room, it claims in the same call the session that has been
// due the longest, which is mostly the entry's own. For an accepted entry it calls onAccepted first.
//
// If ctx ends, Submit returns and that call goes on. Cut short, it could leave a lease that nobody holds.
func (p *Pool) Submit(ctx context.Context, offer queue.Offer, onAccepted func()) (queue.Admission, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	work, room := p.seats.take(1)
	if room == 0 {
		admission, err := p.queue.Enqueue(ctx, offer)
		if admission == queue.Accepted {
			onAccepted()
			p.Wake()
		}
		return admission, err
	}
	result := make(chan submitted, 1)
	go p.enqueueAndServe(work, offer, onAccepted, result)
	select {
	case answer := <-result:
		return answer.admission, answer.err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

// enqueueAndServe needs a seat, which it frees.
func (p *Pool) enqueueAndServe(work context.Context, offer queue.Offer, onAccepted func(), result chan<- submitted) {
	growStack(0)
	byLane := p.workersByLane()
	ctx, cancel := context.WithTimeout(work, submitTimeout)
	admission, leases, err := p.leases.EnqueueAndClaim(ctx, work, offer, slices.Collect(maps.Keys(byLane)))
	cancel()
	if admission == queue.Accepted {
		onAccepted()
	}
	result <- submitted{admission, err}
	if len(leases) == 0 { // if a job has the session, it finds the entry when it finishes
		p.seats.free(1)
		return
	}
	held := leases[0]
	if held.Claimed.Session != offer.Session {
		p.Wake()
	}
	p.serve(byLane[held.Claimed.Lane], held)
}
