package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session/state"
	"github.com/parley/parley/internal/store"
)

// ErrNewerFormat reports a session that a later release has written.
var ErrNewerFormat = errors.New("upgrade Parley")

// Store reads and writes sessions in their typed form. Each write also keeps true what
// refers to the session: the library's count of picks, the index and the votes.
type Store struct {
	raw     store.Sessions
	records store.Records
	tails   tailCache
	// Schema is the type of the sessions' states. Package forget needs it.
	Schema *state.Schema
	// Votes, if set, is told of the answers that go.
	Votes Votes
}

// NewStore wraps a backend's sessions.
func NewStore(backend store.Backend) *Store {
	return &Store{raw: backend.Sessions(), records: backend.Records(), tails: newTailCache()}
}

// View is a session's head and the end of one thread, as of one version.
type View struct {
	Address    Address
	Version    int64 // 0 if the session does not exist
	Head       Head
	ThreadHead Thread // the thread's own head
	Length     int    // turns in the thread
	Tail       []Turn // the last of them, oldest first
	// storedPick is what the library has counted, however Head is changed.
	storedPick library.CountedPick
}

// LastAsked returns the latest turn of the tail that still has its question, and
// its position. It returns nil if there is none.
func (v View) LastAsked() (*Turn, int) {
	for i := len(v.Tail) - 1; i >= 0; i-- {
		if slices.ContainsFunc(v.Tail[i].Messages, func(m Message) bool { return m.Role == User && !m.Heard }) {
			return &v.Tail[i], v.Length - len(v.Tail) + i
		}
	}
	return nil, 0
}

// Read returns a view with up to tail turns. A missing session reads as empty.
func (s *Store) Read(ctx context.Context, at Address, tail int) (View, error) {
	if err := at.Check(); err != nil {
		return View{}, err
	}
	raw, err := s.raw.Read(ctx, at.Session, at.Thread, tail)
	if err != nil {
		return View{}, fmt.Errorf("read session: %w", err)
	}
	view := View{Address: at, Version: raw.Version, Length: raw.Length}
	if view.Head, err = decodeHead(raw.Head); err != nil {
		return View{}, err
	}
	view.storedPick = view.Head.pick(at.Session)
	if raw.Thread != nil {
		if err := json.Unmarshal(raw.Thread, &view.ThreadHead); err != nil {
			return View{}, fmt.Errorf("decode thread: %w", err)
		}
	}
	view.Tail, err = s.tails.decode(at, raw.Tail)
	return view, err
}

// Range returns up to count turns of a thread, starting at position from.
func (s *Store) Range(ctx context.Context, at Address, from, count int) ([]Turn, error) {
	entries, err := s.raw.Range(ctx, at.Session, at.Thread, from, count)
	if err != nil {
		return nil, fmt.Errorf("read history: %w", err)
	}
	return decodeTurns(entries)
}

// Find returns the turn with this ID, and its position, if the view shows that
// it was stored. It returns nil if not.
func (s *Store) Find(ctx context.Context, view View, id string) (*Turn, int, error) {
	first := view.Length - len(view.Tail)
	for i := range view.Tail {
		if view.Tail[i].ID == id {
			return &view.Tail[i], first + i, nil
		}
	}
	mark := view.Head.Queued
	if mark.Turn != id || mark.Position >= first {
		return nil, 0, nil
	}
	turns, err := s.Range(ctx, view.Address, mark.Position, 1)
	if err != nil || len(turns) == 0 || turns[0].ID != id {
		return nil, 0, err
	}
	return &turns[0], mark.Position, nil
}

func decodeHead(raw json.RawMessage) (Head, error) {
	var head Head
	if raw == nil {
		return head, nil
	}
	if err := json.Unmarshal(raw, &head); err != nil {
		return head, fmt.Errorf("decode session: %w", err)
	}
	if head.Format > store.Format {
		return head, fmt.Errorf("the session has format %d and this Parley reads up to %d: %w", head.Format, store.Format, ErrNewerFormat)
	}
	return head, nil
}

func decodeTurns(entries []json.RawMessage) ([]Turn, error) {
	turns := make([]Turn, len(entries))
	for i, entry := range entries {
		if err := json.Unmarshal(entry, &turns[i]); err != nil {
			return nil, fmt.Errorf("decode turn: %w", err)
		}
	}
	return turns, nil
}
