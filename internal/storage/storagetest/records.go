package storagetest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/parley/parley/internal/storage"
)

func recordChecks() []check {
	return []check{
		{"GetAnswersEachKeyInOrder", getRecords},
		{"WriteChecksAndRaisesVersions", recordVersions},
		{"FailedWriteAppliesNothing", failedWrite},
		{"OneOfConcurrentWritesWins", concurrentWrites},
		{"ScanPagesInBothDirections", scanPages},
		{"TablesAreThoseWithRecords", awkwardTables},
		{"TablesAgreeAfterRacingWrites", tableRaces},
	}
}

func set(name string, version int64, value int) storage.Change {
	return storage.Change{Name: name, Version: version, Value: number(value)}
}

func record(name string, version int64, value int) storage.Record {
	return storage.Record{Name: name, Version: version, Value: number(value)}
}

func scan(t *testing.T, b storage.Backend, table string) []storage.Record {
	t.Helper()
	records, err := b.Records().Scan(t.Context(), table, storage.Span{Limit: 99})
	must(t, err)
	return records
}

func tables(t *testing.T, b storage.Backend) []string {
	t.Helper()
	names, err := b.Records().Tables(t.Context())
	must(t, err)
	return names
}

func getRecords(t *testing.T, b storage.Backend) {
	records, ctx := b.Records(), t.Context()
	must(t, records.Write(ctx, "x", set("a", 0, 1), storage.Change{Name: "b", Value: raw(awkwardJSON)}))
	must(t, records.Write(ctx, "y", set("a", 0, 2)))
	got, err := records.Get(ctx,
		storage.Key{Table: "x", Name: "b"}, storage.Key{Table: "y", Name: "a"}, storage.Key{Table: "x", Name: "a"},
		storage.Key{Table: "y", Name: "a"}, storage.Key{Table: "y", Name: "b"}, storage.Key{Table: "z", Name: "a"})
	must(t, err)
	equal(t, "records", got, []storage.Record{
		{Name: "b", Version: 1, Value: raw(awkwardJSON)}, record("a", 1, 2), record("a", 1, 1),
		record("a", 1, 2), {Name: "b"}, {Name: "a"},
	})
	equal(t, "missing value is nil", got[4].Value == nil, true)

	got, err = records.Get(ctx)
	must(t, err)
	equal(t, "no keys", got, nil)
}

func recordVersions(t *testing.T, b storage.Backend) {
	for i, step := range []struct {
		change   storage.Change
		conflict bool
		want     []storage.Record
	}{
		{set("a", 1, 7), true, nil},
		{storage.Change{Name: "a", Version: 1}, true, nil},
		{storage.Change{Name: "a"}, false, nil},
		{storage.Change{Name: "a", Version: storage.AnyVersion}, false, nil},
		{set("a", 0, 7), false, []storage.Record{record("a", 1, 7)}},
		{set("a", 0, 7), true, []storage.Record{record("a", 1, 7)}},
		{set("a", 1, 8), false, []storage.Record{record("a", 2, 8)}},
		{set("a", storage.AnyVersion, 8), false, []storage.Record{record("a", 3, 8)}},
		{storage.Change{Name: "a", Version: 2}, true, []storage.Record{record("a", 3, 8)}},
		{storage.Change{Name: "a", Version: 3}, false, nil},
		{set("a", storage.AnyVersion, 9), false, []storage.Record{record("a", 1, 9)}},
		{storage.Change{Name: "a", Version: storage.AnyVersion}, false, nil},
	} {
		what := fmt.Sprint("step ", i)
		if err := b.Records().Write(t.Context(), "t", step.change); step.conflict {
			conflicts(t, what, err)
		} else {
			must(t, err)
		}
		equal(t, what, scan(t, b, "t"), step.want)
		equal(t, what+": tables", len(tables(t, b)), len(step.want))
	}
	must(t, b.Records().Write(t.Context(), "t"))
}

func failedWrite(t *testing.T, b storage.Backend) {
	must(t, b.Records().Write(t.Context(), "t", set("a", 0, 1), set("b", 0, 2), set("c", 0, 3)))
	conflicts(t, "write", b.Records().Write(t.Context(), "t",
		set("a", 1, 9), storage.Change{Name: "b", Version: 1}, set("new", 0, 9), set("c", 2, 9)))
	equal(t, "records", scan(t, b, "t"), []storage.Record{record("a", 1, 1), record("b", 1, 2), record("c", 1, 3)})
}

func concurrentWrites(t *testing.T, b storage.Backend) {
	equal(t, "conditional winners", together(t, 8, func(i int) error {
		return b.Records().Write(t.Context(), "t", set("a", 0, i), set("b", 0, i))
	}), 1)
	equal(t, "unconditional winners", together(t, 8, func(i int) error {
		return b.Records().Write(t.Context(), "t", set("a", storage.AnyVersion, i), set("b", storage.AnyVersion, i))
	}), 8)
	got := scan(t, b, "t")
	equal(t, "count", len(got), 2)
	equal(t, "records", got, []storage.Record{{Name: "a", Version: 9, Value: got[1].Value}, {Name: "b", Version: 9, Value: got[0].Value}})
}

func scanPages(t *testing.T, b storage.Backend) {
	names := awkwardNames()
	var changes []storage.Change
	for i, name := range slices.Backward(names) {
		changes = append(changes, set(name, 0, i))
	}
	must(t, b.Records().Write(t.Context(), "t", changes...))
	for _, span := range spans() {
		for _, span.Reverse = range []bool{false, true} {
			var want []storage.Record
			for _, name := range page(names, span) {
				want = append(want, record(name, 1, slices.Index(names, name)))
			}
			got, err := b.Records().Scan(t.Context(), "t", span)
			must(t, err)
			equal(t, fmt.Sprintf("%+v", span), got, want)
		}
	}
}

func awkwardTables(t *testing.T, b storage.Backend) {
	names := awkwardNames()
	for i, table := range slices.Backward(names) {
		must(t, b.Records().Write(t.Context(), table, set("a", 0, i)))
	}
	for i, table := range names {
		equal(t, "tables", tables(t, b), names[i:])
		equal(t, table, scan(t, b, table), []storage.Record{record("a", 1, i)})
		must(t, b.Records().Write(t.Context(), table, storage.Change{Name: "a", Version: 1}))
	}
	equal(t, "tables", tables(t, b), nil)
	equal(t, "sessions", listIDs(t, b, "", "", 9), nil)
}

func tableRaces(t *testing.T, b storage.Backend) {
	for range 30 {
		together(t, 6, func(i int) error {
			change := storage.Change{Name: "a", Version: storage.AnyVersion}
			if i%2 == 0 {
				change.Value = number(i)
			}
			return b.Records().Write(t.Context(), "t", change)
		})
		equal(t, "tables", len(tables(t, b)), len(scan(t, b, "t")))
	}
}
