package backup

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/test/expect"
	fakeredis "github.com/parley/parley/internal/test/fakes/redis"
)

// The files in testdata hold what fillLasting(2) stored under format 1. Every
// later release must read them, so they are never made again.
func TestFormat1StillOpens(t *testing.T) {
	want := newSQLite(t)
	fillLasting(t, want, 2)
	for name, open := range map[string]func(*testing.T) store.Backend{
		"backup": func(t *testing.T) store.Backend {
			b := newSQLite(t)
			expect.NoError(t, restore(t, b, "testdata/format1.backup", false))
			return b
		},
		"SQLite": func(t *testing.T) store.Backend {
			path := filepath.Join(t.TempDir(), "parley.db")
			expect.NoError(t, os.WriteFile(path, unpack(t, "format1.db.gz"), 0o600))
			return sqliteAt(t, path)
		},
		"Redis": func(t *testing.T) store.Backend {
			var dumps map[string][]byte // each key's DUMP
			expect.NoError(t, json.Unmarshal(unpack(t, "format1.redis.json.gz"), &dumps))
			url := fakeredis.Start(t).URL()
			options, err := goredis.ParseURL(url)
			expect.NoError(t, err)
			client := goredis.NewClient(options)
			defer client.Close()
			for key, dump := range dumps {
				expect.NoError(t, client.Restore(t.Context(), key, time.Hour, string(dump)).Err())
			}
			return redisAt(t, url)
		},
	} {
		t.Run(name, func(t *testing.T) { equal(t, contents(t, open(t)), contents(t, want)) })
	}
}

func unpack(t *testing.T, name string) []byte {
	t.Helper()
	file, err := os.Open(filepath.Join("testdata", name))
	expect.NoError(t, err)
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	expect.NoError(t, err)
	content, err := io.ReadAll(unpacked)
	expect.NoError(t, err)
	return content
}
