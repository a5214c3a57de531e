package redis

import (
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
