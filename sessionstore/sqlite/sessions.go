package sqlite

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/parley/parley/internal/store"
)

type sessions struct{ *backend }

func (s sessions) Read(ctx context.Context, id, thread string, tail int) (view store.View, err error) {
	err = s.read(ctx, "read session", func(tx *transaction) {
		tx.row(`SELECT version, head FROM sessions WHERE id = ?`, id).into(&view.Version, &view.Head)
		tx.row(`SELECT head, length FROM threads WHERE session = ? AND name = ?`, id, thread).into(&view.Thread, &view.Length)
		if count := min(tail, view.Length); count > 0 {
			view.Tail = readTurns(tx, id, thread, view.Length-count, count)
		}
	})
	return view, err
}

func (s sessions) Range(ctx context.Context, id, thread string, from, count int) ([]json.RawMessage, error) {
	return within(ctx, s.read, "read thread", func(tx *transaction) []json.RawMessage { return readTurns(tx, id, thread, from, count) })
}

func readTurns(tx *transaction, id, thread string, from, count int) []json.RawMessage {
	return collect(tx, oneColumn[json.RawMessage], `SELECT value FROM turns
		WHERE thread = (SELECT id FROM threads WHERE session = ? AND name = ?) AND position >= ?
		ORDER BY position LIMIT max(?, 0)`, id, thread, from, count)
}

func (s sessions) Contents(ctx context.Context, id string) (contents store.Contents, err error) {
	err = s.read(ctx, "read session contents", func(tx *transaction) {
		contents.Threads = collect(tx, oneColumn[string], `SELECT name FROM threads WHERE session = ? ORDER BY name`, id)
		contents.Blobs = collect(tx, oneColumn[string], `SELECT name FROM blobs WHERE session = ? ORDER BY name`, id)
	})
	return contents, err
}

func (s sessions) Blob(ctx context.Context, id, name string) ([]byte, error) {
	return within(ctx, s.read, "read blob", func(tx *transaction) []byte {
		return one[[]byte](tx, `SELECT data FROM blobs WHERE session = ? AND name = ?`, id, name)
	})
}

func (s sessions) List(ctx context.Context, prefix, after string, limit int) ([]store.Listing, error) {
	return within(ctx, s.read, "list sessions", func(tx *transaction) []store.Listing {
		return collect(tx, func(l *store.Listing) []any { return []any{&l.ID, &l.Version, &l.Head} },
			`SELECT id, version, head FROM sessions WHERE id >= ? AND id < ? ORDER BY id LIMIT max(?, 0)`,
			firstName(prefix, after), pastPrefix(prefix), limit)
	})
}

func (s sessions) Commit(ctx context.Context, c store.Commit) error {
	if removesText(c) {
		defer s.noteRemoval()
	}
	return s.write(ctx, "commit session", func(tx *transaction) {
		tx.fail(c.Check())
		if sessionVersion(tx, c.ID) != c.Version {
			tx.fail(store.ErrConflict)
		}
		tx.exec(`INSERT INTO sessions (id, version, head) VALUES (?, 1, ?)
			ON CONFLICT DO UPDATE SET version = version + 1, head = excluded.head`, c.ID, c.Head)
		if c.Clear {
			tx.exec(`DELETE FROM threads WHERE session = ?`, c.ID)
			tx.exec(`DELETE FROM blobs WHERE session = ?`, c.ID)
		}
		for _, change := range c.Threads {
			changeThread(tx, c.ID, change)
		}
		for name, data := range c.Blobs {
			if data == nil {
				tx.exec(`DELETE FROM blobs WHERE session = ? AND name = ?`, c.ID, name)
			} else {
				tx.exec(`REPLACE INTO blobs (session, name, data) VALUES (?, ?, ?)`, c.ID, name, data)
			}
		}
	})
}

func removesText(c store.Commit) bool {
	return c.Clear || slices.ContainsFunc(c.Threads, func(t store.ThreadChange) bool { return t.Remove || len(t.Replace) > 0 && !c.KeepsText })
}

func changeThread(tx *transaction, id string, change store.ThreadChange) {
	if change.Remove {
		tx.exec(`DELETE FROM threads WHERE session = ? AND name = ?`, id, change.Name)
	}
	if len(change.Head) == 0 {
		return
	}
	var thread int64
	var length int
	tx.row(`INSERT INTO threads (session, name, head, length) VALUES (?1, ?2, ?3, ?4)
		ON CONFLICT DO UPDATE SET head = ?3, length = length + ?4 RETURNING id, length - ?4`,
		id, change.Name, change.Head, len(change.Append)).into(&thread, &length)
	for position, value := range change.Replace {
		if tx.exec(`UPDATE turns SET value = ? WHERE thread = ? AND position = ?`, value, thread, position) == 0 {
			tx.fail(fmt.Errorf("thread %q has no position %d", change.Name, position))
		}
	}
	for i, value := range change.Append {
		tx.exec(`INSERT INTO turns (thread, position, value) VALUES (?, ?, ?)`, thread, length+i, value)
	}
}

func (s sessions) Delete(ctx context.Context, id string, version int64) error {
	defer s.noteRemoval()
	return s.write(ctx, "delete session", func(tx *transaction) {
		if stored := sessionVersion(tx, id); stored != 0 && stored != version {
			tx.fail(store.ErrConflict)
		}
		tx.exec(`DELETE FROM sessions WHERE id = ?`, id)
	})
}

func sessionVersion(tx *transaction, id string) int64 {
	return one[int64](tx, `SELECT version FROM sessions WHERE id = ?`, id)
}
