package usage

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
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

// tallyWriter sums counts in memory, and writes them to the store in few writes.
type tallyWriter struct {
	meters store.Meters
	log    *slog.Logger

	// flushing is held during writes, and guards unconfirmed and warned.
	flushing      sync.Mutex
	unconfirmed   map[string]write // by sheet
	warned        bool
	failedFlushes atomic.Int64

	mu      sync.Mutex
	pending map[string]store.Tally // by sheet
	timer   *time.Timer
	closed  bool
}

func newTallyWriter(meters store.Meters, log *slog.Logger) *tallyWriter {
	return &tallyWriter{meters: meters, log: log, unconfirmed: map[string]write{}, pending: map[string]store.Tally{}}
}

func (w *tallyWriter) add(sheet string, ttl time.Duration, deltas map[string]int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, ok := w.pending[sheet]; !ok {
		w.pending[sheet] = store.Tally{ID: rand.Text(), Sheet: sheet, TTL: ttl, Deltas: map[string]int64{}}
	}
	for name, delta := range deltas {
		w.pending[sheet].Deltas[name] += delta
	}
	w.flushSoon()
}

// flushSoon needs mu to be held.
func (w *tallyWriter) flushSoon() {
	if w.timer == nil && !w.closed {
		w.timer = time.AfterFunc(flushDelay, w.flush)
	}
}

// flush stores the counts that wait. No turn fails for the store: what it does not take is
// sent again each second.
func (w *tallyWriter) flush() {
	failures := w.failedFlushes.Load()
	w.flushing.Lock()
	defer w.flushing.Unlock()
	var err error
	// Callers do not each wait out the time limit of a store that has only just failed.
	if w.failedFlushes.Load() == failures {
		err = w.writeAll()
	}
	if err != nil {
		w.failedFlushes.Add(1)
		if !w.warned {
			w.log.Warn("usage could not be stored, and will be sent again", "error", err)
		}
	}
	w.warned = len(w.unconfirmed) > 0
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timer != nil {
		w.timer.Stop()
		w.timer = nil
	}
	if len(w.unconfirmed) > 0 || len(w.pending) > 0 {
		w.flushSoon()
	}
}

// writeAll has one write in doubt for each sheet at most. Behind it the sheet's later counts
// are summed, so an outage takes memory for each account and not for each turn.
func (w *tallyWriter) writeAll() error {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	var err error
	for _, earlier := range w.unconfirmed {
		err = errors.Join(err, w.send(ctx, earlier))
	}
	for _, next := range w.takePending() {
		err = errors.Join(err, w.send(ctx, next))
	}
	return err
}

func (w *tallyWriter) takePending() (writes []write) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for sheet, tally := range w.pending {
		if _, held := w.unconfirmed[sheet]; !held {
			writes = append(writes, write{tally, time.Now()})
			delete(w.pending, sheet)
		}
	}
	return writes
}

func (w *tallyWriter) send(ctx context.Context, next write) error {
	err := w.meters.Add(ctx, next.Tally)
	switch {
	case err == nil:
		delete(w.unconfirmed, next.Sheet)
	case time.Since(next.began) > resendFor:
		w.log.Warn("some usage was not counted", "error", err)
		delete(w.unconfirmed, next.Sheet)
	default:
		w.unconfirmed[next.Sheet] = next
	}
	return err
}

// close tries once more to store the counts that wait, and ends the resending.
func (w *tallyWriter) close() {
	w.mu.Lock()
	w.closed = true
	w.mu.Unlock()
	w.flush()
	w.flushing.Lock()
	defer w.flushing.Unlock()
	if len(w.unconfirmed) > 0 {
		w.log.Warn("some usage was not counted, since the store is down")
	}
}
