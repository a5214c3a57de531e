package adapters

import (
	"errors"
	"fmt"
	"time"
)

var (
	// ErrTooLong reports that the platform refused a piece for its size. The bot
	// renders the text again in smaller pieces.
	ErrTooLong = errors.New("message too long")
	// ErrGone reports that the message to edit was deleted. The bot posts anew.
	ErrGone = errors.New("message no longer exists")
)

// RateLimitError reports that the platform did nothing and asked for a pause.
type RateLimitError struct {
	RetryAfter time.Duration
}

func (e *RateLimitError) Error() string {
	return fmt.Sprintf("rate limited for %s", e.RetryAfter)
}

// RefusedError reports that trying again cannot help, as when a permission is
// missing or the thread is locked.
type RefusedError struct {
	// Reason is a sentence that may be shown in chat, so it holds no raw error.
	Reason string
}

func (e *RefusedError) Error() string { return "refused: " + e.Reason }
