package backup

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/internal/test/expect"
	fakeredis "github.com/parley/parley/internal/test/fakes/redis"
	"github.com/parley/parley/sessionstore"
	"github.com/parley/parley/sessionstore/redis"
	"github.com/parley/parley/sessionstore/sqlite"
)

const (
	awkwardID = "slack:{T1}/日本\n"
	// awkwardJSON does not survive being decoded and encoded again.
	awkwardJSON = "{\"n\": 9007199254740993,\n\"s\":\"<é\xff>\"}"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func opened(t *testing.T, opened sessionstore.StoreCloser, err error) store.Backend {
	t.Helper()
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, opened.Close()) })
	return opened.(store.Backend)
}

func sqliteAt(t *testing.T, path string) store.Backend {
	store, err := sqlite.Open(t.Context(), path)
	return opened(t, store, err)
}

func redisAt(t *testing.T, url string) store.Backend {
	store, err := redis.Open(t.Context(), redis.Config{URL: url})
	return opened(t, store, err)
}

func newSQLite(t *testing.T) store.Backend {
	return sqliteAt(t, filepath.Join(t.TempDir(), "parley.db"))
}
func newRedis(t *testing.T) store.Backend { return redisAt(t, fakeredis.Start(t).URL()) }

func offer(t *testing.T, b store.Backend, id string) queue.Admission {
	t.Helper()
	admission, err := b.Queue().Enqueue(t.Context(), queue.Offer{
		Lane: "slack", Session: awkwardID, Entry: queue.Entry{ID: id, Payload: []byte(awkwardJSON)}, SessionDepth: 9, TotalDepth: 9,
	})
	expect.NoError(t, err)
	return admission
}

func acquire(t *testing.T, b store.Backend) queue.Hold {
	t.Helper()
	hold := queue.Hold{Session: awkwardID, Token: "token"}
	held, err := b.Queue().Acquire(t.Context(), hold, time.Minute)
	expect.NoError(t, err)
	equal(t, held, true)
	return hold
}

func finish(t *testing.T, b store.Backend, id string) {
	t.Helper()
	_, err := b.Queue().Finish(t.Context(), acquire(t, b), map[string]string{id: "delivered in full"})
	expect.NoError(t, err)
}

func version(t *testing.T, b store.Backend, id string) int64 {
	t.Helper()
	view, err := b.Sessions().Read(t.Context(), id, "", 0)
	expect.NoError(t, err)
	return view.Version
}

// fillLasting stores one of everything that never expires, and n further
// sessions and records.
func fillLasting(t *testing.T, b store.Backend, n int) {
	t.Helper()
	ctx, value := t.Context(), json.RawMessage(awkwardJSON)
	expect.NoError(t, b.Sessions().Commit(ctx, store.Commit{
		ID: awkwardID, Head: value, Blobs: map[string][]byte{"photo": {0, 0xff}, "empty": {}},
		Threads: []store.ThreadChange{{Name: "main", Head: value, Append: []json.RawMessage{value, []byte("2")}}, {Name: "side", Head: value}},
	}))
	expect.NoError(t, b.Records().Write(ctx, "library/T1", store.Change{Name: "catalog", Value: value}))
	for i := range n {
		name := fmt.Sprintf("%03d", i)
		expect.NoError(t, b.Sessions().Commit(ctx, store.Commit{ID: name, Head: fmt.Append(nil, i)}))
		expect.NoError(t, b.Records().Write(ctx, "many", store.Change{Name: name, Value: fmt.Append(nil, i)}))
	}
	offer(t, b, "first")
	offer(t, b, "second")
	hold := acquire(t, b)
	expect.NoError(t, b.Queue().Checkpoint(ctx, hold, time.Minute, value))
	expect.NoError(t, b.Queue().Release(ctx, hold, queue.Release{}))
}

func filled(t *testing.T, b store.Backend, n int) store.Backend {
	t.Helper()
	offer(t, b, "answered")
	finish(t, b, "answered")
	expect.NoError(t, b.Queue().Note(t.Context(), "noted", "not allowed"))
	for _, key := range []string{"b", "c", "a"} {
		expect.NoError(t, b.Queue().SetFollow(t.Context(), queue.Follow{Lane: "slack", Key: key, Value: []byte(awkwardJSON)}))
	}
	expect.NoError(t, b.Meters().Add(t.Context(), store.Tally{ID: "1", Sheet: "usage", Deltas: map[string]int64{"tokens": 7}, TTL: time.Hour}))
	fillLasting(t, b, n)
	return b
}

// contents reads a store as the bot would, not as a backup does.
func contents(t *testing.T, b store.Backend) (lines []string) {
	t.Helper()
	ctx := t.Context()
	add := func(value any, err error) {
		expect.NoError(t, err)
		lines = append(lines, fmt.Sprintf("%q", value))
	}
	listings, err := b.Sessions().List(ctx, "", "", 1000)
	expect.NoError(t, err)
	for _, listing := range listings {
		snapshot, err := b.Get(ctx, listing.ID)
		add(listing.ID+string(snapshot.Data), err)
	}
	tables, err := b.Records().Tables(ctx)
	expect.NoError(t, err)
	for _, table := range tables {
		records, err := b.Records().Scan(ctx, table, store.Span{Limit: 1000})
		expect.NoError(t, err)
		for _, r := range records {
			add([]string{table, r.Name, string(r.Value)}, nil)
		}
	}
	backlogs, err := b.Queue().Sessions(ctx)
	// Only the mark that a restore adds may differ.
	for n, backlog := range backlogs {
		backlogs[n].Checkpoint = queue.MarkRestored(backlog.Checkpoint)
		for i, e := range backlog.Entries {
			backlog.Entries[i] = queue.Entry{ID: e.ID, Payload: queue.MarkRestored(e.Payload)}
		}
	}
	add(backlogs, err)
	add(b.Queue().RecentFollows(ctx, "slack", 0, 9))
	add(b.Queue().Outcome(ctx, "answered"))
	add(b.Queue().Outcome(ctx, "noted"))
	counts, err := b.Meters().Counts(ctx, "usage")
	add(fmt.Sprint(counts), err)
	return lines
}
