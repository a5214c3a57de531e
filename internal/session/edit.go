package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/parley/parley/internal/storage"
)

// Edit is a view with changes to write. Change Head and Own in place.
type Edit struct {
	View
	ClearSession bool // drop every thread and attachment first
	ClearThread  bool // drop this thread's turns first
	Replace      map[int]Turn
	Append       []Turn
}

// Commit writes the edit if the session is still at the edit's version, and
// returns storage.ErrConflict if it is not.
func (s *Store) Commit(ctx context.Context, edit Edit) error {
	commit, err := edit.encode()
	if err != nil {
		return fmt.Errorf("encode session: %w", err)
	}
	if err := s.raw.Commit(ctx, commit); err != nil {
		return fmt.Errorf("write session: %w", err)
	}
	return nil
}

// ErrUnchanged tells Update that there is nothing to write.
var ErrUnchanged = errors.New("nothing to change")

// Update applies change to a fresh view and commits it, starting over whenever
// another writer got there first. So change may run several times.
func (s *Store) Update(ctx context.Context, at Address, tail int, change func(*Edit) error) error {
	err := storage.Contend(ctx, func() error {
		view, err := s.Read(ctx, at, tail)
		if err != nil {
			return err
		}
		edit := Edit{View: view}
		if err := change(&edit); err != nil {
			return err
		}
		return s.Commit(ctx, edit)
	})
	if errors.Is(err, ErrUnchanged) {
		return nil
	}
	return err
}

func (e Edit) encode() (commit storage.Commit, err error) {
	e.Head.Format, e.Head.Updated = storage.Format, time.Now().UTC()
	if e.Head.Created.IsZero() {
		e.Head.Created = e.Head.Updated
	}
	commit = storage.Commit{ID: e.Session, Version: e.Version, Clear: e.ClearSession}
	if commit.Head, err = json.Marshal(e.Head); err != nil {
		return commit, err
	}
	thread := storage.ThreadChange{Name: e.Thread, Remove: e.ClearThread, Replace: map[int]json.RawMessage{}}
	if thread.Head, err = json.Marshal(e.Own); err != nil {
		return commit, err
	}
	for position, turn := range e.Replace {
		if thread.Replace[position], err = json.Marshal(turn); err != nil {
			return commit, err
		}
	}
	thread.Append = make([]json.RawMessage, len(e.Append))
	for i, turn := range e.Append {
		if thread.Append[i], err = json.Marshal(turn); err != nil {
			return commit, err
		}
	}
	commit.Threads = []storage.ThreadChange{thread}
	return commit, nil
}
