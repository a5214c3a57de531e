package local

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/parley/parley/internal/store"
)

type meters struct {
	mu      sync.Mutex
	pools   expiringMap[string, map[string]time.Time] // when each holder's slot frees itself
	sheets  expiringMap[string, map[string]int64]
	tallies expiringMap[tallyKey, struct{}]
}

type tallyKey struct{ sheet, id string }

func (m *meters) Reserve(_ context.Context, slot store.Slot) (granted bool, wait time.Duration, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	pool, found := m.pools.get(slot.Pool)
	if !found {
		pool = map[string]time.Time{}
	}
	maps.DeleteFunc(pool, func(_ string, end time.Time) bool { return !end.After(now) })
	_, holding := pool[slot.Holder]
	if !holding && len(pool) >= slot.Limit {
		maps.DeleteFunc(pool, func(_ string, end time.Time) bool { return end.Sub(now) > slot.Horizon() })
	}
	if !holding && len(pool) >= slot.Limit {
		if len(pool) > 0 {
			wait = slices.MinFunc(slices.Collect(maps.Values(pool)), time.Time.Compare).Sub(now)
		}
		return false, wait, nil
	}
	pool[slot.Holder] = now.Add(slot.TTL)
	m.pools.set(slot.Pool, pool, slices.MaxFunc(slices.Collect(maps.Values(pool)), time.Time.Compare).Sub(now))
	return true, 0, nil
}

func (m *meters) Add(_ context.Context, tally store.Tally) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := tallyKey{tally.Sheet, tally.ID}
	if _, repeated := m.tallies.get(key); repeated {
		return nil
	}
	m.tallies.set(key, struct{}{}, store.TallyMemory)
	sheet, found := m.sheets.get(tally.Sheet)
	if !found {
		sheet = map[string]int64{}
	}
	for name, delta := range tally.Deltas {
		sheet[name] += delta
	}
	m.sheets.set(tally.Sheet, sheet, tally.TTL)
	return nil
}

func (m *meters) Counts(_ context.Context, name string, counters ...string) (map[string]int64, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	sheet, _ := m.sheets.get(name)
	counts := map[string]int64{}
	if len(counters) == 0 {
		maps.Copy(counts, sheet)
	}
	for _, counter := range counters {
		if value, raised := sheet[counter]; raised {
			counts[counter] = value
		}
	}
	return counts, nil
}
