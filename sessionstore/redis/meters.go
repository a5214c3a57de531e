package redis

import (
	"context"
	"time"

	"github.com/parley/parley/internal/store"
)

var (
	reserveScript = script("pool_reserve")
	addScript     = script("sheet_add")
	countsScript  = script("sheet_counts")
)

type meters struct{ database }

func (m meters) Reserve(ctx context.Context, slot store.Slot) (bool, time.Duration, error) {
	keys := []string{m.tag("pool", slot.Pool).key("slots")}
	r := m.run(ctx, reserveScript, keys, args{slot.Holder, slot.Limit, slot.TTL.Microseconds(), slot.Horizon().Microseconds()})
	granted, wait := r.flag(), r.duration()
	return granted, wait, failed("reserve slot", r.err)
}

func (m meters) Add(ctx context.Context, tally store.Tally) error {
	argv := args{tally.TTL.Milliseconds()}
	for name, delta := range tally.Deltas {
		argv = append(argv, name, delta)
	}
	ctx, cancel := context.WithTimeout(ctx, resendLimit)
	defer cancel()
	t := m.tag("sheet", tally.Sheet)
	return failed("add tally", m.run(ctx, addScript, []string{t.key("counts"), t.named("tally", tally.ID)}, argv).err)
}

func (m meters) Counts(ctx context.Context, sheet string, names ...string) (map[string]int64, error) {
	var argv args
	for _, name := range names {
		argv = append(argv, name)
	}
	r := m.run(ctx, countsScript, []string{m.tag("sheet", sheet).key("counts")}, argv)
	counts := map[string]int64{}
	for r.more() {
		name := r.text()
		counts[name] = r.int64()
	}
	return result("read counts", r, counts)
}
