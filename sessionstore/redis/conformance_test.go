package redis

import (
	"crypto/rand"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/backendtest"
	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/internal/store/queue/queuetest"
	"github.com/parley/parley/internal/test/expect"
	fakeredis "github.com/parley/parley/internal/test/fakes/redis"
)

func open(t *testing.T, config Config) *backend {
	t.Helper()
	opened, err := Open(t.Context(), config)
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, opened.Close()) })
	return opened.(*backend)
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// conform runs both suites. Their stores share a server, so they also show that
// prefixes keep stores apart.
func conform(t *testing.T, config Config, prepare func(*backend)) {
	fresh := func(t *testing.T) store.Backend {
		config.Prefix = "parley:[*]" + rand.Text() // no prefix may act as a pattern
		s := open(t, config)
		prepare(s)
		return s
	}
	t.Run("storage", func(t *testing.T) { backendtest.Run(t, fresh) })
	t.Run("queue", func(t *testing.T) {
		queuetest.Run(t, func(t *testing.T) queue.Queue { return fresh(t).Queue() })
	})
}

func TestConformance(t *testing.T) {
	t.Parallel()
	conform(t, Config{URL: fakeredis.Start(t).URL()}, func(*backend) {})
}
