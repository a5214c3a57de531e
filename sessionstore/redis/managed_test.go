package redis

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/test/expect"
	fakeredis "github.com/parley/parley/internal/test/fakes/redis"
)

func TestConformanceOnAManagedServer(t *testing.T) {
	t.Parallel()
	conform(t, Config{URL: fakeredis.StartManaged(t).URL()}, func(*backend) {})
}

func TestTheManagedServerRefusesWhatTheServicesDo(t *testing.T) {
	s, ctx := open(t, Config{URL: fakeredis.StartManaged(t).URL()}), t.Context()
	const flag = "--!df flags=allow-undeclared-keys\n"
	for reason, err := range map[string]error{
		"too many arguments": s.client.MGet(ctx, make([]string, 3999)...).Err(),
		"max request size":   s.client.Set(ctx, "k", make([]byte, 10<<20), 0).Err(),
		"unknown command":    s.client.ConfigGet(ctx, "maxmemory").Err(),
		"undeclared key":     s.client.Eval(ctx, "return redis.call('GET', '{a}2')", []string{"{a}1"}).Err(),
		"same slot":          s.client.Eval(ctx, flag+"return redis.call('GET', '{b}')", []string{"{a}"}).Err(),
	} {
		if err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}

func TestAdviceOnAManagedServerNeedsNoConfigCommand(t *testing.T) {
	managed, ctx := fakeredis.StartManaged(t), t.Context()
	provider := open(t, Config{URL: managed.Server.URL()})
	expect.NoError(t, provider.client.Do(ctx, "config", "set", "appendonly", "no", "maxmemory", "1gb", "maxmemory-policy", "volatile-lru").Err())
	checks, err := open(t, Config{URL: managed.URL()}).Durability(ctx)
	expect.NoError(t, err)
	equal(t, "checks", len(checks), 2)
	for _, check := range checks {
		if !check.Acceptable || !strings.Contains(check.Problem, "the provider's settings") || strings.Contains(check.Problem, "CONFIG") {
			t.Errorf("got %+v", check)
		}
	}
}

func TestAMissingDatabaseIsRefusedWithTheFix(t *testing.T) {
	refused(t, Config{URL: fakeredis.StartManaged(t).URL() + "/3"}, "redis.prefix")
}

func TestAProvidersQuotaCountsAsAFullStore(t *testing.T) {
	s := open(t, Config{URL: fakeredis.Start(t).URL()})
	err := s.client.Eval(t.Context(), "return redis.error_reply('ERR DB capacity quota exceeded')", nil).Err()
	equal(t, fmt.Sprint(err, " is full"), errors.Is(withWriteCause(err), store.ErrFull), true)
}

func TestClosedConnectionsFailNoCall(t *testing.T) {
	managed := fakeredis.StartManaged(t)
	s := open(t, Config{URL: managed.URL()})
	for version := range int64(3) {
		managed.HangUp()
		expect.NoError(t, s.Sessions().Commit(t.Context(), turn(version)))
	}
}

func TestIdleConnectionsAreGivenUpEarlyUnlessTheURLSaysOtherwise(t *testing.T) {
	for query, want := range map[string]time.Duration{"": 3 * time.Minute, "?conn_max_idle_time=1h": time.Hour} {
		options, err := clientOptions(Config{URL: "redis://127.0.0.1" + query})
		expect.NoError(t, err)
		equal(t, "idle time", options.ConnMaxIdleTime, want)
	}
}

func TestACommitOverTheRequestLimitSaysSoAndChangesNothing(t *testing.T) {
	s := open(t, Config{URL: fakeredis.StartManaged(t).URL()})
	large := turn(0)
	large.Blobs = map[string][]byte{"log": make([]byte, 12<<20)}
	err := s.Sessions().Commit(t.Context(), large)
	equal(t, fmt.Sprint(err, " is too large"), errors.Is(err, store.ErrTooLarge), true)
	expect.NoError(t, s.Sessions().Commit(t.Context(), turn(0)))
}
