// Package sessionstore is the contract between Parley and a place that keeps
// sessions.
//
// Two methods are enough for one process. The redis and sqlite packages below
// this one also keep the queue and the prompt library, so that several
// processes can share them and accepted messages outlast a crash.
package sessionstore

import (
	"context"
	"encoding/json"
	"errors"
)

var (
	// ErrNotFound reports that no session has the ID.
	ErrNotFound = errors.New("session not found")
	// ErrConflict reports that another writer got there first.
	ErrConflict = errors.New("changed by another writer")
)

// Snapshot is one whole session. A store keeps its three fields and need not
// look inside Data.
type Snapshot struct {
	// ID is any text of 1 to 255 bytes. It is not safe to use as a path.
	ID string `json:"id"`
	// Version is 1 when the session is first saved, and one more at each save.
	Version int64 `json:"version"`
	// Data is a JSON object that holds the state, settings and threads.
	Data json.RawMessage `json:"data"`
}

// Store keeps sessions. Its methods may be called concurrently.
type Store interface {
	// Get returns the snapshot last saved under id, or ErrNotFound. Data that
	// cannot be read is an error of another kind, never an empty session.
	Get(ctx context.Context, id string) (Snapshot, error)

	// Save replaces the session, all at once or not at all.
	//
	// Parley never saves one session twice at once from one process, so a
	// store for one process may simply overwrite. A store that processes share
	// must return ErrConflict unless it holds exactly s.Version-1 (0 for none).
	Save(ctx context.Context, s Snapshot) error
}

// StoreCloser is a Store that holds connections or files open.
type StoreCloser interface {
	Store
	Close() error
}
