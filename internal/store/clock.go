package store

import (
	"context"
	"time"
)

// Clock is an optional ability of Records that instances on several machines share.
// Without it, they all have one machine's clock.
type Clock interface {
	// Now is the store's time.
	Now(ctx context.Context) (time.Time, error)
}
