package sqlite

import (
	"context"
	"maps"
	"time"

	"github.com/parley/parley/internal/store"
)

type meters struct{ *backend }

func (m meters) Reserve(ctx context.Context, slot store.Slot) (granted bool, wait time.Duration, err error) {
	err = m.write(ctx, "reserve slot", func(tx *transaction) {
		var held int
		var holding bool
		var next int64
		tx.row(`SELECT count(*), coalesce(max(holder = ?2), 0), coalesce(min(expires), ?3)
			FROM slots WHERE pool = ?1 AND expires > ?3`, slot.Pool, slot.Holder, tx.now).into(&held, &holding, &next)
		if !holding && held >= slot.Limit {
			held -= int(tx.exec(`DELETE FROM slots WHERE pool = ? AND expires > ?`, slot.Pool, tx.after(slot.Horizon())))
		}
		granted = holding || held < slot.Limit
		if granted {
			tx.exec(`REPLACE INTO slots (pool, holder, expires) VALUES (?, ?, ?)`, slot.Pool, slot.Holder, tx.after(slot.TTL))
		} else {
			wait = time.Duration(next-tx.now) * time.Microsecond
		}
	})
	return granted && err == nil, wait, err
}

func (m meters) Add(ctx context.Context, tally store.Tally) error {
	return m.write(ctx, "add tally", func(tx *transaction) {
		if tx.exec(`INSERT INTO tallies (sheet, id, expires) VALUES (?, ?, ?)
			ON CONFLICT DO UPDATE SET expires = excluded.expires WHERE expires <= ?`,
			tally.Sheet, tally.ID, tx.after(store.TallyMemory), tx.now) == 0 {
			return
		}
		tx.exec(`DELETE FROM sheets WHERE name = ? AND expires <= ?`, tally.Sheet, tx.now)
		tx.exec(`INSERT INTO sheets (name, expires) VALUES (?, ?)
			ON CONFLICT DO UPDATE SET expires = excluded.expires`, tally.Sheet, tx.after(tally.TTL))
		raiseCounters(tx, tally.Sheet, tally.Deltas)
	})
}

func raiseCounters(tx *transaction, sheet string, deltas map[string]int64) {
	for name, delta := range deltas {
		tx.exec(`INSERT INTO counters (sheet, name, value) VALUES (?, ?, ?)
			ON CONFLICT DO UPDATE SET value = value + excluded.value`, sheet, name, delta)
	}
}

type counter struct {
	name  string
	value int64
}

func readSheet(tx *transaction, sheet string) map[string]int64 {
	counts := map[string]int64{}
	for _, c := range collect(tx, func(c *counter) []any { return []any{&c.name, &c.value} },
		`SELECT name, value FROM counters WHERE sheet = ?`, sheet) {
		counts[c.name] = c.value
	}
	return counts
}

func (m meters) Counts(ctx context.Context, sheet string, names ...string) (map[string]int64, error) {
	counts := map[string]int64{}
	return counts, m.read(ctx, "read counts", func(tx *transaction) {
		if !one[bool](tx, `SELECT TRUE FROM sheets WHERE name = ? AND expires > ?`, sheet, tx.now) {
			return
		}
		if len(names) == 0 {
			maps.Copy(counts, readSheet(tx, sheet))
		}
		for _, name := range names {
			var value int64
			if tx.row(`SELECT value FROM counters WHERE sheet = ? AND name = ?`, sheet, name).into(&value) {
				counts[name] = value
			}
		}
	})
}
