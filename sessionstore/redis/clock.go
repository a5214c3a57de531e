package redis

import (
	"context"
	"time"

	"github.com/parley/parley/internal/store"
)

var _ store.Clock = records{}

// Now is the server's time.
func (r records) Now(ctx context.Context) (time.Time, error) {
	now, err := r.client.Time(ctx).Result()
	return now, failed("read the clock", err)
}
