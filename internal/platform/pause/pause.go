// Package pause waits between tries at a platform.
package pause

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/parley/parley/adapters"
)

// For waits. It is false if ctx ends first.
func For(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}

// AskedBy is the pause that a rate limit asks for, and 0 for any other error.
func AskedBy(err error) time.Duration {
	if limited, ok := errors.AsType[*adapters.RateLimitError](err); ok {
		return limited.RetryAfter
	}
	return 0
}

// Backoff is a series of pauses that double, with jitter. It is for one goroutine.
type Backoff struct {
	waits *backoff.ExponentialBackOff
	log   *slog.Logger
}

// NewBackoff returns pauses that grow from first to longest.
func NewBackoff(log *slog.Logger, first, longest time.Duration) Backoff {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval = first
	waits.MaxInterval = longest
	waits.Multiplier = 2
	return Backoff{waits, log}
}

// After logs a failure and waits for the next try, for at least as long as a rate
// limit asks. It is false if ctx has ended.
func (b Backoff) After(ctx context.Context, problem string, cause error) bool {
	if ctx.Err() != nil {
		return false
	}
	wait := max(b.waits.NextBackOff(), AskedBy(cause))
	b.log.Warn(problem, "error", cause, "retry_in", wait.Round(time.Millisecond))
	return For(ctx, wait)
}

// Quietly takes the next pause where nothing has failed.
func (b Backoff) Quietly(ctx context.Context) { For(ctx, b.waits.NextBackOff()) }

// Reset starts the series again.
func (b Backoff) Reset() { b.waits.Reset() }
