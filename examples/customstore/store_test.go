package main

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/parley/parley/sessionstore/storetest"
)

func TestTheStoreKeepsTheContract(t *testing.T) {
	db, err := sql.Open("sqlite", filepath.Join(t.TempDir(), "app.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	store, err := newTableStore(t.Context(), db)
	if err != nil {
		t.Fatal(err)
	}
	storetest.Run(t, store)
}
