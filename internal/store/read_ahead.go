package store

import (
	"context"
	"sync"
	"time"
)

// readAheadLife is how long a record that was read ahead may stand in for the stored one.
// After any slow step, such as a lookup on a platform, it is read again.
const readAheadLife = 100 * time.Millisecond

// ReadAhead fetches together the records that several steps of a turn are about to ask for.
// A store may fetch them in the round trip of its next call. Failing that, the first GetFresh does.
// It is safe for concurrent use.
type ReadAhead struct {
	// Keys name the records. They are never changed.
	Keys []Key

	mu      sync.Mutex
	begun   time.Time
	records map[Key]Record
}

type readAheadKey struct{}

// WithReadAhead returns a context in which the records with these keys are read ahead.
func WithReadAhead(ctx context.Context, keys []Key) context.Context {
	if len(keys) == 0 {
		return ctx
	}
	return context.WithValue(ctx, readAheadKey{}, &ReadAhead{Keys: keys})
}

// BeginReadAhead returns the context's ReadAhead to the first caller, who is to fill it. Others get nil.
func BeginReadAhead(ctx context.Context) *ReadAhead {
	a, ok := ctx.Value(readAheadKey{}).(*ReadAhead)
	if !ok {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.begun.IsZero() {
		return nil
	}
	a.begun = time.Now()
	return a
}

// Fill takes the records of Keys, in that order.
func (a *ReadAhead) Fill(records []Record) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.records = make(map[Key]Record, len(a.Keys))
	for i, key := range a.Keys {
		a.records[key] = records[i]
	}
}

// take gives each record once, so that whoever asks again sees what has changed.
func (a *ReadAhead) take(keys []Key) (found []Record, whole bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, key := range keys {
		if record, ok := a.records[key]; ok {
			found = append(found, record)
			delete(a.records, key)
		}
	}
	return found, len(found) == len(keys) && time.Since(a.begun) < readAheadLife
}

// GetFresh is Records.Get for a caller that can do with records which were read ahead a moment ago.
func GetFresh(ctx context.Context, records Records, keys ...Key) ([]Record, error) {
	if ahead := BeginReadAhead(ctx); ahead != nil {
		found, err := records.Get(ctx, ahead.Keys...)
		if err != nil {
			return nil, err
		}
		ahead.Fill(found)
	}
	if ahead, ok := ctx.Value(readAheadKey{}).(*ReadAhead); ok {
		if found, whole := ahead.take(keys); whole {
			return found, nil
		}
	}
	return records.Get(ctx, keys...)
}
