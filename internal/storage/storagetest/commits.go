package storagetest

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/parley/parley/internal/storage"
)

func commitChecks() []check {
	return []check{
		{"CommitNeedsTheStoredVersion", commitVersions},
		{"ThreadChangesApplyInOrder", threadChanges},
		{"ClearRemovesThreadsAndBlobsFirst", clearFirst},
		{"BlobsAreSetReplacedAndRemoved", blobs},
		{"FailedCommitAppliesNothing", failedCommit},
		{"FailedFirstCommitCreatesNothing", failedFirstCommit},
		{"OneOfConcurrentCommitsWins", concurrentCommits},
		{"DeleteRemovesTheSessionWhole", deleteSession},
	}
}

func commitVersions(t *testing.T, b storage.Backend) {
	at := func(version int64) error {
		return b.Sessions().Commit(t.Context(), storage.Commit{ID: "s", Version: version, Head: raw(`{}`)})
	}
	conflicts(t, "missing session", at(1))
	must(t, at(0))
	conflicts(t, "the same creation again", at(0))
	conflicts(t, "future version", at(2))
	must(t, at(1))
	conflicts(t, "the same commit again", at(1))
	equal(t, "version", read(t, b, "s", "main", 0).Version, 2)
}

func threadChanges(t *testing.T, b storage.Backend) {
	type changes = []storage.ThreadChange
	type positions = map[int]json.RawMessage
	head := raw(`{"new":true}`)
	for name, c := range map[string]struct {
		changes changes
		thread  json.RawMessage
		log     []json.RawMessage
	}{
		"head alone": {changes{{Name: "t", Head: head}}, head, numbers(0, 1)},
		"replace and append": {
			changes{{Name: "t", Head: head, Replace: positions{0: number(7), 1: number(8)}, Append: numbers(9)}},
			head, numbers(7, 8, 9),
		},
		"remove":              {changes{{Name: "t", Remove: true}}, nil, nil},
		"remove twice":        {changes{{Name: "t", Remove: true}, {Name: "t", Remove: true}}, nil, nil},
		"remove and recreate": {changes{{Name: "t", Remove: true, Head: head, Append: numbers(9)}}, head, numbers(9)},
		"remove and empty":    {changes{{Name: "t", Remove: true, Head: head}}, head, nil},
		"append then remove":  {changes{appendTo("t", 2), {Name: "t", Remove: true}}, nil, nil},
		"append then replace": {
			changes{appendTo("t", 2), {Name: "t", Head: head, Replace: positions{2: number(9)}}},
			head, numbers(0, 1, 9),
		},
	} {
		commit(t, b, name, 0, appendTo("t", 0, 1), appendTo("other", 5))
		commit(t, b, name, 1, c.changes...)
		equal(t, name, read(t, b, name, "t", 9),
			storage.View{Version: 2, Head: number(2), Thread: c.thread, Length: len(c.log), Tail: c.log})
		equal(t, name, entries(t, b, name, "other", 0, 9), numbers(5))
		threads := []string{"other"}
		if c.thread != nil {
			threads = append(threads, "t")
		}
		equal(t, name, contents(t, b, name).Threads, threads)
	}
}

// seed creates session "s" with threads "main" and "side" and blob "old".
func seed(t *testing.T, b storage.Backend) {
	t.Helper()
	must(t, b.Sessions().Commit(t.Context(), storage.Commit{
		ID: "s", Head: number(1), Blobs: map[string][]byte{"old": {1}},
		Threads: []storage.ThreadChange{appendTo("main", 0, 1), appendTo("side", 5)},
	}))
}

func stillSeeded(t *testing.T, b storage.Backend, after string) {
	t.Helper()
	equal(t, after, read(t, b, "s", "main", 9),
		storage.View{Version: 1, Head: number(1), Thread: raw(`{}`), Length: 2, Tail: numbers(0, 1)})
	equal(t, after, entries(t, b, "s", "side", 0, 9), numbers(5))
	equal(t, after, contents(t, b, "s"), storage.Contents{Threads: []string{"main", "side"}, Blobs: []string{"old"}})
	equal(t, after, blob(t, b, "s", "old"), []byte{1})
}

func clearFirst(t *testing.T, b storage.Backend) {
	seed(t, b)
	must(t, b.Sessions().Commit(t.Context(), storage.Commit{
		ID: "s", Version: 1, Head: number(2), Clear: true,
		Threads: []storage.ThreadChange{appendTo("main", 9)}, Blobs: map[string][]byte{"new": {2}},
	}))
	equal(t, "contents", contents(t, b, "s"), storage.Contents{Threads: []string{"main"}, Blobs: []string{"new"}})
	equal(t, "main", entries(t, b, "s", "main", 0, 9), numbers(9))
	equal(t, "side", read(t, b, "s", "side", 9), storage.View{Version: 2, Head: number(2)})
	equal(t, "old blob", blob(t, b, "s", "old"), nil)
	commit(t, b, "s", 2, appendTo("side", 6))
	equal(t, "side made anew", entries(t, b, "s", "side", 0, 9), numbers(6))
}

