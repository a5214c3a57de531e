package redis

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/internal/test/expect"
	fakeredis "github.com/parley/parley/internal/test/fakes/redis"
)

// many is past both a managed server's 3,999 arguments and the 8,000 values that Lua can unpack.
const many = 8100

func manyNames() (names []string) {
	for i := range many {
		names = append(names, fmt.Sprintf("%05d", i))
	}
	return names
}

func TestNoSizeIsTooManyArguments(t *testing.T) {
	t.Parallel()
	managed := fakeredis.StartManaged(t)
	for name, test := range map[string]func(*testing.T, *backend){
		"threads": manyThreads, "entries": manyEntries, "records": manyRecords, "counters": manyCounters,
		"leases": manyLeases, "messages": manyMessages,
	} {
		t.Run(name, func(t *testing.T) { test(t, open(t, Config{URL: managed.URL(), Prefix: name})) })
	}
}

func manyThreads(t *testing.T, s *backend) {
	ctx, commit := t.Context(), store.Commit{ID: "s", Head: object, Blobs: map[string][]byte{}}
	for _, name := range manyNames() {
		commit.Threads = append(commit.Threads, store.ThreadChange{Name: name, Head: object, Append: []json.RawMessage{object}})
		commit.Blobs[name] = []byte{0}
	}
	expect.NoError(t, s.Sessions().Commit(ctx, commit))
	commit.Version, commit.Clear = 1, true
	expect.NoError(t, s.Sessions().Commit(ctx, commit))
	contents, err := s.Sessions().Contents(ctx, "s")
	expect.NoError(t, err)
	equal(t, "contents", contents, store.Contents{Threads: manyNames(), Blobs: manyNames()})
	last := s.tag("session", "s").named("log", manyNames()[many-1])
	equal(t, "entries of the last thread", s.client.LLen(ctx, last).Val(), 1)
	expect.NoError(t, s.Sessions().Delete(ctx, "s", 2))
	equal(t, "logs left", s.client.Exists(ctx, last).Val(), 0)
}

func manyEntries(t *testing.T, s *backend) {
	commit := turn(0)
	for i := 1; i < many; i++ {
		commit.Threads[0].Append = append(commit.Threads[0].Append, fmt.Append(nil, i))
	}
	expect.NoError(t, s.Sessions().Commit(t.Context(), commit))
	view, err := s.Sessions().Read(t.Context(), "s", "main", many)
	expect.NoError(t, err)
	equal(t, "the log", fmt.Sprintf("%s", view.Tail), fmt.Sprintf("%s", commit.Threads[0].Append))
}

func manyRecords(t *testing.T, s *backend) {
	var changes []store.Change
	var keys []store.Key
	for _, name := range manyNames() {
		changes = append(changes, store.Change{Name: name, Value: fmt.Appendf(nil, "%q", name)})
		keys = append(keys, store.Key{Table: "t", Name: name})
	}
	expect.NoError(t, s.Records().Write(t.Context(), "t", changes...))
	got, err := s.Records().Get(t.Context(), keys...)
	expect.NoError(t, err)
	scanned, err := s.Records().Scan(t.Context(), "t", store.Span{Limit: many})
	expect.NoError(t, err)
	equal(t, "records scanned", len(scanned), many)
	equal(t, "records", fmt.Sprint(got), fmt.Sprint(scanned))
	for i := range changes {
		changes[i].Version, changes[i].Value = 1, nil
	}
	expect.NoError(t, s.Records().Write(t.Context(), "t", changes...))
	tables, err := s.Records().Tables(t.Context())
	expect.NoError(t, err)
	equal(t, "tables", tables, nil)
}

func manyCounters(t *testing.T, s *backend) {
	ctx, counts := t.Context(), map[string]int64{}
	for i, name := range manyNames() {
		counts[name] = int64(i + 1)
	}
	expect.NoError(t, s.Meters().Add(ctx, store.Tally{ID: "1", Sheet: "added", Deltas: counts, TTL: time.Hour}))
	expect.NoError(t, s.PutExpiring(ctx, []store.Expiring{{Kind: store.KindSheet, Name: "restored", Counts: counts, Expires: time.Now().Add(time.Hour)}}, false))
	for _, sheet := range []string{"added", "restored"} {
		got, err := s.Meters().Counts(ctx, sheet, manyNames()...)
		expect.NoError(t, err)
		equal(t, sheet, fmt.Sprint(got), fmt.Sprint(counts))
	}
}

func manyLeases(t *testing.T, s *backend) {
	var holds []queue.Hold
	for _, name := range manyNames() {
		holds = append(holds, queue.Hold{Session: name, Token: "t"})
	}
	for i := 0; i < many; i += 999 {
		_, err := s.Queue().Acquire(t.Context(), holds[i], time.Hour)
		expect.NoError(t, err)
	}
	statuses, err := s.Queue().Renew(t.Context(), holds, time.Hour)
	expect.NoError(t, err)
	equal(t, "statuses", len(statuses), many)
	for i, status := range statuses {
		equal(t, holds[i].Session, status.Held, i%999 == 0)
	}
}

func manyMessages(t *testing.T, s *backend) {
	enqueue(t, s, offer("m"))
	wide := claim("t")
	wide.Lanes = append(manyNames(), "lane")
	leases, err := s.Queue().Claim(t.Context(), wide)
	expect.NoError(t, err)
	equal(t, "leases", len(leases), 1)
	outcomes := map[string]string{"m": "answered"}
	for _, name := range manyNames() {
		outcomes[name] = "answered"
	}
	more, err := s.Queue().Finish(t.Context(), queue.Hold{Session: "s", Token: "t"}, outcomes)
	expect.NoError(t, err)
	equal(t, "more", more, false)
}

func TestAScriptGetsItsArgumentsUnchangedAtAnyCount(t *testing.T) {
	s := open(t, Config{URL: fakeredis.StartManaged(t).URL()})
	common, err := luaFiles.ReadFile("lua/common.lua")
	expect.NoError(t, err)
	echo, random := goredis.NewScript(string(common)+"return ARGV"), rand.New(rand.NewPCG(1, 2))
	words := []string{"", "\x00packed", "3 a", "12", " ", "\xff\r\n", string(bytes.Repeat([]byte{0}, 3000))}
	for _, first := range words[:2] {
		for _, count := range []int{0, 1, 2995, 2996, 2997, 3990, 3999} {
			argv, want := args{first, true, false, -7, []byte(nil)}, []string{first, "1", "0", "-7", ""}
			for range count {
				word := words[random.IntN(len(words))]
				argv, want = append(argv, word), append(want, word)
			}
			r := s.run(t.Context(), echo, []string{"{k}"}, argv)
			expect.NoError(t, r.err)
			equal(t, fmt.Sprint("the same after ", count), fmt.Sprintf("%q", r.values) == fmt.Sprintf("%q", want), true)
		}
	}
}
