package sqlite

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/backendtest"
	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/internal/store/queue/queuetest"
	"github.com/parley/parley/internal/test/expect"
	"github.com/parley/parley/internal/test/fakes"
)

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "parley.db") }

// openAt also checks the plan of every statement that the test goes on to run.
func openAt(t *testing.T, path string) *backend {
	t.Helper()
	opened, err := Open(t.Context(), path)
	expect.NoError(t, err)
	s := opened.(*backend)
	t.Cleanup(func() {
		checkPlans(t, s.writer)
		checkPlans(t, s.readers)
		expect.NoError(t, s.Close())
	})
	return s
}

func checkPlans(t *testing.T, p *pool) {
	unbound := []any{nil, nil, nil, nil}
	for range p.size {
		err := p.read(context.Background(), func(tx *transaction) {
			for query := range tx.conn.statements {
				if strings.Contains(strings.ToUpper(query), "PRAGMA") || strings.HasPrefix(query, "EXPLAIN") {
					continue
				}
				detail := func(step *string) []any { return []any{new(int), new(int), new(int), step} }
				for _, step := range collect(tx, detail, "EXPLAIN QUERY PLAN "+query, unbound...) {
					// This index holds just the rows that listing the queue returns.
					scans := strings.HasPrefix(step, "SCAN") && step != "SCAN backlogs USING INDEX backlogs_waiting"
					if scans || strings.Contains(step, "TEMP B-TREE") {
						t.Errorf("%s\nis run as %s", query, step)
					}
				}
			}
		})
		if !errors.Is(err, errClosed) {
			expect.NoError(t, err)
		}
	}
}

// rawDB opens the file as another program would.
func rawDB(t *testing.T, path string) *sql.DB {
	db, err := sql.Open("sqlite", address(path, "_txlock=immediate&_pragma=busy_timeout(60000)"))
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, db.Close()) })
	return db
}

func offer(session, id string) queue.Offer {
	return queue.Offer{
		Lane: "slack", Session: session, SessionDepth: 1e6, TotalDepth: 1e6,
		Entry: queue.Entry{ID: id, Payload: json.RawMessage(`{}`)},
	}
}

func create(t *testing.T, s *backend, id string) {
	t.Helper()
	expect.NoError(t, s.Sessions().Commit(t.Context(), store.Commit{ID: id, Head: json.RawMessage(`{}`)}))
}

func TestStorageConformance(t *testing.T) {
	fakes.SkipIfShort(t, "seconds of real time")
	backendtest.Run(t, func(t *testing.T) store.Backend { return openAt(t, newPath(t)) })
}

func TestQueueConformance(t *testing.T) {
	fakes.SkipIfShort(t, "seconds of real time")
	queuetest.Run(t, func(t *testing.T) queue.Queue { return openAt(t, newPath(t)).Queue() })
}

func TestQueueForgets(t *testing.T) {
	queuetest.RunOnFakeClock(t, func(t *testing.T) queue.Queue {
		s, err := open(t.Context(), newPath(t)) // with no upkeep, reads must pass over what has expired
		expect.NoError(t, err)
		t.Cleanup(func() { expect.NoError(t, s.Close()) })
		return s.Queue()
	})
}

func TestAnyPathWorksAndIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has neither these names nor these permissions")
	}
	for _, name := range []string{"a b.db", "what?mode=ro", "a#b", "100%", "%41", "é&x=1", ":memory:", "file:a"} {
		t.Chdir(t.TempDir())
		for _, path := range []string{filepath.Join("new "+name, "deep", name), name} {
			s := openAt(t, path)
			create(t, s, "s")
			for _, file := range []string{path, path + "-wal", path + "-shm"} {
				hasMode(t, file, 0o600)
			}
			expect.NoError(t, s.Close())
			_, err := openAt(t, path).Get(t.Context(), "s")
			expect.NoError(t, err)
		}
		hasMode(t, "new "+name, 0o700)
	}
}

func hasMode(t *testing.T, path string, want os.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	expect.NoError(t, err)
	if info.Mode().Perm() != want {
		t.Errorf("%s has mode %v, want %v", path, info.Mode().Perm(), want)
	}
}