func blobs(t *testing.T, b storage.Backend) {
	binary := []byte{0, 0xff, '\r', '\n', 0x80, 0}
	for version, change := range []map[string][]byte{
		{"kept": binary, "replaced": {1}, "removed": {1}, "empty": {}},
		{"replaced": {2}, "removed": nil, "never there": nil},
	} {
		must(t, b.Sessions().Commit(t.Context(), storage.Commit{ID: "s", Version: int64(version), Head: raw(`{}`), Blobs: change}))
	}
	equal(t, "contents", contents(t, b, "s"), storage.Contents{Blobs: []string{"empty", "kept", "replaced"}})
	equal(t, "kept", blob(t, b, "s", "kept"), binary)
	equal(t, "replaced", blob(t, b, "s", "replaced"), []byte{2})
	equal(t, "removed is nil", blob(t, b, "s", "removed") == nil, true)
	equal(t, "empty is nil", blob(t, b, "s", "empty") == nil, false)
}

func replaceAt(thread string, position int) storage.ThreadChange {
	return storage.ThreadChange{
		Name: thread, Head: raw(`{}`), Replace: map[int]json.RawMessage{position: number(9)}, Append: numbers(9),
	}
}

func failedCommit(t *testing.T, b storage.Backend) {
	seed(t, b)
	add := func(changes ...storage.ThreadChange) func(*storage.Commit) {
		return func(c *storage.Commit) { c.Threads = append(c.Threads, changes...) }
	}
	for name, spoil := range map[string]func(*storage.Commit){
		"stale version":         func(c *storage.Commit) { c.Version, c.Clear = 0, true },
		"no head":               func(c *storage.Commit) { c.Head = nil },
		"no thread head":        add(storage.ThreadChange{Name: "main", Append: numbers(9)}),
		"replace past the end":  add(replaceAt("main", 2)),
		"replace before zero":   add(replaceAt("main", -1)),
		"replace in new thread": add(replaceAt("new", 0)),
		"replace after remove":  add(storage.ThreadChange{Name: "main", Remove: true}, replaceAt("main", 0)),
		"replace after clear":   func(c *storage.Commit) { c.Clear = true; add(replaceAt("main", 0))(c) },
	} {
		c := storage.Commit{
			ID: "s", Version: 1, Head: number(2), Blobs: map[string][]byte{"old": nil, "new": {2}},
			Threads: []storage.ThreadChange{appendTo("side", 6), appendTo("third", 7)},
		}
		spoil(&c)
		err := b.Sessions().Commit(t.Context(), c)
		// A caller retries a conflict, so a malformed commit must not look like one.
		if err == nil || errors.Is(err, storage.ErrConflict) != (name == "stale version") {
			t.Fatalf("%s: got %v", name, err)
		}
		stillSeeded(t, b, name)
	}
}

func failedFirstCommit(t *testing.T, b storage.Backend) {
	err := b.Sessions().Commit(t.Context(), storage.Commit{
		ID: "s", Head: number(1), Threads: []storage.ThreadChange{appendTo("main", 0), replaceAt("main", 1)},
	})
	if err == nil {
		t.Fatal("a position outside the log was accepted")
	}
	missingSession(t, b)
	equal(t, "list", listIDs(t, b, "", "", 9), nil)
}

func concurrentCommits(t *testing.T, b storage.Backend) {
	for version := range 5 {
		winners := together(t, 8, func(i int) error {
			return b.Sessions().Commit(t.Context(), storage.Commit{
				ID: "s", Version: int64(version), Head: number(i), Threads: []storage.ThreadChange{appendTo("main", i)},
			})
		})
		equal(t, "winners", winners, 1)
		view := read(t, b, "s", "main", 1)
		equal(t, "length", view.Length, version+1)
		equal(t, "the winner's entry", view.Tail, []json.RawMessage{view.Head})
	}
	equal(t, "list", listIDs(t, b, "", "", 9), []string{"s"})
}

func deleteSession(t *testing.T, b storage.Backend) {
	sessions := b.Sessions()
	must(t, sessions.Delete(t.Context(), "s", 3))
	seed(t, b)
	conflicts(t, "version 0", sessions.Delete(t.Context(), "s", 0))
	conflicts(t, "version 2", sessions.Delete(t.Context(), "s", 2))
	stillSeeded(t, b, "refused deletes")
	equal(t, "list", listIDs(t, b, "", "", 9), []string{"s"})

	must(t, sessions.Delete(t.Context(), "s", 1))
	must(t, sessions.Delete(t.Context(), "s", 1))
	missingSession(t, b)
	equal(t, "list", listIDs(t, b, "", "", 9), nil)
	conflicts(t, "commit after delete", sessions.Commit(t.Context(), storage.Commit{ID: "s", Version: 1, Head: number(2)}))

	commit(t, b, "s", 0, appendTo("main", 9))
	equal(t, "new log", entries(t, b, "s", "main", 0, 9), numbers(9))
	equal(t, "new contents", contents(t, b, "s"), storage.Contents{Threads: []string{"main"}})
	equal(t, "list", listIDs(t, b, "", "", 9), []string{"s"})
}
