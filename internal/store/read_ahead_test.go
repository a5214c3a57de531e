package store_test

import (
	"context"
	"encoding/json"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parley/parley/internal/store"
)

// changingRecords gives every record a higher version at each read.
type changingRecords struct {
	store.Records
	reads int64
}

func (r *changingRecords) Get(_ context.Context, keys ...store.Key) (found []store.Record, err error) {
	r.reads++
	for _, key := range keys {
		found = append(found, store.Record{Name: key.Name, Version: r.reads, Value: json.RawMessage(`1`)})
	}
	return found, nil
}

func TestARecordThatWasReadAheadServesOnceAndBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		key := func(name string) store.Key { return store.Key{Table: "t", Name: name} }
		records := &changingRecords{}
		ctx := store.WithReadAhead(t.Context(), []store.Key{key("a"), key("b"), key("c"), key("d")})
		expect := func(what string, read int64, keys ...store.Key) {
			t.Helper()
			found, err := store.GetFresh(ctx, records, keys...)
			if err != nil || len(found) != len(keys) || found[0].Name != keys[0].Name || found[0].Version != read {
				t.Errorf("%s: got %v, %v; want the records of read %d", what, found, err, read)
			}
		}
		expect("the first use", 1, key("a"))
		expect("another that came with it", 1, key("d"))
		expect("the second use", 2, key("a"))
		expect("with a key that was not read ahead", 3, key("b"), key("z"))
		expect("after the store was asked for it", 4, key("b"))
		time.Sleep(time.Second)
		expect("after a slow step", 5, key("c"))
	})
}
