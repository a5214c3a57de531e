package usage

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/local"
)

// failingMeters fails each write while it is down, and may apply it all the same.
type failingMeters struct {
	store.Meters
	down    atomic.Bool
	applies bool
}

func (m *failingMeters) Add(ctx context.Context, tally store.Tally) error {
	if !m.down.Load() {
		return m.Meters.Add(ctx, tally)
	}
	if m.applies {
		_ = m.Meters.Add(ctx, tally)
	}
	return errors.New("the store is down")
}

func TestCountsOutlastAnOutageAndAreStoredOnce(t *testing.T) {
	for name, c := range map[string]struct {
		applies bool
		seconds int64
	}{"writes are lost": {false, 600}, "only the replies are lost": {true, 90}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				meters := &failingMeters{Meters: local.New(nil).Meters(), applies: c.applies}
				l := NewLedger(meters, Limits{}, slog.New(slog.DiscardHandler))
				defer l.Close()
				meters.down.Store(true)
				var turns sync.WaitGroup
				for range c.seconds {
					turns.Go(func() { l.Record(asker, Amount{Turns: 1, Input: 2, Priced: 2, Cost: 3}) })
					time.Sleep(time.Second)
				}
				turns.Wait()
				meters.down.Store(false)
				time.Sleep(2 * flushDelay)

				// Another instance reads, so nothing but the timer has sent the counts.
				rows, err := NewLedger(meters, Limits{}, slog.New(slog.DiscardHandler)).Rows(t.Context(), 1)
				want := Amount{Turns: c.seconds, Input: 2 * c.seconds, Priced: 2 * c.seconds, Cost: Money(3 * c.seconds)}
				if got := Summarize(rows).Total; err != nil || got != want {
					t.Errorf("got %+v, %v; want %+v", got, err, want)
				}
			})
		})
	}
}
