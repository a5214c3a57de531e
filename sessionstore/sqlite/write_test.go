package sqlite

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/parley/parley/internal/test/expect"
)

// writeTogether makes each write note its name and then do its work, all in the first
// one's transaction. It returns the names that were stored, and those that were reported so.
func writeTogether(t *testing.T, names []string, work map[string]func(*transaction)) (stored, reported []string) {
	t.Helper()
	s, err := open(t.Context(), newPath(t))
	expect.NoError(t, err)
	defer func() { expect.NoError(t, s.Close()) }()
	errs, allWaiting := make([]error, len(names)), make(chan struct{})
	var writers sync.WaitGroup
	for i, name := range names {
		writers.Go(func() {
			errs[i] = errAbandoned
			defer func() { _ = recover() }()
			errs[i] = s.write(context.Background(), "test", func(tx *transaction) {
				<-allWaiting
				if remember(tx, name, "noted"); work[name] != nil {
					work[name](tx)
				}
			})
		})
		synctest.Wait()
	}
	close(allWaiting)
	writers.Wait()
	for i, name := range names {
		outcome, err := s.Queue().Outcome(t.Context(), name)
		expect.NoError(t, err)
		if outcome != "" {
			stored = append(stored, name)
		}
		if errs[i] == nil {
			reported = append(reported, name)
		}
	}
	return stored, reported
}

func TestWritesThatShareATransactionAreStoredExactlyWhenTheySaySo(t *testing.T) {
	refuse := func(tx *transaction) { tx.fail(errors.New("refused")) }
	fault := func(tx *transaction) {
		tx.exec("ROLLBACK") // as SQLite does by itself when the disk is full
		refuse(tx)
	}
	for name, c := range map[string]struct {
		work map[string]func(*transaction)
		want []string
	}{
		"the first is refused":       {map[string]func(*transaction){"a": refuse}, []string{"b", "c", "d"}},
		"a waiting write is refused": {map[string]func(*transaction){"c": refuse}, []string{"a", "b", "d"}},
		"the transaction ends":       {map[string]func(*transaction){"c": fault}, []string{"d"}},
		"a waiting write panics":     {map[string]func(*transaction){"c": func(*transaction) { panic("bug") }}, []string{"d"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				stored, reported := writeTogether(t, []string{"a", "b", "c", "d"}, c.work)
				if diff := cmp.Diff(c.want, stored) + cmp.Diff(c.want, reported); diff != "" {
					t.Error(diff)
				}
			})
		})
	}
}
