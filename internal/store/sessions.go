package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

// Sessions keeps a small head per session and a log per thread. Read, Range and
// Commit cost the same however long the logs are and however many sessions and
// threads there are.
type Sessions interface {
	// Read returns the head, and one thread with its last tail entries, all as
	// of one moment. A missing session or thread reads as zero values.
	Read(ctx context.Context, id, thread string, tail int) (View, error)
	// Range returns up to count entries of a log, starting at position from.
	Range(ctx context.Context, id, thread string, from, count int) ([]json.RawMessage, error)
	// Contents names the session's threads and blobs.
	Contents(ctx context.Context, id string) (Contents, error)
	// Blob returns an attachment, or nil if there is none of that name.
	Blob(ctx context.Context, id, name string) ([]byte, error)
	// Commit applies all of c and raises the version by one, or applies nothing.
	// It returns ErrConflict unless the stored version is c.Version.
	Commit(ctx context.Context, c Commit) error
	// List returns up to limit sessions whose IDs start with prefix and sort
	// after the given one, in byte order. Fewer than limit means no more.
	List(ctx context.Context, prefix, after string, limit int) ([]Listing, error)
	// Delete removes the session whole. It returns ErrConflict unless the stored
	// version is the one given, and nil if there is no such session.
	Delete(ctx context.Context, id string, version int64) error
}

// View is what a turn reads.
type View struct {
	Version int64 // 0 if the session does not exist
	Head    json.RawMessage
	Thread  json.RawMessage   // the thread's own head; nil if it does not exist
	Length  int               // entries in the thread's log
	Tail    []json.RawMessage // oldest first
}

// Contents lists names in byte order.
type Contents struct {
	Threads []string
	Blobs   []string
}

// Listing is one session in a list.
type Listing struct {
	ID      string
	Version int64
	Head    json.RawMessage
}

// Commit is one conditional write to a session.
type Commit struct {
	ID      string
	Version int64             // as read; 0 creates the session
	Head    json.RawMessage   // required
	Clear   bool              // first remove every thread and blob
	Threads []ThreadChange    // applied in order
	Blobs   map[string][]byte // a nil value removes the blob
	// KeepsText says that each replacing entry has all the text of the old one, so nothing needs scrubbing from disk.
	KeepsText bool
}

// ThreadChange changes one thread. Its parts apply in the order declared.
type ThreadChange struct {
	Name    string
	Remove  bool                    // drop the thread and its log
	Head    json.RawMessage         // creates the thread if need be; nil only with Remove alone
	Replace map[int]json.RawMessage // by position from 0; a position outside the log fails the commit
	Append  []json.RawMessage
}

// Check refuses a commit that lacks a head, for the session or for a thread that it keeps.
func (c Commit) Check() error {
	if len(c.Head) == 0 {
		return errors.New("the session has no head")
	}
	for _, change := range c.Threads {
		if len(change.Head) == 0 && (!change.Remove || len(change.Replace)+len(change.Append) > 0) {
			return fmt.Errorf("thread %q has no head", change.Name)
		}
	}
	return nil
}
