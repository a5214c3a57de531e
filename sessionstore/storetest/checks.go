package storetest

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/parley/parley/sessionstore"
)

func missingSession(ctx context.Context, store sessionstore.Store, id string) error {
	if _, err := store.Get(ctx, id); !errors.Is(err, sessionstore.ErrNotFound) {
		return wrongError(fmt.Sprintf("Get(%q)", id), err, "ErrNotFound")
	}
	return nil
}

func wrongError(call string, got error, want string) error {
	return errors.New(fmt.Sprint(call, " returned the error ", got, "; want sessionstore.", want))
}

// history saves a version for each label, and reads each back.
func history(ctx context.Context, store sessionstore.Store, id string, labels ...string) error {
	for i, label := range labels {
		s := snapshot(id, int64(i+1), label)
		if err := save(ctx, store, s); err != nil {
			return err
		}
		if err := holds(ctx, store, s); err != nil {
			return err
		}
	}
	return nil
}

func saveReplaces(ctx context.Context, store sessionstore.Store, id string) error {
	return history(ctx, store, id, "first", "longer than the first", "short")
}

func largeSession(ctx context.Context, store sessionstore.Store, id string) error {
	return history(ctx, store, id, strings.Repeat("large ", 200_000))
}

// awkwardIDs climbs no higher than its own first element, so that a store which
// takes IDs for paths fails without writing outside its folder.
func awkwardIDs(ctx context.Context, store sessionstore.Store, id string) error {
	long := strings.Repeat("x", 254-len(id))
	endings := []string{
		"", "a", "A", "a ", "a.", "a.json", "/a", "/./a", "/b/../a", `\a`, "_a", "%2Fa", ":a", "{a}", "*", "?", "%", "'", `"`,
		"\n", "\u00e9", "e\u0301", "日本", "😀", long + "1", long + "2",
	}
	for _, ending := range endings {
		if err := missingSession(ctx, store, id+ending); err != nil {
			return err
		}
		if err := history(ctx, store, id+ending, ending); err != nil {
			return err
		}
	}
	return nil
}

func dataIsCopied(ctx context.Context, store sessionstore.Store, id string) error {
	saved := snapshot(id, 1, "kept")
	if err := save(ctx, store, saved); err != nil {
		return err
	}
	clear(saved.Data)
	if got, err := store.Get(ctx, id); err == nil {
		clear(got.Data)
	}
	return holds(ctx, store, snapshot(id, 1, "kept"))
}

func concurrentUse(ctx context.Context, store sessionstore.Store, prefix string) error {
	const sessions, versions = 4, 10
	var group errgroup.Group
	for i := range sessions {
		id := prefix + strconv.Itoa(i)
		at := func(version int64) sessionstore.Snapshot { return snapshot(id, version, fmt.Sprint(i, version)) }
		if err := save(ctx, store, at(1)); err != nil {
			return errors.Join(err, group.Wait())
		}
		group.Go(func() error {
			for version := int64(2); version <= versions; version++ {
				if err := save(ctx, store, at(version)); err != nil {
					return err
				}
			}
			return holds(ctx, store, at(versions))
		})
		group.Go(func() (err error) {
			for n := 0; n < versions && err == nil; n++ {
				var got sessionstore.Snapshot
				if got, err = store.Get(ctx, id); err == nil {
					err = same(got, at(got.Version))
				}
			}
			return err
		})
	}
	return group.Wait()
}

func wrongVersions(ctx context.Context, store sessionstore.Store, id string) error {
	if err := history(ctx, store, id, "first", "second"); err != nil {
		return err
	}
	absent := id + "-absent"
	for _, s := range []sessionstore.Snapshot{
		snapshot(id, 1, "made again"), snapshot(id, 2, "stale"), snapshot(id, 4, "ahead"), snapshot(absent, 2, "ahead"),
	} {
		if err := store.Save(ctx, s); !errors.Is(err, sessionstore.ErrConflict) {
			return wrongError(fmt.Sprintf("Save(%q) at version %d", s.ID, s.Version), err, "ErrConflict")
		}
	}
	return errors.Join(holds(ctx, store, snapshot(id, 2, "second")), missingSession(ctx, store, absent))
}

func racingSaves(ctx context.Context, store sessionstore.Store, id string) error {
	const rivals, rounds = 8, 5
	for version := int64(1); version <= rounds; version++ {
		var group errgroup.Group
		start, winners := make(chan struct{}), make(chan sessionstore.Snapshot, rivals)
		for rival := range rivals {
			s := snapshot(id, version, strconv.Itoa(rival))
			group.Go(func() error {
				<-start
				err := save(ctx, store, s)
				if err == nil {
					winners <- s
				} else if !errors.Is(err, sessionstore.ErrConflict) {
					return err
				}
				return nil
			})
		}
		close(start)
		if err := group.Wait(); err != nil {
			return err
		}
		if len(winners) != 1 {
			return fmt.Errorf("%d of %d saves of version %d succeeded; want 1", len(winners), rivals, version)
		}
		if err := holds(ctx, store, <-winners); err != nil {
			return err
		}
	}
	return nil
}
