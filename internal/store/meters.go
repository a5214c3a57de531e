package store

import (
	"context"
	"time"
)

// TallyMemory is how long a tally's ID guards against a repeat.
const TallyMemory = 2 * time.Minute

// Meters keeps the rates and counts that instances share. Times are the store's.
type Meters interface {
	// Reserve takes one of a pool's slots, if fewer than Limit are held. A slot
	// frees itself after TTL. A holder that already has one always succeeds, and
	// its slot gets the new TTL. On refusal, wait is the time until the next
	// slot frees itself. Before it refuses, it frees the slots past Slot.Horizon.
	Reserve(ctx context.Context, slot Slot) (granted bool, wait time.Duration, err error)
	// Add raises counters, once for each Tally.ID.
	Add(ctx context.Context, tally Tally) error
	// Counts returns the named counters of a sheet, or all of them when none is
	// named. Counters never raised are left out.
	Counts(ctx context.Context, sheet string, names ...string) (map[string]int64, error)
}

// Slot is a request for a place in a pool. With a fresh Holder each time a pool
// is a sliding-window rate limit; with Limit 1 it elects one instance for a job.
type Slot struct {
	Pool   string
	Holder string
	Limit  int
	TTL    time.Duration
}

// SlotSpread is the most by which the TTLs in one pool may differ.
const SlotSpread = time.Hour

// Horizon is longer than any slot of the pool can last. One that would last longer from now was
// taken before the clock was set back. It grows with the TTL, so that a slot which is meant to
// last for days outlives a correction of hours.
func (s Slot) Horizon() time.Duration { return 2*s.TTL + SlotSpread }

// Tally is a set of increments to one sheet of counters.
type Tally struct {
	ID     string // a repeat on the same sheet within TallyMemory changes nothing
	Sheet  string
	Deltas map[string]int64
	TTL    time.Duration // the sheet is removed this long after its last Add
}
