package backendtest

import (
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parley/parley/internal/store"
)

// brief is a lifetime that a test waits out. Nothing depends on acting within it.
const brief = 30 * time.Millisecond

type counters = map[string]int64

func meterChecks() []check {
	return []check{
		{"PoolRefusesPastItsLimit", poolLimit},
		{"SlotFreesItself", slotExpiry},
		{"HolderGetsItsNewTTL", slotRenewal},
		{"ConcurrentReservationsKeepTheLimit", concurrentReserves},
		{"TalliesAddUpOnceEach", tallies},
		{"ConcurrentTalliesAllCount", concurrentTallies},
		{"SlotsOfAWrongClockAreFreed", slotsOfAWrongClock},
		{"SheetExpiresAfterItsLastAdd", sheetExpiry},
		{"NoMeterReachesAnother", awkwardMeters},
	}
}

func reserve(t *testing.T, b store.Backend, pool, holder string, limit int, ttl time.Duration) bool {
	t.Helper()
	granted, _, err := b.Meters().Reserve(t.Context(), store.Slot{Pool: pool, Holder: holder, Limit: limit, TTL: ttl})
	must(t, err)
	return granted
}

func add(t *testing.T, b store.Backend, sheet, id string, deltas counters, ttl time.Duration) {
	t.Helper()
	must(t, b.Meters().Add(t.Context(), store.Tally{ID: id, Sheet: sheet, Deltas: deltas, TTL: ttl}))
}

func counts(t *testing.T, b store.Backend, sheet string, names ...string) counters {
	t.Helper()
	got, err := b.Meters().Counts(t.Context(), sheet, names...)
	must(t, err)
	return got
}

func poolLimit(t *testing.T, b store.Backend) {
	equal(t, "a pool of none", reserve(t, b, "p", "a", 0, time.Hour), false)
	equal(t, "first", reserve(t, b, "p", "a", 2, time.Hour+time.Minute), true)
	equal(t, "second", reserve(t, b, "p", "b", 2, time.Hour), true)
	granted, wait, err := b.Meters().Reserve(t.Context(), store.Slot{Pool: "p", Holder: "c", Limit: 2, TTL: time.Minute})
	must(t, err)
	if granted || wait <= 50*time.Minute || wait > time.Hour {
		t.Fatalf("third: granted %v, wait %v; want a refusal for just under an hour", granted, wait)
	}
	equal(t, "a holder, under a lower limit", reserve(t, b, "p", "a", 1, time.Hour), true)
	equal(t, "refusal and renewal took no slot", reserve(t, b, "p", "d", 3, time.Hour), true)
}

// A slot of a year is what one of an hour looks like after the clock has gone back.
func slotsOfAWrongClock(t *testing.T, b store.Backend) {
	reserve(t, b, "p", "right", 2, store.SlotSpread)
	reserve(t, b, "p", "wrong", 2, 365*24*time.Hour)
	equal(t, "the wrong clock's slot is free", reserve(t, b, "p", "next", 2, time.Minute), true)
	equal(t, "a slot within the spread is free", reserve(t, b, "p", "last", 2, time.Minute), false)
	reserve(t, b, "days", "a", 1, 80*time.Hour)
	equal(t, "a slot of days is free after hours", reserve(t, b, "days", "b", 1, 72*time.Hour), false)
}

func slotExpiry(t *testing.T, b store.Backend) {
	reserve(t, b, "p", "long", 2, time.Hour)
	reserve(t, b, "p", "short", 2, brief)
	eventually(t, "the slot is free", func() bool { return reserve(t, b, "p", "next", 2, time.Hour) })
	equal(t, "a holder whose slot ran out", reserve(t, b, "p", "short", 2, time.Hour), false)
}

func slotRenewal(t *testing.T, b store.Backend) {
	reserve(t, b, "longer", "a", 1, brief)
	reserve(t, b, "longer", "a", 1, time.Hour)
	reserve(t, b, "shorter", "a", 1, time.Hour)
	reserve(t, b, "shorter", "a", 1, 2*brief)
	eventually(t, "the shortened slot is free", func() bool { return reserve(t, b, "shorter", "b", 1, time.Hour) })
	equal(t, "the lengthened slot is free", reserve(t, b, "longer", "b", 1, time.Hour), false)
}

func concurrentReserves(t *testing.T, b store.Backend) {
	var grants atomic.Int64
	together(t, 16, func(i int) error {
		granted, _, err := b.Meters().Reserve(t.Context(), store.Slot{Pool: "p", Holder: strconv.Itoa(i), Limit: 5, TTL: time.Hour})
		if granted {
			grants.Add(1)
		}
		return err
	})
	equal(t, "grants", grants.Load(), 5)
}

func tallies(t *testing.T, b store.Backend) {
	const large = 1<<53 + 1
	equal(t, "missing sheet", counts(t, b, "s"), nil)
	add(t, b, "s", "1", counters{"a": 1, "b": large}, time.Hour)
	add(t, b, "s", "2", counters{"a": 2, "c": 5}, time.Hour)
	add(t, b, "s", "1", counters{"a": 100, "d": 1}, time.Hour)
	add(t, b, "s", "3", nil, time.Hour)
	add(t, b, "other", "1", counters{"a": 7}, time.Hour)
	equal(t, "all", counts(t, b, "s"), counters{"a": 3, "b": large, "c": 5})
	equal(t, "named", counts(t, b, "s", "c", "never", "a"), counters{"a": 3, "c": 5})
	equal(t, "the same ID on another sheet", counts(t, b, "other"), counters{"a": 7})
}

func concurrentTallies(t *testing.T, b store.Backend) {
	together(t, 16, func(i int) error {
		return b.Meters().Add(t.Context(), store.Tally{ID: strconv.Itoa(i / 2), Sheet: "s", Deltas: counters{"a": 1}, TTL: time.Hour})
	})
	equal(t, "counts", counts(t, b, "s"), counters{"a": 8})
}

func sheetExpiry(t *testing.T, b store.Backend) {
	add(t, b, "kept", "1", counters{"a": 1}, brief)
	add(t, b, "kept", "2", counters{"b": 1}, time.Hour)
	add(t, b, "kept", "2", counters{"b": 1}, brief)
	add(t, b, "gone", "1", counters{"a": 1}, time.Hour)
	add(t, b, "gone", "2", counters{"b": 1}, 2*brief)
	eventually(t, "the sheet is removed", func() bool { return len(counts(t, b, "gone")) == 0 })
	equal(t, "kept", counts(t, b, "kept", "b"), counters{"b": 1})

	add(t, b, "gone", "3", counters{"a": 1}, time.Hour)
	add(t, b, "gone", "2", counters{"b": 1}, time.Hour)
	equal(t, "a new sheet, and an old ID", counts(t, b, "gone"), counters{"a": 1})
}

func awkwardMeters(t *testing.T, b store.Backend) {
	names := awkwardNames()
	want := counters{}
	for _, name := range names {
		equal(t, name, reserve(t, b, name, "holder of "+name, 1, time.Hour), true)
		equal(t, name, reserve(t, b, "shared", name, len(names), time.Hour), true)
		add(t, b, name, "id", counters{name: 1}, time.Hour)
		add(t, b, "shared", name, counters{name: 1}, time.Hour)
		want[name] = 1
	}
	for _, name := range names {
		equal(t, name, counts(t, b, name), counters{name: 1})
	}
	equal(t, "shared pool has room", reserve(t, b, "shared", "one more", len(names), time.Hour), false)
	equal(t, "shared sheet", counts(t, b, "shared"), want)
	equal(t, "shared sheet by name", counts(t, b, "shared", names...), want)
}
