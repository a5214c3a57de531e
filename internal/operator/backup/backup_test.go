package backup

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/parley/parley/internal/session/heard"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/internal/test/expect"
	"github.com/parley/parley/internal/test/fakes"
)

func quiet(string, Totals) {}

func backUp(t *testing.T, from store.Backend) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "parley.backup")
	_, err := Write(t.Context(), from, path, quiet)
	expect.NoError(t, err)
	return path
}

func restore(t *testing.T, to store.Backend, path string, overwrite bool) error {
	_, err := Restore(t.Context(), to, path, overwrite, quiet)
	return err
}

func refused(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Fatalf("got %v, want %q", err, cause)
	}
}

func TestAnInstallationMovesToRedisAndBackWithNothingLost(t *testing.T) {
	from := filled(t, newSQLite(t), 2*pageSize)
	want := contents(t, from)
	for _, to := range []store.Backend{newRedis(t), newSQLite(t)} {
		totals, err := Restore(t.Context(), to, backUp(t, from), false, quiet)
		expect.NoError(t, err)
		equal(t, totals, Totals{Sessions: 2*pageSize + 1, Records: 2*pageSize + 1, Waiting: 2, Expiring: 6})
		equal(t, contents(t, to), want)
		equal(t, offer(t, to, "answered"), queue.Duplicate)
		from = to
	}
}

func TestRestoreOverwritesOnlyWhenTold(t *testing.T) {
	path := backUp(t, filled(t, newSQLite(t), pageSize+1))
	change := func(name, value string) func(store.Backend) error {
		return func(b store.Backend) error {
			return b.Records().Write(t.Context(), "many", store.Change{Name: name, Version: store.AnyVersion, Value: []byte(value)})
		}
	}
	for _, to := range []store.Backend{newSQLite(t), newRedis(t)} {
		expect.NoError(t, restore(t, to, path, false))
		want := contents(t, to)
		for _, meddle := range []func(store.Backend) error{
			func(b store.Backend) error {
				return b.Sessions().Commit(t.Context(), store.Commit{ID: awkwardID, Version: 1, Head: []byte(`{}`)})
			},
			change("000", `"edited"`), change("050 added", `1`), change("added at the end", `1`),
		} {
			expect.NoError(t, meddle(to))
			expect.NoError(t, to.Sessions().Delete(t.Context(), "000", version(t, to, "000")))
			changed := contents(t, to)
			if err := restore(t, to, path, false); !errors.Is(err, ErrOccupied) {
				t.Fatalf("got %v", err)
			}
			equal(t, contents(t, to), changed)
			expect.NoError(t, restore(t, to, path, true))
			equal(t, contents(t, to), want)
		}
	}
}

func TestARestoredThreadIsReadFromThePlatformAgain(t *testing.T) {
	const restored, other = "slack:T1:C1:1.1", "slack:T1:C1:1.12"
	b := newSQLite(t)
	expect.NoError(t, b.Sessions().Commit(t.Context(), store.Commit{ID: restored, Head: []byte(`{}`)}))
	path := backUp(t, b)
	logs := heard.Store{Records: b.Records()}
	for _, thread := range []string{restored, other} {
		expect.NoError(t, logs.Open(t.Context(), heard.Name(thread, "lane"), heard.Log{Through: "later"}))
	}
	expect.NoError(t, restore(t, b, path, true))
	for thread, through := range map[string]string{restored: "", other: "later"} {
		log, err := logs.Get(t.Context(), heard.Name(thread, "lane"))
		expect.NoError(t, err)
		equal(t, log.Through, through)
	}
}

func TestAnInterruptedRestoreCanBeRunAgain(t *testing.T) {
	from, to := filled(t, newSQLite(t), 5), newSQLite(t)
	path := backUp(t, from)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Restore(ctx, to, path, false, func(stage string, done Totals) {
		if stage == "Restoring" && done.Records > 0 {
			cancel()
		}
	})
	refused(t, err, "run the restore again")
	for range 2 {
		expect.NoError(t, restore(t, to, path, false))
		equal(t, contents(t, to), contents(t, from))
	}
}

