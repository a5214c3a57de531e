package redis

import (
	"context"
	"errors"
	"math"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"github.com/parley/parley/internal/store"
)

var (
	writeScript = script("table_write")
	scanScript  = script("table_scan")
)

type records struct{ database }

func (s records) index() index { return index{s.client, s.storeTag().key("tables")} }

// record reads one stored record.
func (r *reply) record(name string) store.Record {
	version, value, found := strings.Cut(r.text(), " ")
	if !found && version == "" {
		return store.Record{Name: name}
	}
	return store.Record{Name: name, Version: r.parse(version), Value: rawJSON(value)}
}

func (s records) Get(ctx context.Context, keys ...store.Key) ([]store.Record, error) {
	pipe := s.client.Pipeline()
	reads := s.addRecordReads(ctx, pipe, keys)
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, failed("get records", err)
	}
	return recordsOf(keys, reads)
}

// addRecordReads adds one read to a pipeline for each run of keys in the same table.
func (d database) addRecordReads(ctx context.Context, pipe goredis.Pipeliner, keys []store.Key) (reads []*goredis.SliceCmd) {
	names := make([]string, 0, len(keys))
	for i, key := range keys {
		names = append(names, key.Name)
		if i == len(keys)-1 || keys[i+1].Table != key.Table || len(names) == maxArguments {
			reads = append(reads, pipe.HMGet(ctx, d.tag("table", key.Table).key("records"), names...))
			names = names[len(names):]
		}
	}
	return reads
}

// recordsOf takes the reads of addRecordReads once they are done.
func recordsOf(keys []store.Key, reads []*goredis.SliceCmd) ([]store.Record, error) {
	found := make([]store.Record, 0, len(keys))
	for _, read := range reads {
		r := fields(read)
		for r.more() {
			found = append(found, r.record(keys[len(found)].Name))
		}
		if r.err != nil {
			return nil, failed("get records", r.err)
		}
	}
	if len(found) != len(keys) {
		return nil, failed("get records", errCorrupt)
	}
	return found, nil
}

func (s records) Write(ctx context.Context, table string, changes ...store.Change) error {
	err := s.write(ctx, table, "", changes)
	if errors.Is(err, errUnindexed) {
		var birth string
		if birth, err = s.index().add(ctx, table); err == nil {
			err = s.write(ctx, table, birth, changes)
		}
	}
	return failed("write records", err)
}

// write offers a birth, which may be empty, in case the changes create the table.
func (s records) write(ctx context.Context, table, birth string, changes []store.Change) error {
	argv := args{birth}
	for _, change := range changes {
		argv = append(argv, change.Name, change.Version, change.Value != nil, []byte(change.Value))
	}
	t := s.tag("table", table)
	r := s.runOnce(ctx, writeScript, t, []string{t.key("records"), t.key("names"), t.key("birth")}, argv)
	if errors.Is(r.status(), store.ErrConflict) {
		s.index().drop(ctx, table, birth)
	}
	for r.more() {
		s.index().drop(ctx, table, r.text())
	}
	return r.err
}

func (s records) Scan(ctx context.Context, table string, span store.Span) ([]store.Record, error) {
	if span.Limit <= 0 {
		return nil, nil
	}
	from, to := lexRange(span.Prefix, span.After, "")
	if span.Reverse {
		to, from = lexRange(span.Prefix, "", span.After)
	}
	t := s.tag("table", table)
	r := s.run(ctx, scanScript, []string{t.key("records"), t.key("names")}, args{from, to, span.Limit, span.Reverse})
	var found []store.Record
	for r.more() {
		found = append(found, r.record(r.text()))
	}
	return result("scan records", r, found)
}

func (s records) Tables(ctx context.Context) (tables []string, err error) {
	readBirth := func(pipe goredis.Pipeliner, table string) *goredis.SliceCmd {
		// Unlike GET, this does not fail the pipeline for a missing key.
		return pipe.MGet(ctx, s.tag("table", table).key("birth"))
	}
	err = s.index().walk(ctx, "", "", math.MaxInt, readBirth, func(table string, _ *reply) { tables = append(tables, table) })
	return tables, failed("list tables", err)
}
