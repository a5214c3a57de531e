package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/store"
)

// Edit is a view with changes to write. Change Head and ThreadHead in place.
type Edit struct {
	View
	ClearSession bool // drop every thread and attachment first
	ClearThread  bool // drop this thread's turns first
	Replace      map[int]Turn
	Append       []Turn
	DropBlobs    []string
	// DropRows are rows of the index. Those that an appended turn needs stay.
	DropRows []store.Key
	// Others changes further threads of the session in the same write.
	Others []ThreadEdit
	// Upkeep leaves the time of the last update as it is.
	Upkeep bool
	// KeepsText is set if the turns in Replace have lost no text.
	KeepsText bool
}

// ThreadEdit is a thread's new head, and the turns that replace some of its own.
type ThreadEdit struct {
	Name    string
	Head    Thread
	Replace map[int]Turn
}

// Commit writes the edit if the session is still at the edit's version, and
// returns store.ErrConflict if it is not.
func (s *Store) Commit(ctx context.Context, edit Edit) error { return s.commit(ctx, &edit) }

// CommitTurn is Commit that also returns the view which the write has left, with the new turn alone
// as its tail. The view is nil unless the edit appends one turn and clears nothing.
func (s *Store) CommitTurn(ctx context.Context, edit *Edit) (*View, error) {
	err := s.commit(ctx, edit)
	if err != nil || len(edit.Append) != 1 || edit.ClearSession || edit.ClearThread {
		return nil, err
	}
	return &View{
		Address: edit.Address, Version: edit.Version + 1, Head: edit.Head, ThreadHead: edit.ThreadHead,
		Length: edit.Length + 1, Tail: edit.Append, storedPick: edit.Head.pick(edit.Address.Session), edition: edit.edition,
	}, nil
}

// commit leaves the edit's head and new turns as they are stored.
func (s *Store) commit(ctx context.Context, edit *Edit) error {
	if edit.Version == 0 {
		if err := CheckNewName(edit.Address.Session); err != nil {
			return err
		}
	}
	commit, err := edit.encode()
	if err != nil {
		return fmt.Errorf("encode session: %w", err)
	}
	if err := s.raw.Commit(ctx, commit); err != nil {
		return fmt.Errorf("write session: %w", err)
	}
	for _, turn := range edit.Append {
		edit.DropRows = Unneeded(edit.DropRows, IndexRows(edit.Address, turn))
	}
	return cmp.Or(library.Recount(ctx, s.records, edit.storedPick, edit.Head.pick(edit.Address.Session)), s.writeRows(ctx, edit.DropRows, nil), s.dropLostVotes(ctx, *edit))
}

// EmptySession makes an edit drop every thread and attachment, and the state.
func (s *Store) EmptySession(ctx context.Context, edit *Edit) error {
	edit.ClearSession = true
	edit.Head.State = nil
	edit.Head.People = nil
	edit.ThreadHead = edit.ThreadHead.emptied()
	rows, err := s.sessionRows(ctx, edit.Address.Session)
	edit.DropRows = rows
	return err
}

// EmptyThread makes an edit drop its thread's turns, with their attachments.
func (s *Store) EmptyThread(ctx context.Context, edit *Edit) error {
	edit.ClearThread = true
	edit.ThreadHead = edit.ThreadHead.emptied()
	for turn, err := range s.Turns(ctx, edit.Address, 0) {
		if err != nil {
			return err
		}
		edit.DropBlobs = append(edit.DropBlobs, Blobs(turn.Messages)...)
		edit.DropRows = append(edit.DropRows, IndexRows(edit.Address, turn)...)
	}
	return nil
}

// ErrUnchanged tells Update that there is nothing to write.
var ErrUnchanged = errors.New("nothing to change")

// Update applies change to a fresh view and commits it, starting over whenever
// another writer got there first. So change may run several times.
func (s *Store) Update(ctx context.Context, at Address, tail int, change func(*Edit) error) error {
	err := store.Contend(ctx, func() error {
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

// UpdateFrom is Update for a caller that may know the current view, which then needs no read.
// known may be nil.
func (s *Store) UpdateFrom(ctx context.Context, known *View, at Address, tail int, change func(*Edit) error) error {
	if known != nil {
		edit := Edit{View: *known}
		if change(&edit) == nil {
			if err := s.commit(ctx, &edit); !errors.Is(err, store.ErrConflict) {
				return err
			}
		}
	}
	return s.Update(ctx, at, tail, change)
}

// Blobs names the stored attachments of some messages.
func Blobs(messages []Message) []string {
	var names []string
	for _, message := range messages {
		for _, file := range message.Files {
			if file.Blob != "" {
				names = append(names, file.Blob)
			}
		}
	}
	return names
}