func TestAMessageAnsweredDuringTheBackupIsNotLost(t *testing.T) {
	from, to := filled(t, newSQLite(t), 1), newSQLite(t)
	path := filepath.Join(t.TempDir(), "parley.backup")
	answered := false
	_, err := Write(t.Context(), from, path, func(_ string, done Totals) {
		if done.Records > 0 && !answered { // too late for its turn to be copied
			answered = true
			finish(t, from, "first")
		}
	})
	expect.NoError(t, err)
	expect.NoError(t, restore(t, to, path, false))
	outcome, err := to.Queue().Outcome(t.Context(), "first")
	expect.NoError(t, err)
	equal(t, outcome, queue.OutcomeQueued)
}

// edited returns a backup with a sound checksum and other text.
func edited(t *testing.T, backup []byte, edit func(string) string) []byte {
	unpacked, err := gzip.NewReader(bytes.NewReader(backup))
	expect.NoError(t, err)
	text, err := io.ReadAll(unpacked)
	expect.NoError(t, err)
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	_, err = io.WriteString(packed, edit(string(text)))
	expect.NoError(t, errors.Join(err, packed.Close()))
	return out.Bytes()
}

func TestABadFileIsRefusedBeforeAnythingIsWritten(t *testing.T) {
	fakes.SkipIfShort(t, "seconds of real time")
	path, to := backUp(t, filled(t, newSQLite(t), 3)), newSQLite(t)
	empty := contents(t, to)
	sound, err := os.ReadFile(path)
	expect.NoError(t, err)
	try := func(content []byte, cause string) {
		t.Helper()
		expect.NoError(t, os.WriteFile(path, content, 0o600))
		refused(t, restore(t, to, path, true), cause)
	}
	for length := range sound {
		try(sound[:length], "damaged")
	}
	for at := 10; at < len(sound); at += 7 { // the first ten bytes say nothing of the content
		flipped := bytes.Clone(sound)
		flipped[at] ^= 0xff
		try(flipped, "nothing was restored")
	}
	replacing := func(old, with string) []byte {
		return edited(t, sound, func(text string) string { return strings.Replace(text, old, with, 1) })
	}
	try([]byte("SQLite format 3"), "not a Parley backup")
	try(replacing(`"format":1`, `"format":2`), "upgrade Parley")
	try(replacing(`"store_format":2`, `"store_format":3`), "upgrade Parley")
	try(replacing(`"sessions":4`, `"sessions":5`), "part of it is missing")
	try(replacing(`"kind":"note"`, `"kind":"new"`), `unknown kind "new"`)
	try(edited(t, sound, func(text string) string { return text[:strings.Index(text, `{"end"`)] }), "part of it is missing")
	equal(t, contents(t, to), empty)
}

func TestABackupIsPrivateAndReplacesOnlyABackupAndOnlyWhenWhole(t *testing.T) {
	from := filled(t, newSQLite(t), 3)
	path := backUp(t, from)
	earlier, err := os.ReadFile(path)
	expect.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = Write(ctx, from, path, func(string, Totals) { cancel() })
	refused(t, err, "canceled")
	kept, _ := os.ReadFile(path)
	equal(t, kept, earlier)
	files, _ := os.ReadDir(filepath.Dir(path))
	equal(t, len(files), 1)

	expect.NoError(t, os.Chmod(path, 0o644))
	_, err = Write(t.Context(), from, path, quiet)
	expect.NoError(t, err)
	if info, _ := os.Stat(path); runtime.GOOS != "windows" {
		equal(t, info.Mode(), 0o600)
	}

	expect.NoError(t, os.WriteFile(path, []byte("SQLite format 3"), 0o600))
	_, err = Write(t.Context(), from, path, quiet)
	refused(t, err, "is not a backup")
	_, err = Write(t.Context(), from, filepath.Dir(path), quiet)
	refused(t, err, "not an ordinary file")
	missing := filepath.Join(t.TempDir(), "missing")
	_, err = Write(t.Context(), from, filepath.Join(missing, "parley.backup"), quiet)
	refused(t, err, "create a file in "+missing+": ")
}
