package reply

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/pause"
)

const (
	callTimeout = 20 * time.Second
	// handoverGrace is how long a handover waits for a call in flight.
	handoverGrace = 3 * time.Second
	// A worker sits out this many faults, and rate limits for this long, before it
	// gives the session back to the queue for later.
	deliveryFaults   = 4
	deliveryPatience = 2 * time.Minute
)

// ErrHandover is the cause of a context that ends because the instance is stopping.
var ErrHandover = errors.New("the instance is stopping")

// PostponedError reports a wait that is no fault of the turn, as when the platform
// is not taking messages for now.
type PostponedError struct {
	Cause error
	Wait  time.Duration
}

func (e *PostponedError) Error() string { return e.Cause.Error() }
func (e *PostponedError) Unwrap() error { return e.Cause }

// errOwner marks a failure of the job's lease or checkpoint amid the platform's.
var errOwner = errors.New("keep the session")

// IsPostponed reports whether to try again later, through the queue.
func IsPostponed(err error) bool { return is[*PostponedError](err) }

// IsRefused reports whether trying again is useless.
func IsRefused(err error) bool { return is[*adapters.RefusedError](err) }

// IsRateLimited reports whether the platform has asked for a pause.
func IsRateLimited(err error) bool { return is[*adapters.RateLimitError](err) }

func is[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}

// Reason is what to tell the asker about a delivery that failed.
func Reason(err error) string {
	if refused, ok := errors.AsType[*adapters.RefusedError](err); ok {
		return refused.Reason
	}
	return "The platform did not take it."
}

// interrupted reports whether a delivery failed on our side, and not the platform's.
func interrupted(ctx context.Context, err error) bool {
	return errors.Is(err, errOwner) || ctx.Err() != nil
}

// retry repeats try, which carries on from where it failed, until it succeeds, is
// refused, or has to be postponed.
func (r *Reply) retry(ctx context.Context, try func() error) error {
	pauses := backoff.ExponentialBackOff{InitialInterval: 200 * time.Millisecond, MaxInterval: 2 * time.Second, Multiplier: 2, RandomizationFactor: 0.5}
	deadline := time.Now().Add(deliveryPatience)
	faults := 0
	for {
		err := try()
		var wait time.Duration
		switch {
		case err == nil, IsRefused(err), interrupted(ctx, err):
			return err
		case IsPostponed(err):
			return errors.Join(err, r.checkpoint(ctx))
		case IsRateLimited(err):
			// The jitter keeps all who were refused from coming back at once.
			wait = max(pause.AskedBy(err), pauses.InitialInterval)
			wait += rand.N(wait / 4)
		case !errors.Is(err, adapters.ErrTooLong):
			faults++
			wait = pauses.NextBackOff()
		}
		if faults > deliveryFaults || time.Until(deadline) < wait {
			return errors.Join(&PostponedError{Cause: err, Wait: wait}, r.checkpoint(ctx))
		}
		if errors.Is(err, errPaced) {
			continue // the next try waits in the channel's line
		}
		if !pause.For(ctx, wait) {
			return context.Cause(ctx)
		}
	}
}

// call makes one call to the platform, if the lease is still held.
func (r *Reply) call(ctx context.Context, call func(context.Context) error) error {
	if err := r.checkOwner(ctx); err != nil {
		return err
	}
	calling, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		// A cancelled post can still land, after the successor has looked for it.
		if errors.Is(context.Cause(ctx), ErrHandover) {
			pause.For(calling, handoverGrace)
		}
		cancel()
	})()
	return call(platform.WithGuard(calling, func() error { return r.checkOwner(ctx) }))
}

func (r *Reply) checkOwner(ctx context.Context) error {
	if r.owner == nil {
		return nil
	}
	if err := r.owner.Check(ctx); err != nil {
		return fmt.Errorf("%w: %w", errOwner, err)
	}
	return nil
}

func (r *Reply) checkpoint(ctx context.Context) error {
	if r.owner == nil {
		return nil
	}
	if err := r.owner.Save(ctx); err != nil {
		return fmt.Errorf("%w: %w", errOwner, err)
	}
	return nil
}
