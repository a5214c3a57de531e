package bot

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

const (
	// A worker sits out this many faults, and rate limits for this long, before it
	// gives the session back to the queue for later.
	deliveryFaults   = 4
	deliveryPatience = 2 * time.Minute
	noticeBlank      = "The answer has nothing in it that can be shown here."
)

// postponedError reports a wait that is no fault of the turn, as when the platform
// is not taking messages for now.
type postponedError struct {
	error
	wait time.Duration
}

func (e *postponedError) Unwrap() error { return e.error }

// undeliverable reports whether trying again is useless, and what to tell the asker.
func undeliverable(err error) (reason string, final bool) {
	if refused, ok := errors.AsType[*adapters.RefusedError](err); ok {
		return refused.Reason, true
	}
	return "The platform did not take it.", false
}

// deliver makes the reply read exactly text: it edits the messages that exist,
// posts the rest and removes any left over. It never waits for the edit budget.
func (r *reply) deliver(ctx context.Context, text string) error {
	defer r.spendReservations(ctx)
	return r.persist(ctx, func() error {
		pieces := r.render(text)
		for i, rendered := range pieces {
			next := content{text: rendered}
			if i == len(pieces)-1 {
				next.Button = r.button
			}
			created, err := r.put(ctx, i, next)
			// The last post needs no checkpoint: finishing comes next, and a
			// successor would find the post by its key.
			if err == nil && created && i < len(pieces)-1 {
				err = r.checkpoint(ctx)
			}
			if err != nil {
				return err
			}
		}
		err := r.trim(ctx, len(pieces))
		if _, final := undeliverable(err); final {
			r.log.Warn("could not remove a surplus message", "ref", r.ref, "error", err)
			return nil // the text itself is shown whole
		}
		return err
	})
}

// trim removes the messages past the first keep.
func (r *reply) trim(ctx context.Context, keep int) error {
	for len(r.Pieces) > keep {
		last := len(r.Pieces) - 1
		if r.Pieces[last].ID == "" && (r.resumed || r.Pieces[last].tried) {
			// Posting under the same key is the way to learn whether it exists.
			if _, err := r.put(ctx, last, content{text: r.render(previewMark)[0]}); err != nil {
				return err
			}
		}
		if id := r.Pieces[last].ID; id != "" {
			if err := r.call(ctx, func(ctx context.Context) error { return r.adapter.Delete(ctx, r.place, id) }); err != nil {
				return err
			}
		}
		r.Pieces = r.Pieces[:last]
	}
	return nil
}

// confide shows text to the asker alone where the platform can, and else replies.
func (r *reply) confide(ctx context.Context, text string) error {
	whisperer, ok := r.adapter.(platform.Whisperer)
	if !ok || r.place.Direct {
		return r.deliver(ctx, text)
	}
	pieces := r.render(text)
	return r.persist(ctx, func() error {
		for r.Whispered < len(pieces) {
			err := r.call(ctx, func(ctx context.Context) error {
				return whisperer.Whisper(ctx, r.place, r.asker.Author, pieces[r.Whispered])
			})
			if errors.Is(err, adapters.ErrTooLong) {
				err = r.shrink(pieces[r.Whispered], err)
				pieces, r.Whispered = r.render(text), 0
			}
			if err != nil {
				return err
			}
			r.Whispered++
			if err := r.checkpoint(ctx); err != nil {
				return err
			}
		}
		return nil
	})
}

// render never returns an empty list, so that every reply shows something.
func (r *reply) render(text string) []string {
	if pieces := r.adapter.Render(text, r.Limit); len(pieces) > 0 {
		return pieces
	}
	return r.adapter.Render(noticeBlank, r.Limit)
}

// persist repeats try, which carries on from where it failed, until it succeeds.
func (r *reply) persist(ctx context.Context, try func() error) error {
	pauses := backoff.ExponentialBackOff{InitialInterval: 200 * time.Millisecond, MaxInterval: 2 * time.Second, Multiplier: 2, RandomizationFactor: 0.5}
	deadline := time.Now().Add(deliveryPatience)
	for faults := 0; ; {
		err := try()
		if _, final := undeliverable(err); err == nil || final || interrupted(ctx, err) {
			return err
		}
		var wait time.Duration
		if limited, ok := errors.AsType[*adapters.RateLimitError](err); ok {
			// The jitter keeps all who were refused from coming back at once.
			wait = max(limited.RetryAfter, pauses.InitialInterval)
			wait += rand.N(wait / 4)
		} else if !errors.Is(err, adapters.ErrTooLong) {
			faults, wait = faults+1, pauses.NextBackOff()
		}
		if faults > deliveryFaults || time.Until(deadline) < wait {
			return errors.Join(&postponedError{error: err, wait: wait}, r.checkpoint(ctx))
		}
		if !sleep(ctx.Done(), wait) {
			return context.Cause(ctx)
		}
	}
}

// interrupted reports whether a delivery failed on our side, and not the platform's.
func interrupted(ctx context.Context, err error) bool {
	_, ours := errors.AsType[*storeError](err)
	return ours || ctx.Err() != nil
}

// sleep reports whether the whole pause passed before stop.
func sleep(stop <-chan struct{}, pause time.Duration) bool {
	timer := time.NewTimer(pause)
	defer timer.Stop()
	select {
	case <-stop:
		return false
	case <-timer.C:
		return true
	}
}
