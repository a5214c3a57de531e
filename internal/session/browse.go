package session

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/parley/parley/internal/store"
)

// page is how many turns or sessions are read at a time.
const page = 200

// Listing is one session in a list.
type Listing struct {
	ID      string
	Version int64
	Head    Head
	// Unreadable is set in place of Head, so that one bad session hides no other.
	Unreadable error
}

func (l *Listing) setHead(raw json.RawMessage) {
	head, err := decodeHead(raw)
	l.Head = head.Head
	l.Unreadable = err
}

// Look returns one session's listing, which has Version 0 if there is no such session.
func (s *Store) Look(ctx context.Context, id string) (Listing, error) {
	if err := Main(id).Check(); err != nil {
		return Listing{}, err
	}
	view, err := s.raw.Read(ctx, id, MainThread, 0)
	if err != nil {
		return Listing{}, fmt.Errorf("read session: %w", err)
	}
	listing := Listing{ID: id, Version: view.Version}
	listing.setHead(view.Head)
	return listing, nil
}

// List returns up to limit sessions whose IDs start with prefix and sort after
// the given one. Fewer than limit means no more.
func (s *Store) List(ctx context.Context, prefix, after string, limit int) ([]Listing, error) {
	stored, err := s.raw.List(ctx, prefix, after, limit)
	if err != nil {
		return nil, fmt.Errorf("list sessions: %w", err)
	}
	listings := make([]Listing, len(stored))
	for i, listing := range stored {
		listings[i] = Listing{ID: listing.ID, Version: listing.Version}
		listings[i].setHead(listing.Head)
	}
	return listings, nil
}

// All yields every session whose ID starts with prefix. An error is the last.
func (s *Store) All(ctx context.Context, prefix string) iter.Seq2[Listing, error] {
	return store.Paged(page, func(_ int, last Listing) ([]Listing, error) { return s.List(ctx, prefix, last.ID, page) })
}

// Turns yields a thread's turns from a position on. An error is the last.
func (s *Store) Turns(ctx context.Context, at Address, from int) iter.Seq2[Turn, error] {
	return store.Paged(page, func(seen int, _ Turn) ([]Turn, error) { return s.Range(ctx, at, from+seen, page) })
}

// Threads names a session's threads, in byte order.
func (s *Store) Threads(ctx context.Context, id string) ([]string, error) {
	contents, err := s.raw.Contents(ctx, id)
	return contents.Threads, err
}

// Content returns an attachment's bytes, or nil if they are gone.
func (s *Store) Content(ctx context.Context, id string, file File) ([]byte, error) {
	if file.Blob == "" {
		return file.Content, nil
	}
	return s.raw.Blob(ctx, id, file.Blob)
}
