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
	// LoadsWhole is set for a backend that loads all of a session for each read, such as JSON files.
	// Fetching less would save nothing there, and miss a change that another program made in place.
	LoadsWhole bool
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
	edition    string // its ID, if it has one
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
	if tail <= newestTurns {
		view, entries, err := s.readEncoded(ctx, at, tail)
		if err == nil {
			view.Tail, err = decodeTurns(entries)
		}
		return view, err
	}
	view, decoded, err := s.readWithCache(ctx, at, tail)
	if err != nil {
		return View{}, err
	}
	s.tails.put(at, decoded)
	view.Tail = decoded.copies()
	return view, nil
}

// readWithCache fetches only the newest turns, if the cache has the rest.
func (s *Store) readWithCache(ctx context.Context, at Address, tail int) (View, decodedTail, error) {
	known := s.tails.get(at)
	if known.isWorthJoining() && !s.LoadsWhole {
		view, newest, err := s.readDecoded(ctx, at, newestTurns, known)
		if err != nil {
			return view, newest, err
		}
		if whole, joined := known.join(newest, tail); joined {
			return view, whole, nil
		}
	}
	return s.readDecoded(ctx, at, tail, known)
}

func (s *Store) readDecoded(ctx context.Context, at Address, tail int, known decodedTail) (view View, decoded decodedTail, err error) {
	view, entries, err := s.readEncoded(ctx, at, tail)
	if err == nil {
		decoded, err = s.tails.decode(&view, entries, known)
	}
	return view, decoded, err
}

// readEncoded returns a view with no tail, and the entries for that.
func (s *Store) readEncoded(ctx context.Context, at Address, tail int) (View, []json.RawMessage, error) {
	if err := at.Check(); err != nil {
		return View{}, nil, err
	}
	raw, err := s.raw.Read(ctx, at.Session, at.Thread, tail)
	if err != nil {
		return View{}, nil, fmt.Errorf("read session: %w", err)
	}
	head, err := decodeHead(raw.Head)
	if err != nil {
		return View{}, nil, err
	}
	var thread Thread
	if raw.Thread != nil {
		if err := json.Unmarshal(raw.Thread, &thread); err != nil {
			return View{}, nil, fmt.Errorf("decode thread: %w", err)
		}
	}
	return View{
		Address: at, Version: raw.Version, Head: head.Head, ThreadHead: thread, Length: raw.Length,
		storedPick: head.pick(at.Session), edition: head.Edition.idAt(raw.Version),
	}, raw.Tail, nil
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

func decodeHead(raw json.RawMessage) (storedHead, error) {
	var head storedHead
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
