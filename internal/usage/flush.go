package usage

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/parley/parley/internal/store"
)

const (
	// Unless a budget depends on them, counts wait this long to share a write. So does a resend.
	flushDelay   = time.Second
	flushTimeout = 5 * time.Second
	// resendFor keeps a write that the store will never take from holding up its sheet for good.
	resendFor = time.Hour
)

// write is a tally that has been sent, or is about to be. It never changes, so that the
// store can tell a resend by its ID.
type write struct {
	store.Tally
	began time.Time
}

func (l *Ledger) add(sheet string, ttl time.Duration, deltas map[string]int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, ok := l.pending[sheet]; !ok {
		l.pending[sheet] = store.Tally{ID: rand.Text(), Sheet: sheet, TTL: ttl, Deltas: map[string]int64{}}
	}
	for name, delta := range deltas {
		l.pending[sheet].Deltas[name] += delta
	}
	l.flushSoon()
}

// flushSoon needs mu to be held.
func (l *Ledger) flushSoon() {
	if l.timer == nil && !l.closed {
		l.timer = time.AfterFunc(flushDelay, l.Flush)
	}
}

// Flush stores the counts that wait. No turn fails for the store: what it does not take is
// sent again each second.
func (l *Ledger) Flush() {
	failures := l.failedFlushes.Load()
	l.flushing.Lock()
	defer l.flushing.Unlock()
	var err error
	// Callers do not each wait out the time limit of a store that has only just failed.
	if l.failedFlushes.Load() == failures {
		err = l.writeAll()
	}
	if err != nil {
		l.failedFlushes.Add(1)
		if !l.warned {
			l.log.Warn("usage could not be stored, and will be sent again", "error", err)
		}
	}
	l.warned = len(l.unconfirmed) > 0
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer != nil {
		l.timer.Stop()
		l.timer = nil
	}
	if len(l.unconfirmed) > 0 || len(l.pending) > 0 {
		l.flushSoon()
	}
}

// writeAll has one write in doubt for each sheet at most. Behind it the sheet's later counts
// are summed, so an outage takes memory for each account and not for each turn.
func (l *Ledger) writeAll() error {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	var err error
	for _, earlier := range l.unconfirmed {
		err = errors.Join(err, l.send(ctx, earlier))
	}
	for _, next := range l.takePending() {
		err = errors.Join(err, l.send(ctx, next))
	}
	return err
}

func (l *Ledger) takePending() (writes []write) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for sheet, tally := range l.pending {
		if _, held := l.unconfirmed[sheet]; !held {
			writes = append(writes, write{tally, time.Now()})
			delete(l.pending, sheet)
		}
	}
	return writes
}

func (l *Ledger) send(ctx context.Context, w write) error {
	err := l.meters.Add(ctx, w.Tally)
	switch {
	case err == nil:
		delete(l.unconfirmed, w.Sheet)
	case time.Since(w.began) > resendFor:
		l.log.Warn("some usage was not counted", "error", err)
		delete(l.unconfirmed, w.Sheet)
	default:
		l.unconfirmed[w.Sheet] = w
	}
	return err
}

// Close tries once more to store the counts that wait, and ends the resending.
func (l *Ledger) Close() {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	l.Flush()
	l.flushing.Lock()
	defer l.flushing.Unlock()
	if len(l.unconfirmed) > 0 {
		l.log.Warn("some usage was not counted, since the store is down")
	}
}
