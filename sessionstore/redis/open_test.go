package redis

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/internal/test/expect"
	fakeredis "github.com/parley/parley/internal/test/fakes/redis"
)

// logCounter counts the lines that go-redis would print.
type logCounter struct{ lines atomic.Int64 }

func (c *logCounter) Printf(context.Context, string, ...any) { c.lines.Add(1) }

var libraryLog logCounter

func TestMain(m *testing.M) {
	goredis.SetLogger(&libraryLog)
	os.Exit(m.Run())
}

func refused(t *testing.T, config Config, cause string) {
	t.Helper()
	_, err := Open(t.Context(), config)
	if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "sesame") {
		t.Errorf("Open(%+v): got %v, want %q and no password", config, err, cause)
	}
}

func TestOpenNamesTheCauseButNotThePassword(t *testing.T) {
	server := fakeredis.Start(t)
	host := strings.TrimPrefix(server.URL(), "redis://")
	s := open(t, Config{URL: " " + server.URL() + "\r\n"})
	expect.NoError(t, s.client.ConfigSet(t.Context(), "requirepass", "open/sesame").Err())
	open(t, Config{URL: "redis://:open%2Fsesame@" + host + "/1"})

	for url, cause := range map[string]string{
		"":                                    "must start with redis://",
		"http://:sesame@" + host:              "must start with redis://",
		"redis://:sesame@":                    "no host",
		"user:sesame@" + host:                 "not valid",
		"redis://:sesame/x@" + host:           "percent-encode",
		"redis://:sesame%zz@" + host:          "percent-encode",
		"redis://" + host + "/sesame@" + host: "percent-encode",
		"redis://" + host + "?sesame@" + host: "percent-encode",
		"redis://" + host + "#sesame@" + host: "percent-encode",
		"redis://:sesame@" + host + "/one":    "database number",
		"redis://:sesame@" + host + "?pol=1":  "unexpected option: pol",
		"redis://:sesame@" + host:             "WRONGPASS",
		"redis://" + host:                     "NOAUTH",
	} {
		refused(t, Config{URL: url}, cause)
	}
	refused(t, Config{URL: server.URL(), Prefix: "a{b}"}, "braces")
	server.Stop()
	refused(t, Config{URL: "redis://:sesame@" + host}, "connection refused")
}

func TestAPasswordThatTheServerQuotesIsHidden(t *testing.T) {
	s := open(t, Config{URL: fakeredis.Start(t).URL()})
	err := withoutPassword(s.client.Do(t.Context(), "renamed-auth", "sesame").Err(), "sesame")
	if err == nil || !strings.Contains(err.Error(), "'***'") {
		t.Fatalf("got %v", err)
	}
}

func TestOpenRecordsTheFormatAndRefusesANewerOne(t *testing.T) {
	config := Config{URL: fakeredis.Start(t).URL()}
	s := open(t, config)
	const key = "parley:{store}:format"
	format, err := s.client.Get(t.Context(), key).Int()
	expect.NoError(t, err)
	equal(t, "format", format, store.Format)

	expect.NoError(t, s.client.Set(t.Context(), key, 1, 0).Err())
	inspected, err := Open(store.ForInspection(t.Context()), config)
	expect.NoError(t, err)
	expect.NoError(t, inspected.Close())
	equal(t, "format after an inspection", s.client.Get(t.Context(), key).Val(), "1")
	open(t, config)
	equal(t, "format after an opening", s.client.Get(t.Context(), key).Val(), "2")

	expect.NoError(t, s.client.Incr(t.Context(), key).Err())
	refused(t, config, "upgrade Parley")
	expect.NoError(t, s.client.Set(t.Context(), key, "junk", 0).Err())
	refused(t, config, "does not hold a format number")
}

func TestAnOutageFailsQuietlyAndLosesNothing(t *testing.T) {
	server, logged := fakeredis.Start(t), libraryLog.lines.Load()
	s, ctx := open(t, Config{URL: server.URL()}), t.Context()
	enqueue(t, s, offer("m"))

	server.Stop()
	_, enqueueErr := s.Queue().Enqueue(ctx, offer("n"))
	_, readErr := s.Sessions().Read(ctx, "s", "main", 1)
	_, getErr := s.Records().Get(ctx, store.Key{Table: "t", Name: "n"})
	_, contentsErr := s.Sessions().Contents(ctx, "s")
	for i, err := range []error{s.CheckWrite(ctx), enqueueErr, readErr, getErr, contentsErr} {
		if err == nil || !strings.Contains(err.Error(), "connection refused") {
			t.Errorf("call %d: got %v", i, err)
		}
	}

	server.Start()
	equal(t, "entries", len(take(t, s, queue.Hold{Session: "s", Token: "t"}).Entries), 1)
	equal(t, "lines logged", libraryLog.lines.Load()-logged, 0)
}

func TestADeadlineEndsAWaitForAReply(t *testing.T) {
	wire := startProxy(t, fakeredis.Start(t).URL())
	// With no timeout of go-redis's own, only the deadline can end the read.
	s := open(t, Config{URL: wire.url + "?read_timeout=-1"})
	wire.loseNextReply(func() { <-t.Context().Done() })
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if err := s.CheckWrite(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v, want the deadline", err)
	}
}
