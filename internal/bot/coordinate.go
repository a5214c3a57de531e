package bot

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"time"

	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/storage"
)

// Take draws on an allowance that the instances of this platform share.
func (l *lane) Take(ctx context.Context, allowance platform.Budget) (bool, time.Duration, error) {
	slot := storage.Slot{Pool: "allowance/" + l.name + "/" + allowance.Pool, Holder: rand.Text(), Limit: allowance.Uses, TTL: allowance.Window}
	return l.Backend.Meters().Reserve(ctx, slot)
}

// Followed lists this platform's followed conversations, the latest first.
func (l *lane) Followed(ctx context.Context, limit int) ([]platform.Followed, error) {
	follows, err := l.queue.RecentFollows(ctx, l.name, 0, limit)
	if err != nil {
		return nil, fmt.Errorf("list followed threads: %w", err)
	}
	followed := make([]platform.Followed, len(follows))
	for i, stored := range follows {
		var f follow
		if err := json.Unmarshal(stored.Value, &f); err != nil {
			return nil, fmt.Errorf("decode followed thread: %w", err)
		}
		followed[i] = platform.Followed{Place: f.Place, Last: f.Last}
	}
	return followed, nil
}
