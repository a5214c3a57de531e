package usage

import (
	"context"
	"maps"
	"strings"
	"sync"
	"time"
)

// settleTime is how long after its end a day can still get counts, from a late write or
// an instance whose clock is behind.
const settleTime = time.Hour

func startOfMonth(now time.Time) time.Time {
	year, month, _ := now.UTC().Date()
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
}

// settledDays has the holders' costs over the days of a month that can change no more. An
// instance reads them once a day, so that a month's budget costs a turn no more than a day's.
type settledDays struct {
	mu          sync.Mutex
	from, until time.Time
	counts      map[string]int64 // never changed once it is set
}

func (l *Ledger) settledCounts(ctx context.Context, from, until time.Time) (map[string]int64, error) {
	s := &l.settled
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.from.Equal(from) && s.until.Equal(until) {
		return s.counts, nil
	}
	sums := map[string]int64{}
	for at := from; at.Before(until); at = at.Add(day) {
		counts, err := l.meters.Counts(ctx, sheetOf("usage", at))
		if err != nil {
			return nil, err
		}
		addMonthly(sums, counts)
	}
	s.from = from
	s.until = until
	s.counts = sums
	return sums, nil
}

// addMonthly adds those of a day's counts that run over a month.
func addMonthly(sums, counts map[string]int64) {
	for name, count := range counts {
		if strings.HasPrefix(name, holderPrefix) && !strings.HasSuffix(name, separator+tokensFigure) {
			sums[name] += count
		}
	}
}

// spent returns the named counters of holders, or else all: tokens for today and, with
// monthly, the other figures for the month.
func (l *Ledger) spent(ctx context.Context, now time.Time, monthly bool, names ...string) (map[string]int64, error) {
	sums := map[string]int64{}
	today, err := l.meters.Counts(ctx, sheetOf("usage", now), names...)
	maps.Copy(sums, today)
	if err != nil || !monthly {
		return sums, err
	}
	first, unsettled := startOfMonth(now), now.Add(-settleTime).Truncate(day)
	if !unsettled.Before(first) && unsettled.Before(now.Truncate(day)) {
		yesterday, err := l.meters.Counts(ctx, sheetOf("usage", unsettled), names...)
		if err != nil {
			return nil, err
		}
		addMonthly(sums, yesterday)
	}
	settled, err := l.settledCounts(ctx, first, unsettled)
	if len(names) == 0 {
		addMonthly(sums, settled)
	}
	for _, name := range names {
		sums[name] += settled[name]
	}
	return sums, err
}
