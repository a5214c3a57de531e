package redis

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/internal/test/expect"
	fakeredis "github.com/parley/parley/internal/test/fakes/redis"
)

// lastingKeys returns the keys that will never expire.
func lastingKeys(t *testing.T, s *backend) []string {
	t.Helper()
	keys, err := s.client.Keys(t.Context(), "*").Result()
	expect.NoError(t, err)
	slices.Sort(keys)
	return slices.DeleteFunc(keys, func(key string) bool { return s.client.PTTL(t.Context(), key).Val() != -1 })
}

func lastsAbout(t *testing.T, s *backend, key string, want time.Duration) {
	t.Helper()
	if got := s.client.PTTL(t.Context(), key).Val(); got > want+time.Second || got < want-10*time.Minute {
		t.Errorf("%s lasts %v, want %v", key, got, want)
	}
}

func TestKeysKeepTheirLayoutAndLeaveNothingBehind(t *testing.T) {
	s, ctx := open(t, Config{URL: fakeredis.Start(t).URL()}), t.Context()
	hold, commit, entry := queue.Hold{Session: "s", Token: "t"}, turn(0), offer("m")
	commit.ID, commit.Blobs = "}{%", map[string][]byte{"b": {1}}
	entry.Follow = &queue.Follow{Lane: "lane", Key: "k", Value: object}
	expect.NoError(t, s.Sessions().Commit(ctx, commit))
	expect.NoError(t, s.Records().Write(ctx, "}", store.Change{Name: "n", Value: object}))
	expect.NoError(t, s.Queue().Note(ctx, "noted", "muted"))
	expect.NoError(t, s.Meters().Add(ctx, store.Tally{ID: "1", Sheet: "x", Deltas: map[string]int64{"a": 1}, TTL: time.Hour}))
	for _, session := range []string{"s", "abandoned"} {
		_, err := s.Queue().Acquire(ctx, queue.Hold{Session: session, Token: "t"}, time.Hour)
		expect.NoError(t, err)
	}
	enqueue(t, s, entry)
	equal(t, "keys", lastingKeys(t, s), []string{
		"parley:{queue}:due:lane", "parley:{queue}:entries:s", "parley:{queue}:id:m",
		"parley:{queue}:sessions", "parley:{queue}:state:s", "parley:{queue}:waiting",
		"parley:{session:%7D%7B%25}:blobs", "parley:{session:%7D%7B%25}:head",
		"parley:{session:%7D%7B%25}:log:main", "parley:{session:%7D%7B%25}:threads",
		"parley:{store}:format", "parley:{store}:sessions", "parley:{store}:tables",
		"parley:{table:%7D}:birth", "parley:{table:%7D}:names", "parley:{table:%7D}:records",
	})

	if err := s.Sessions().Commit(ctx, commit); !errors.Is(err, store.ErrConflict) {
		t.Fatalf("second creation: %v", err)
	}
	_, err := s.Queue().Finish(ctx, hold, map[string]string{"m": "answered"})
	expect.NoError(t, err)
	expect.NoError(t, s.Sessions().Delete(ctx, commit.ID, 1))
	expect.NoError(t, s.Records().Write(ctx, "}", store.Change{Name: "n", Version: 1}))
	equal(t, "keys", lastingKeys(t, s), []string{"parley:{store}:format"})
	lastsAbout(t, s, "parley:{queue}:id:m", queue.Memory)
	lastsAbout(t, s, "parley:{queue}:note:noted", queue.Memory)
	lastsAbout(t, s, "parley:{queue}:follow:k", queue.FollowMemory)
	lastsAbout(t, s, "parley:{queue}:follows:lane", queue.FollowMemory)
}

