package redis

import (
	"crypto/rand"
	"encoding/json"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/internal/test/expect"
	fakeredis "github.com/parley/parley/internal/test/fakes/redis"
)

func TestConformanceWhenEveryCallIsSentTwice(t *testing.T) {
	t.Parallel()
	conform(t, Config{URL: fakeredis.Start(t).URL()}, func(s *backend) {
		s.client.AddHook(around(func(_ string, send func() error) error {
			if err := send(); err != nil {
				return err
			}
			return send()
		}))
	})
}

var object = json.RawMessage(`{}`)

func offer(id string) queue.Offer {
	return queue.Offer{Lane: "lane", Session: "s", Entry: queue.Entry{ID: id, Payload: object}, SessionDepth: 9, TotalDepth: 9}
}

func turn(version int64) store.Commit {
	return store.Commit{ID: "s", Version: version, Head: object, Threads: []store.ThreadChange{
		{Name: "main", Head: object, Append: []json.RawMessage{object}},
	}}
}

func claim(token string) queue.Claim {
	return queue.Claim{Lanes: []string{"lane"}, Token: token, TTL: time.Hour, Max: 1}
}

// Each case loses one reply on the wire, and lets another instance act before
// go-redis sends the call again.
func TestLostReplies(t *testing.T) {
	server := fakeredis.Start(t)
	mine, theirs := queue.Hold{Session: "s", Token: "mine"}, queue.Hold{Session: "s", Token: "theirs"}
	// lose runs in the proxy's goroutine what the other instance does.
	type lose func(meanwhile func() error)
	for name, test := range map[string]func(t *testing.T, s, other *backend, lose lose){
		"an enqueue is accepted though already finished": func(t *testing.T, s, other *backend, lose lose) {
			lose(func() error {
				if _, err := other.Queue().Claim(t.Context(), claim(theirs.Token)); err != nil {
					return err
				}
				_, err := other.Queue().Finish(t.Context(), theirs, map[string]string{"m": "answered"})
				return err
			})
			admission, err := s.Queue().Enqueue(t.Context(), offer("m"))
			expect.NoError(t, err)
			equal(t, "admission", admission, queue.Accepted)
			stats, err := s.Queue().Stats(t.Context())
			expect.NoError(t, err)
			equal(t, "stats", stats, queue.Stats{})
		},
		"a claim takes no second session": func(t *testing.T, s, other *backend, lose lose) {
			enqueue(t, s, offer("m"))
			second := offer("n")
			second.Session = "second"
			lose(func() error { _, err := other.Queue().Enqueue(t.Context(), second); return err })
			equal(t, "my attempt", take(t, s, mine).Attempt, 1)
			equal(t, "their attempt", take(t, other, queue.Hold{Session: "second", Token: "theirs"}).Attempt, 1)
		},
		"an enqueue with a claim gives the same lease": func(t *testing.T, s, other *backend, lose lose) {
			second := offer("n")
			second.Session = "second"
			lose(func() error { _, err := other.Queue().Enqueue(t.Context(), second); return err })
			admission, leases, err := s.Queue().EnqueueAndClaim(t.Context(), offer("m"), claim(mine.Token))
			expect.NoError(t, err)
			equal(t, "admission", admission, queue.Accepted)
			equal(t, "leases", len(leases), 1)
			equal(t, "my session", leases[0].Session, "s")
			equal(t, "their attempt", take(t, other, queue.Hold{Session: "second", Token: "theirs"}).Attempt, 1)
		},
		"a finish leaves the next lease alone": func(t *testing.T, s, other *backend, lose lose) {
			enqueue(t, s, offer("m"))
			take(t, s, mine)
			enqueue(t, s, offer("n"))
			lose(func() error { _, err := other.Queue().Claim(t.Context(), claim(theirs.Token)); return err })
			more, err := s.Queue().Finish(t.Context(), mine, map[string]string{"m": "answered"})
			expect.NoError(t, err)
			equal(t, "more", more, true)
			expect.NoError(t, other.Queue().Checkpoint(t.Context(), theirs, time.Hour, object))
		},
		"a signal does not reach the next turn": func(t *testing.T, s, other *backend, lose lose) {
			enqueue(t, s, offer("m"))
			take(t, other, theirs)
			lose(func() error { _, err := other.Queue().Finish(t.Context(), theirs, nil); return err })
			left, err := s.Queue().Signal(t.Context(), "s", "stop")
			expect.NoError(t, err)
			equal(t, "left", left, true)
			equal(t, "signal", take(t, s, mine).Signal, "")
		},
		"a commit succeeds though another has followed it": func(t *testing.T, s, other *backend, lose lose) {
			expect.NoError(t, s.Sessions().Commit(t.Context(), turn(0)))
			lose(func() error { return other.Sessions().Commit(t.Context(), turn(2)) })
			expect.NoError(t, s.Sessions().Commit(t.Context(), turn(1)))
			view, err := s.Sessions().Read(t.Context(), "s", "main", 0)
			expect.NoError(t, err)
			equal(t, "length", view.Length, 3)
		},
		"a delete spares a successor": func(t *testing.T, s, other *backend, lose lose) {
			expect.NoError(t, s.Sessions().Commit(t.Context(), turn(0)))
			lose(func() error { return other.Sessions().Commit(t.Context(), turn(0)) })
			expect.NoError(t, s.Sessions().Delete(t.Context(), "s", 1))
			equal(t, "sessions", listed(t, s, 9), []string{"s"})
		},
		"a write does not undo a later one": func(t *testing.T, s, other *backend, lose lose) {
			change := store.Change{Name: "n", Version: store.AnyVersion, Value: object}
			expect.NoError(t, s.Records().Write(t.Context(), "t", change))
			lose(func() error {
				return other.Records().Write(t.Context(), "t", store.Change{Name: "n", Version: 2, Value: []byte(`1`)})
			})
			expect.NoError(t, s.Records().Write(t.Context(), "t", change))
			got, err := s.Records().Get(t.Context(), store.Key{Table: "t", Name: "n"})
			expect.NoError(t, err)
			equal(t, "records", got, []store.Record{{Name: "n", Version: 3, Value: []byte(`1`)}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			wire, prefix := startProxy(t, server.URL()), rand.Text()
			s, other := open(t, Config{URL: wire.url, Prefix: prefix}), open(t, Config{URL: server.URL(), Prefix: prefix})
			loadScripts(t, other)
			acted := make(chan error, 1)
			test(t, s, other, func(meanwhile func() error) { wire.loseNextReply(func() { acted <- meanwhile() }) })
			equal(t, "replies lost", len(acted), 1)
			expect.NoError(t, <-acted)
		})
	}
}

// loadScripts keeps a request for a script's source from being the reply that
// is lost, or a round trip that is counted.
func loadScripts(t *testing.T, s *backend) {
	t.Helper()
	for _, script := range []*goredis.Script{
		enqueueScript, enqueueAndClaimScript, claimScript, readScript, checkpointScript, commitScript, finishScript, signalScript, deleteScript, writeScript,
	} {
		expect.NoError(t, script.Load(t.Context(), s.client).Err())
	}
}

func enqueue(t *testing.T, s *backend, o queue.Offer) {
	t.Helper()
	admission, err := s.Queue().Enqueue(t.Context(), o)
	expect.NoError(t, err)
	equal(t, "admission", admission, queue.Accepted)
}

func take(t *testing.T, s *backend, hold queue.Hold) queue.Lease {
	t.Helper()
	leases, err := s.Queue().Claim(t.Context(), claim(hold.Token))
	expect.NoError(t, err)
	equal(t, "leases", len(leases), 1)
	equal(t, "session", leases[0].Session, hold.Session)
	return leases[0]
}

func listed(t *testing.T, s *backend, limit int) (ids []string) {
	t.Helper()
	listings, err := s.Sessions().List(t.Context(), "", "", limit)
	expect.NoError(t, err)
	for _, listing := range listings {
		ids = append(ids, listing.ID)
	}
	return ids
}
