// Package storetest tests a [sessionstore.Store] against its contract:
//
//	func TestMyStore(t *testing.T) {
//		storetest.Run(t, newMyStore(t.TempDir()))
//	}
//
// The checks save Parley's own documents as Data, since the redis and sqlite
// stores take no other. A store may change their spacing and the order of their
// fields, but no value. The sessions saved have random IDs and are not removed.
package storetest

import (
	"context"
	"crypto/rand"
	"testing"

	"github.com/parley/parley/sessionstore"
)

// Run tests a store that one process uses, and which may ignore versions.
func Run(t *testing.T, store sessionstore.Store) {
	t.Helper()
	run(t, store, []check{
		{"a missing session is ErrNotFound", missingSession},
		{"a save replaces the whole session", saveReplaces},
		{"a large session is kept whole", largeSession},
		{"any ID is kept apart from the others", awkwardIDs},
		{"data is not shared with the caller", dataIsCopied},
		{"readers see whole saves while sessions are saved at once", concurrentUse},
	})
}

// RunShared tests a store that several processes share. To the checks of [Run]
// it adds that Save refuses any version but the next, also in a race.
func RunShared(t *testing.T, store sessionstore.Store) {
	t.Helper()
	Run(t, store)
	run(t, store, []check{
		{"any version but the next is ErrConflict", wrongVersions},
		{"one of racing saves wins", racingSaves},
	})
}

type check struct {
	name string
	run  func(ctx context.Context, store sessionstore.Store, id string) error
}

func run(t *testing.T, store sessionstore.Store, checks []check) {
	t.Helper()
	for _, c := range checks {
		t.Run(c.name, func(t *testing.T) {
			if err := c.run(t.Context(), store, "storetest-"+rand.Text()); err != nil {
				t.Error(err)
			}
		})
	}
}
