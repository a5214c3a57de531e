package redis

import (
	"fmt"
	"slices"
	"testing"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/test/expect"
	fakeredis "github.com/parley/parley/internal/test/fakes/redis"
)

func TestRecordsThatAreReadAheadCostNoRoundTrip(t *testing.T) {
	t.Parallel()
	s := open(t, Config{URL: fakeredis.Start(t).URL()})
	expect.NoError(t, s.Sessions().Commit(t.Context(), turn(0)))
	expect.NoError(t, s.Records().Write(t.Context(), "second", store.Change{Name: "b", Value: object}))
	trips := 0
	s.client.AddHook(around(func(_ string, send func() error) error {
		trips++
		return send()
	}))
	keys := []store.Key{{Table: "first", Name: "a"}, {Table: "second", Name: "b"}, {Table: "first", Name: "c"}}
	read := func() {
		t.Helper()
		ctx := store.WithReadAhead(t.Context(), keys)
		view, err := s.Sessions().Read(ctx, "s", "main", 1)
		expect.NoError(t, err)
		equal(t, "turns", view.Length, 1)
		found, err := store.GetFresh(ctx, s.Records(), keys...)
		expect.NoError(t, err)
		equal(t, "records", found, []store.Record{{Name: "a"}, {Name: "b", Version: 1, Value: object}, {Name: "c"}})
	}
	read() // the server does not know the script yet
	// On a busy machine the records can be out of date before they are asked for.
	for try := 0; trips != 1 && try < 20; try++ {
		trips = 0
		read()
	}
	equal(t, "round trips", trips, 1)
}

func TestRecordsAreReadAheadFromEveryMasterOfACluster(t *testing.T) {
	t.Parallel()
	commitAndReadAhead(t, open(t, Config(secured.Cluster(t))), 0)
}

func TestRecordsAreReadAheadAcrossAFailover(t *testing.T) {
	t.Parallel()
	group := fakeredis.Setup{}.Sentinels(t)
	s := open(t, Config(group.Access))
	commitAndReadAhead(t, s, 0)
	group.Failover()
	expect.NoError(t, s.Sessions().Commit(store.WithReadAhead(t.Context(), []store.Key{{Table: "0", Name: "a"}}), turn(2)))
	commitAndReadAhead(t, s, 3)
}

// commitAndReadAhead commits twice, since the server may not know the script at first.
func commitAndReadAhead(t *testing.T, s *backend, version int64) {
	t.Helper()
	var keys []store.Key
	for table := range 8 {
		key := store.Key{Table: fmt.Sprint(table), Name: fmt.Sprint(version)}
		keys = append(keys, key)
		expect.NoError(t, s.Records().Write(t.Context(), key.Table, store.Change{Name: key.Name, Value: object}))
	}
	for i := range int64(2) {
		ctx := store.WithReadAhead(t.Context(), keys)
		expect.NoError(t, s.Sessions().Commit(ctx, turn(version+i)))
		found, err := store.GetFresh(ctx, s.Records(), keys...)
		expect.NoError(t, err)
		equal(t, "records", found, slices.Repeat([]store.Record{{Name: fmt.Sprint(version), Version: 1, Value: object}}, len(keys)))
	}
}
