package worker_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/internal/test/rig"
)

const replyDelay = 7 * time.Second

// slowReplies enqueues and claims at once, and is slow to say so.
type slowReplies struct{ queue.Queue }

func (q slowReplies) EnqueueAndClaim(ctx context.Context, offer queue.Offer, claim queue.Claim) (queue.Admission, []queue.Lease, error) {
	admission, leases, err := q.Queue.EnqueueAndClaim(ctx, offer, claim)
	select {
	case <-time.After(replyDelay):
		return admission, leases, err
	case <-ctx.Done():
		return 0, nil, ctx.Err()
	}
}

type slowReplyBackend struct{ store.Backend }

func (b slowReplyBackend) Queue() queue.Queue { return slowReplies{b.Backend.Queue()} }

func TestAMessageThatIsStoredAfterItsDeadlineIsAnsweredAtOnce(t *testing.T) {
	rig.Test(t, func(t *testing.T, r *rig.Rig) {
		r.Backend = slowReplyBackend{r.Backend}
		r.Start()
		synctest.Wait()
		r.Model.Next(rig.Answer{Rest: "Noted."})
		message := r.Compose(rig.Asker, rig.Channel, "@bot one")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := r.Bot.Receive(ctx, message); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("got %v, want the end of the deadline", err)
		}
		time.Sleep(replyDelay - time.Second)
		synctest.Wait()
		r.WantReplies(message, "Noted.")
	})
}