func TestWrongFilesAreRefusedUnchanged(t *testing.T) {
	run := func(path, statement string) {
		db := rawDB(t, path)
		_, err := db.Exec(statement)
		expect.NoError(t, errors.Join(err, db.Close()))
	}
	for want, write := range map[string]func(path string){
		"not a database":             func(path string) { expect.NoError(t, os.WriteFile(path, bytes.Repeat([]byte("notes\n"), 99), 0o600)) },
		"another program's database": func(path string) { run(path, `CREATE TABLE recipes (name)`) },
		"upgrade Parley": func(path string) {
			expect.NoError(t, openAt(t, path).Close())
			run(path, fmt.Sprint(`PRAGMA user_version = `, store.Format+1))
		},
	} {
		path := newPath(t)
		write(path)
		before, err := os.ReadFile(path)
		expect.NoError(t, err)
		refused(t, path, want)
		after, err := os.ReadFile(path)
		expect.NoError(t, err)
		if !bytes.Equal(before, after) {
			t.Errorf("%s: the file was changed", want)
		}
	}
	refused(t, "", "the path is empty")
	refused(t, t.TempDir(), "it is a folder")
}

func refused(t *testing.T, path, want string) {
	t.Helper()
	s, err := Open(t.Context(), path)
	if s != nil || err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), fmt.Sprintf("%q", path)) {
		t.Errorf("got %v, want an error with the path and %q", err, want)
	}
}

func TestCommitsAreSyncedToTheDisk(t *testing.T) {
	const full = 2
	var synchronous int
	var journal string
	expect.NoError(t, openAt(t, newPath(t)).write(t.Context(), "inspect", func(tx *transaction) {
		tx.row(`PRAGMA synchronous`).into(&synchronous)
		tx.row(`PRAGMA journal_mode`).into(&journal)
	}))
	if synchronous != full || journal != "wal" {
		t.Fatalf("synchronous is %d and the journal %q", synchronous, journal)
	}
}

func TestOnlyWritesWaitForTheWriteLock(t *testing.T) {
	path := newPath(t)
	s := openAt(t, path)
	claim := queue.Claim{Lanes: []string{"slack"}, Token: "t", TTL: time.Hour, Max: 9}
	_, err := s.Queue().Enqueue(t.Context(), offer("leased", "m1"))
	expect.NoError(t, err)
	_, err = s.Queue().Claim(t.Context(), claim)
	expect.NoError(t, err)

	lock, err := rawDB(t, path).Begin()
	expect.NoError(t, err)
	if leases, err := s.Queue().Claim(t.Context(), claim); err != nil || len(leases) != 0 {
		t.Errorf("idle claim: got %v, %v", leases, err)
	}
	_, err = openAt(t, path).Records().Tables(t.Context())
	expect.NoError(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := s.Queue().Enqueue(ctx, offer("a", "m2")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("enqueue under the lock: got %v", err)
	}
	expect.NoError(t, lock.Rollback())
	if admission, err := s.Queue().Enqueue(t.Context(), offer("a", "m2")); admission != queue.Accepted {
		t.Errorf("enqueue after it: got %v, %v", admission, err)
	}
}

func TestFullDiskLosesNothingAndRecovers(t *testing.T) {
	s := openAt(t, newPath(t))
	limitPages := func(pages int) {
		expect.NoError(t, s.write(t.Context(), "limit", func(tx *transaction) { tx.exec(fmt.Sprint(`PRAGMA max_page_count = `, pages)) }))
	}
	large := offer("a", "m1")
	large.Entry.Payload = json.RawMessage(strings.Repeat("1", 100_000))
	limitPages(1)
	if _, err := s.Queue().Enqueue(t.Context(), large); err == nil || !strings.Contains(err.Error(), "disk is full") {
		t.Fatalf("got %v", err)
	}
	limitPages(10_000)
	if admission, err := s.Queue().Enqueue(t.Context(), large); admission != queue.Accepted {
		t.Fatalf("the redelivery got %v, %v", admission, err)
	}
}

func TestCallsFailAfterClose(t *testing.T) {
	s := openAt(t, newPath(t))
	expect.NoError(t, s.Close())
	for _, err := range []error{s.CheckWrite(t.Context()), s.Queue().Note(t.Context(), "m1", "muted")} {
		if !errors.Is(err, errClosed) {
			t.Errorf("got %v", err)
		}
	}
}
