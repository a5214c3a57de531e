package doctor

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	goredis "github.com/redis/go-redis/v9"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/app/config"
	"github.com/parley/parley/internal/test/expect"
	fakeredis "github.com/parley/parley/internal/test/fakes/redis"
)

// wantStoreFailure runs every check, and expects the store's to fail for the cause, or to pass if that is empty.
func wantStoreFailure(t *testing.T, settings config.Config, cause string) {
	t.Helper()
	var failures string
	for result := range Examine(t.Context(), settings, nil) {
		if result.Status == Failed && strings.Contains(result.Check, "store") {
			failures += result.Detail + "\n"
		}
	}
	if (failures == "") != (cause == "") || !strings.Contains(failures, cause) {
		t.Errorf("the failures are %q, want %q", failures, cause)
	}
}

func TestARedisThatTakesNoWriteFailsAndKeepsItsFormat(t *testing.T) {
	url := fakeredis.Start(t).URL()
	settings, err := config.Load(config.Sources{Environ: []string{"REDIS_URL=" + url}})
	expect.NoError(t, err)
	options, err := goredis.ParseURL(url)
	expect.NoError(t, err)
	ctx, raw := t.Context(), goredis.NewClient(options)
	defer raw.Close()
	const mark = "parley:{store}:format"
	expect.NoError(t, raw.Set(ctx, mark, 1, 0).Err())

	wantStoreFailure(t, settings, "")
	if format := raw.Get(ctx, mark).Val(); format != "1" {
		t.Errorf("the format is %q, want 1", format)
	}
	expect.NoError(t, raw.ConfigSet(ctx, "maxmemory", "1").Err())
	wantStoreFailure(t, settings, "the store is full")
	expect.NoError(t, raw.ConfigSet(ctx, "maxmemory", "0").Err())
	master := fakeredis.Start(t).URL()
	expect.NoError(t, raw.Do(ctx, "replicaof", "127.0.0.1", master[strings.LastIndex(master, ":")+1:]).Err())
	wantStoreFailure(t, settings, "the store is read-only")
}

func TestAFileThatTakesNoWriteFailsAndKeepsItsFormat(t *testing.T) {
	home := t.TempDir()
	path := filepath.Join(home, "parley.db")
	settings, err := config.Load(config.Sources{Environ: []string{"PARLEY_HOME=" + home}})
	expect.NoError(t, err)
	backend, err := app.OpenBackend(t.Context(), settings)
	expect.NoError(t, err)
	expect.NoError(t, backend.Close())
	raw, err := sql.Open("sqlite", path)
	expect.NoError(t, err)
	_, err = raw.Exec(`PRAGMA user_version = 1`)
	expect.NoError(t, err)

	wantStoreFailure(t, settings, "")
	var format, rows int
	expect.NoError(t, raw.QueryRow(`SELECT user_version, (SELECT count(*) FROM outcomes) FROM pragma_user_version`).Scan(&format, &rows))
	if format != 1 || rows != 0 {
		t.Errorf("the file has format %d and %d rows, want 1 and none", format, rows)
	}
	expect.NoError(t, raw.Close())

	// A write version above 2 in the header makes a file read-only, even for root.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	expect.NoError(t, err)
	_, err = file.WriteAt([]byte{3}, 18)
	expect.NoError(t, errors.Join(err, file.Close()))
	wantStoreFailure(t, settings, "the store is read-only")
}
