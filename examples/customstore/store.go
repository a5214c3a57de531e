package main

import (
	"context"
	"database/sql"
	"errors"

	"github.com/parley/parley/sessionstore"
)

// tableStore is for one process, so Save may simply overwrite.
type tableStore struct{ db *sql.DB }

func newTableStore(ctx context.Context, db *sql.DB) (tableStore, error) {
	db.SetMaxOpenConns(1) // SQLite takes one writer at a time
	_, err := db.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, version INTEGER NOT NULL, data BLOB NOT NULL)`)
	return tableStore{db}, err
}

func (s tableStore) Get(ctx context.Context, id string) (sessionstore.Snapshot, error) {
	snapshot := sessionstore.Snapshot{ID: id}
	err := s.db.QueryRowContext(ctx, `SELECT version, data FROM sessions WHERE id = ?`, id).Scan(&snapshot.Version, &snapshot.Data)
	if errors.Is(err, sql.ErrNoRows) {
		err = sessionstore.ErrNotFound
	}
	return snapshot, err
}

func (s tableStore) Save(ctx context.Context, snapshot sessionstore.Snapshot) error {
	_, err := s.db.ExecContext(ctx, `REPLACE INTO sessions VALUES (?, ?, ?)`, snapshot.ID, snapshot.Version, []byte(snapshot.Data))
	return err
}