func TestExpiredFollowsAndSlotsAreRemoved(t *testing.T) {
	s, ctx := open(t, Config{URL: fakeredis.Start(t).URL()}), t.Context()
	const follows, slots = "parley:{queue}:follows:lane", "parley:{pool:p}:slots"
	expired := goredis.Z{Member: "old", Score: float64(time.Now().Add(-queue.FollowMemory - time.Hour).UnixMicro())}
	expect.NoError(t, s.client.ZAdd(ctx, follows, expired).Err())
	expect.NoError(t, s.client.ZAdd(ctx, slots, expired).Err())

	expect.NoError(t, s.Queue().SetFollow(ctx, queue.Follow{Lane: "lane", Key: "new", Value: object}))
	_, _, err := s.Meters().Reserve(ctx, store.Slot{Pool: "p", Holder: "new", Limit: 9, TTL: time.Hour})
	expect.NoError(t, err)
	equal(t, "follows", s.client.ZRange(ctx, follows, 0, -1).Val(), []string{"new"})
	equal(t, "slots", s.client.ZRange(ctx, slots, 0, -1).Val(), []string{"new"})
	lastsAbout(t, s, slots, time.Hour)
}

func TestListingsPassOverWhatACrashLeaves(t *testing.T) {
	url, ctx := fakeredis.Start(t).URL(), t.Context()
	s, dying := open(t, Config{URL: url}), open(t, Config{URL: url})
	loadScripts(t, s)
	var dieAt string
	errDied := errors.New("died")
	dying.client.AddHook(around(func(command string, send func() error) error {
		if command == dieAt {
			return errDied
		}
		return send()
	}))
	create := func(s *backend, id string) error {
		return s.Sessions().Commit(ctx, store.Commit{ID: id, Head: object})
	}

	for _, dieAt = range []string{"zadd", "evalsha"} {
		for _, id := range []string{"a", "b", "c"} {
			equal(t, "died", errors.Is(create(dying, id), errDied), true)
		}
	}
	dieAt = "zrem"
	expect.NoError(t, create(dying, "d"))
	expect.NoError(t, dying.Sessions().Delete(ctx, "d", 1))
	expect.NoError(t, dying.Records().Write(ctx, "gone", store.Change{Name: "n", Value: object}))
	expect.NoError(t, dying.Records().Write(ctx, "gone", store.Change{Name: "n", Version: 1}))
	for _, id := range []string{"b", "e", "f"} {
		expect.NoError(t, create(s, id))
	}
	equal(t, "index entries", s.client.ZCard(ctx, "parley:{store}:sessions").Val(), 7)
	equal(t, "sessions", listed(t, s, 2), []string{"b", "e"})
	tables, err := s.Records().Tables(ctx)
	expect.NoError(t, err)
	equal(t, "tables", tables, nil)
}

func TestListingGoesPastOnePageOfTheIndex(t *testing.T) {
	s := open(t, Config{URL: fakeredis.Start(t).URL()})
	var ids []string
	for i := range indexPage + 1 {
		ids = append(ids, fmt.Sprintf("%04d", i))
		expect.NoError(t, s.Sessions().Commit(t.Context(), store.Commit{ID: ids[i], Head: object}))
	}
	equal(t, "sessions", listed(t, s, 2*indexPage), ids)
}

func TestEachStepOfATurnIsOneRoundTrip(t *testing.T) {
	s, ctx := open(t, Config{URL: fakeredis.Start(t).URL()}), t.Context()
	loadScripts(t, s)
	expect.NoError(t, s.Sessions().Commit(ctx, turn(0)))
	var trips []string
	s.client.AddHook(around(func(command string, send func() error) error {
		trips = append(trips, command)
		return send()
	}))

	hold, entry := queue.Hold{Session: "s", Token: "t"}, offer("m")
	entry.Follow = &queue.Follow{Lane: "lane", Key: "k", Value: object}
	enqueue(t, s, entry)
	take(t, s, hold)
	_, err := s.Sessions().Read(ctx, "s", "main", 50)
	expect.NoError(t, err)
	expect.NoError(t, s.Queue().Checkpoint(ctx, hold, time.Hour, object))
	_, err = s.Records().Get(ctx, store.Key{Table: "a", Name: "n"}, store.Key{Table: "b", Name: "n"})
	expect.NoError(t, err)
	expect.NoError(t, s.Sessions().Commit(ctx, turn(1)))
	_, err = s.Queue().Finish(ctx, hold, map[string]string{"m": "answered"})
	expect.NoError(t, err)
	equal(t, "round trips", trips, []string{"evalsha", "evalsha", "evalsha", "evalsha", "hmget", "evalsha", "evalsha"})
}
