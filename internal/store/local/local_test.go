package local

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/backendtest"
	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/internal/store/queue/queuetest"
	"github.com/parley/parley/internal/test/expect"
	"github.com/parley/parley/sessionstore"
)

// mapStore is the least that a user may supply: Save simply overwrites.
type mapStore struct {
	mu        sync.Mutex
	snapshots map[string]sessionstore.Snapshot
	onSave    func(*sessionstore.Snapshot) error
	closed    bool
}

func newMapStore() *mapStore { return &mapStore{snapshots: map[string]sessionstore.Snapshot{}} }

func (m *mapStore) Get(_ context.Context, id string) (sessionstore.Snapshot, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if snapshot, found := m.snapshots[id]; found {
		return snapshot, nil
	}
	return sessionstore.Snapshot{}, sessionstore.ErrNotFound
}

func (m *mapStore) Save(_ context.Context, snapshot sessionstore.Snapshot) error {
	if m.onSave != nil {
		if err := m.onSave(&snapshot); err != nil {
			return err
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.snapshots[snapshot.ID] = snapshot
	return nil
}

func (m *mapStore) Close() error {
	m.closed = true
	return nil
}

func commit(ctx context.Context, b store.Backend, id string, version int64) error {
	return b.Sessions().Commit(ctx, store.Commit{ID: id, Version: version, Head: json.RawMessage(`{}`)})
}

func versionOf(t *testing.T, b store.Backend, id string) int64 {
	t.Helper()
	view, err := b.Sessions().Read(t.Context(), id, "main", 0)
	expect.NoError(t, err)
	return view.Version
}

func TestConformance(t *testing.T) {
	for name, open := range map[string]func(*testing.T) store.Backend{
		"in memory":               func(*testing.T) store.Backend { return New(nil) },
		"on an overwriting store": func(*testing.T) store.Backend { return New(newMapStore()) },
		"on a conditional store":  func(*testing.T) store.Backend { return New(New(nil)) },
	} {
		t.Run(name, func(t *testing.T) {
			backendtest.Run(t, open)
			openQueue := func(t *testing.T) queue.Queue { return open(t).Queue() }
			queuetest.Run(t, openQueue)
			queuetest.RunOnFakeClock(t, openQueue)
		})
	}
}

func TestDeletionOutlastsTheProcess(t *testing.T) {
	ctx, opened := t.Context(), newMapStore()
	opened.onSave = func(s *sessionstore.Snapshot) error {
		var indented bytes.Buffer
		err := json.Indent(&indented, s.Data, "", "  ")
		s.Data = indented.Bytes()
		return err
	}
	first := New(opened)
	expect.NoError(t, first.Sessions().Commit(ctx, store.Commit{ID: "s", Head: json.RawMessage(`"private"`)}))
	expect.NoError(t, first.Sessions().Delete(ctx, "s", 1))
	expect.NoError(t, first.Close())
	if data := opened.snapshots["s"].Data; bytes.Contains(data, []byte("private")) || opened.closed {
		t.Fatalf("the store holds %s; closed: %v", data, opened.closed)
	}

	second := New(opened)
	if _, err := second.Get(ctx, "s"); !errors.Is(err, sessionstore.ErrNotFound) {
		t.Fatalf("got %v, want ErrNotFound", err)
	}
	expect.NoError(t, commit(ctx, second, "s", 0))
	if seen, stored := versionOf(t, second, "s"), opened.snapshots["s"].Version; seen != 1 || stored != 3 {
		t.Fatalf("version %d, stored as %d; want 1 and 3", seen, stored)
	}
	third := New(opened)
	expect.NoError(t, commit(ctx, third, "s", versionOf(t, third, "s")))
}

func TestListCoversTheSessionsSeen(t *testing.T) {
	store := newMapStore()
	expect.NoError(t, commit(t.Context(), New(store), "read", 0))
	expect.NoError(t, commit(t.Context(), New(store), "unread", 0))
	b := New(store)
	versionOf(t, b, "read")
	versionOf(t, b, "missing")
	page, err := b.Sessions().List(t.Context(), "", "", 9)
	expect.NoError(t, err)
	if len(page) != 1 || page[0].ID != "read" {
		t.Fatalf("listed %+v", page)
	}
}

func TestUnreadableSnapshotIsNeitherEmptyNorOverwritten(t *testing.T) {
	for want, snapshot := range map[string]sessionstore.Snapshot{
		"corrupt":        {Version: 1, Data: json.RawMessage(`{"format":1,"he`)},
		"upgrade Parley": {Version: 1, Data: json.RawMessage(`{"format":99}`)},
		"version 0":      {Data: json.RawMessage(`{"format":1,"head":{}}`)},
	} {
		store := newMapStore()
		store.snapshots["s"] = snapshot
		b := New(store)
		_, readErr := b.Sessions().Read(t.Context(), "s", "main", 1)
		for _, err := range []error{readErr, commit(t.Context(), b, "s", 0), commit(t.Context(), b, "s", 1)} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error with %q", err, want)
			}
		}
		if !bytes.Equal(store.snapshots["s"].Data, snapshot.Data) {
			t.Errorf("%s: the snapshot was overwritten", want)
		}
	}
}

func TestFailedSaveChangesNothing(t *testing.T) {
	store, full := newMapStore(), errors.New("disk full")
	b := New(store)
	expect.NoError(t, commit(t.Context(), b, "s", 0))
	store.onSave = func(*sessionstore.Snapshot) error { return full }
	for _, err := range []error{commit(t.Context(), b, "s", 1), b.Sessions().Delete(t.Context(), "s", 1)} {
		if !errors.Is(err, full) {
			t.Errorf("got %v", err)
		}
	}
	page, err := b.Sessions().List(t.Context(), "", "", 9)
	expect.NoError(t, err)
	if len(page) != 1 || page[0].Version != 1 || versionOf(t, b, "s") != 1 {
		t.Fatalf("listed %+v", page)
	}
}

func TestSlowSaveHoldsUpOnlyItsSession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, proceed, saved := newMapStore(), make(chan struct{}), make(chan error)
		store.onSave = func(s *sessionstore.Snapshot) error {
			if s.ID == "slow" {
				<-proceed
			}
			return nil
		}
		b := New(store)
		go func() { saved <- commit(t.Context(), b, "slow", 0) }()
		synctest.Wait()
		expect.NoError(t, commit(t.Context(), b, "other", 0))

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := commit(ctx, b, "slow", 0); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		close(proceed)
		expect.NoError(t, <-saved)
		if locks := b.Sessions().(*sessions).locks; len(locks) != 0 {
			t.Errorf("%d locks are left", len(locks))
		}
	})
}

func TestExpiredItemsDoNotPileUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m expiringMap[int, bool]
		for i := range 10_000 {
			m.set(i, true, 100*time.Second)
			time.Sleep(time.Second)
		}
		if len(m.items) > 210 {
			t.Fatalf("%d items are kept for 100 live ones", len(m.items))
		}
	})
}
