package store

import (
	"context"
	"sync"
	"time"
)

// readAheadLife is how long a record that was read ahead may stand in for the stored one.
// After any slow step, such as a lookup on a platform, it is read again.
const readAheadLife = 100 * time.Millisecond

// ReadAhead fetches in one round trip the records that several steps of a turn are about to
// ask for. It is safe for concurrent use.
type ReadAhead struct {
	mu      sync.Mutex
	asked   time.Time
	records map[Key]Record
}

type readAheadKey struct{}

// WithReadAhead returns a context in which GetFresh uses what the ReadAhead has read.
func WithReadAhead(ctx context.Context) (context.Context, *ReadAhead) {
	ahead := &ReadAhead{}
	return context.WithValue(ctx, readAheadKey{}, ahead), ahead
}

// Read fetches the records.
func (a *ReadAhead) Read(ctx context.Context, records Records, keys ...Key) error {
	asked := time.Now()
	found, err := records.Get(ctx, keys...)
	if err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.asked = asked
	a.records = make(map[Key]Record, len(keys))
	for i, key := range keys {
		a.records[key] = found[i]
	}
	return nil
}

// take gives each record once, so that whoever asks again sees what has changed.
func (a *ReadAhead) take(keys []Key) (found []Record, whole bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, key := range keys {
		if record, ok := a.records[key]; ok {
			found = append(found, record)
		}
	}
	for _, key := range keys {
		delete(a.records, key)
	}
	return found, len(found) == len(keys) && time.Since(a.asked) < readAheadLife
}

// GetFresh is Records.Get for a caller that can do with records which were read ahead a moment ago.
func GetFresh(ctx context.Context, records Records, keys ...Key) ([]Record, error) {
	if ahead, ok := ctx.Value(readAheadKey{}).(*ReadAhead); ok {
		if found, whole := ahead.take(keys); whole {
			return found, nil
		}
	}
	return records.Get(ctx, keys...)
}
