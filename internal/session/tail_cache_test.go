package session

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/local"
	"github.com/parley/parley/internal/test/expect"
)

// countedSessions counts the turns that reads have fetched.
type countedSessions struct {
	store.Sessions
	fetched int
}

func (s *countedSessions) Read(ctx context.Context, id, thread string, tail int) (store.View, error) {
	view, err := s.Sessions.Read(ctx, id, thread, tail)
	s.fetched += len(view.Tail)
	return view, err
}

func change(t *testing.T, s *Store, at Address, apply func(*Edit)) {
	t.Helper()
	expect.NoError(t, s.Update(t.Context(), at, 0, func(edit *Edit) error {
		apply(edit)
		return nil
	}))
}

func TestATurnFetchesOnlyTheNewestOfALongThread(t *testing.T) {
	backend := local.New(nil)
	reader, other := NewStore(backend), NewStore(backend)
	counted := &countedSessions{Sessions: reader.raw}
	reader.raw = counted
	at := Main("s")
	for i := range 60 {
		turn := Turn{ID: fmt.Sprint(i)}
		change(t, other, at, func(edit *Edit) { edit.Append = []Turn{turn} })
		turn.Replies = []string{"posted"}
		change(t, other, at, func(edit *Edit) { edit.Replace = map[int]Turn{i: turn} })
		counted.fetched = 0
		view, err := reader.Read(t.Context(), at, 50)
		expect.NoError(t, err)
		expect.Equal(t, len(view.Tail), min(i+1, 50))
		expect.Equal(t, counted.fetched, min(i+1, newestTurns))
	}
}

// Two instances change a thread in every way that there is, and each must always read what is stored.
func TestACachedTailIsNeverStale(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		backend := local.New(nil)
		instances := []*Store{NewStore(backend), NewStore(backend)}
		at := Main("s")
		for step := range 300 {
			s := instances[random.IntN(2)]
			changeAtRandom(t, s, at, random, Turn{ID: fmt.Sprint(step)})
			if random.IntN(3) == 0 {
				continue // so that changes pile up between reads
			}
			tail := []int{2, 6, 12, 12, 12, 40}[random.IntN(6)]
			got, err := instances[random.IntN(2)].Read(t.Context(), at, tail)
			expect.NoError(t, err)
			want, err := s.Range(t.Context(), at, max(got.Length-tail, 0), tail)
			expect.NoError(t, err)
			if fmt.Sprint(got.Tail) != fmt.Sprint(want) {
				t.Fatalf("seed %d, step %d: got %v, want %v", seed, step, got.Tail, want)
			}
		}
	}
}

func changeAtRandom(t *testing.T, s *Store, at Address, random *rand.Rand, turn Turn) {
	t.Helper()
	view, err := s.Read(t.Context(), at, 0)
	expect.NoError(t, err)
	copyOver := func(from, to string) {
		listing, err := s.Look(t.Context(), from)
		expect.NoError(t, err)
		if listing.Version > 0 {
			expect.NoError(t, s.Copy(t.Context(), listing, to))
		}
	}
	switch roll := random.IntN(100); {
	case roll < 55 || view.Length == 0:
		change(t, s, at, func(edit *Edit) { edit.Append = []Turn{turn} })
	case roll < 75:
		change(t, s, at, func(edit *Edit) { edit.Replace = map[int]Turn{edit.Length - 1: turn} })
	case roll < 80:
		change(t, s, at, func(edit *Edit) { edit.Replace = map[int]Turn{random.IntN(edit.Length): turn} })
	case roll < 85:
		fromAside := ThreadEdit{Name: at.Thread, Head: view.ThreadHead, Replace: map[int]Turn{random.IntN(view.Length): turn}}
		change(t, s, Address{Session: at.Session, Thread: "aside"}, func(edit *Edit) { edit.Others = []ThreadEdit{fromAside} })
	case roll < 87:
		rewriteAsAProgram(t, s, at, random.IntN(view.Length), turn)
	case roll < 92:
		copyOver(at.Session, "backup")
	case roll < 95: // as a restore does, or a failover that loses writes
		copyOver("backup", at.Session)
		for i := range random.IntN(10) {
			change(t, s, at, func(edit *Edit) { edit.Append = []Turn{{ID: fmt.Sprint(turn.ID, "/", i)}} })
		}
	case roll < 99: // as an import does: the same turns but for the first
		turns, err := s.Range(t.Context(), at, 1, view.Length)
		expect.NoError(t, err)
		change(t, s, at, func(edit *Edit) {
			edit.ClearThread = true
			edit.Append = append([]Turn{turn}, turns...)
		})
	default:
		expect.NoError(t, s.Delete(t.Context(), Listing{ID: at.Session, Version: view.Version}))
	}
}

// rewriteAsAProgram replaces a turn in a session's whole data, and leaves the heads as they are.
func rewriteAsAProgram(t *testing.T, s *Store, at Address, position int, turn Turn) {
	t.Helper()
	whole, version, err := store.Export(t.Context(), s.raw, at.Session)
	expect.NoError(t, err)
	whole.Threads[at.Thread].Turns[position], err = json.Marshal(turn)
	expect.NoError(t, err)
	expect.NoError(t, s.raw.Commit(t.Context(), whole.Replacing(at.Session, version)))
}

// redactedSessions stands for a file whose first turn someone has changed in place.
type redactedSessions struct{ store.Sessions }

func (s redactedSessions) Read(ctx context.Context, id, thread string, tail int) (store.View, error) {
	view, err := s.Sessions.Read(ctx, id, thread, tail)
	if len(view.Tail) == view.Length {
		view.Tail[0] = json.RawMessage(`{"id":"redacted"}`)
	}
	return view, err
}

func TestAStoreThatLoadsWholeSessionsShowsAChangeMadeInPlace(t *testing.T) {
	s, at := NewStore(local.New(nil)), Main("s")
	s.LoadsWhole = true
	for i := range 10 {
		change(t, s, at, func(edit *Edit) { edit.Append = []Turn{{ID: fmt.Sprint(i)}} })
	}
	_, err := s.Read(t.Context(), at, 50)
	expect.NoError(t, err)
	s.raw = redactedSessions{s.raw}
	view, err := s.Read(t.Context(), at, 50)
	expect.NoError(t, err)
	expect.Equal(t, view.Tail[0].ID, "redacted")
}

// A failover can take a session back to an earlier version, from which it goes on with the same edition.
func TestACachedTailIsNotServedAfterItsWritesWereLost(t *testing.T) {
	at := Main("s")
	add := func(s *Store, prefix string, count int) {
		for i := range count {
			change(t, s, at, func(edit *Edit) { edit.Append = []Turn{{ID: fmt.Sprint(prefix, i)}} })
		}
	}
	master, replica := NewStore(local.New(nil)), NewStore(local.New(nil))
	add(master, "both", 3)
	whole, version, err := store.Export(t.Context(), master.raw, at.Session)
	expect.NoError(t, err)
	for v := range version {
		expect.NoError(t, replica.raw.Commit(t.Context(), whole.Replacing(at.Session, v)))
	}
	add(master, "lost", 6)
	_, err = master.Read(t.Context(), at, 50)
	expect.NoError(t, err)

	add(replica, "kept", 6)
	master.raw = replica.raw
	view, err := master.Read(t.Context(), at, 50)
	expect.NoError(t, err)
	expect.Equal(t, view.Tail[3].ID, "kept0")
}
