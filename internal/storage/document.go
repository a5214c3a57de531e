package storage

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/parley/parley/sessionstore"
)

// exportPage is how many log entries Export asks for at a time.
const exportPage = 500

// Document is a whole session. As JSON it is the Data of a snapshot.
type Document struct {
	Format  int                       `json:"format"`
	Head    json.RawMessage           `json:"head"`
	Threads map[string]DocumentThread `json:"threads"`
	Blobs   map[string][]byte         `json:"blobs"`
}

// DocumentThread is a thread's head and its whole log.
type DocumentThread struct {
	Head  json.RawMessage   `json:"head"`
	Turns []json.RawMessage `json:"turns"`
}

// ParseDocument reads what Encode wrote. It refuses unknown fields, which the
// next save would drop.
func ParseDocument(data []byte) (Document, error) {
	// The format comes first: a newer one may give any field another shape.
	var label struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(data, &label); err != nil {
		return Document{}, corrupt(err)
	}
	if err := checkDocumentFormat(label.Format); err != nil {
		return Document{}, err
	}
	var d Document
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&d); err != nil {
		return Document{}, corrupt(err)
	}
	if err := d.validate(); err != nil {
		return Document{}, err
	}
	return d, nil
}

// Encode returns the document as JSON with every value byte for byte, where
// json.Marshal would compact and escape them.
func (d Document) Encode() (json.RawMessage, error) {
	if err := d.validate(); err != nil {
		return nil, err
	}
	out := fmt.Appendf(nil, `{"format":%d,"head":%s,"threads":`, d.Format, d.Head)
	out = appendObject(out, d.Threads, func(out []byte, thread DocumentThread) []byte {
		out = fmt.Appendf(out, `{"head":%s,"turns":[`, thread.Head)
		for i, turn := range thread.Turns {
			if i > 0 {
				out = append(out, ',')
			}
			out = append(out, turn...)
		}
		return append(out, "]}"...)
	})
	out = appendObject(append(out, `,"blobs":`...), d.Blobs, func(out, blob []byte) []byte {
		return append(base64.StdEncoding.AppendEncode(append(out, '"'), blob), '"')
	})
	return append(out, '}'), nil
}

func appendObject[V any](out []byte, members map[string]V, appendValue func([]byte, V) []byte) []byte {
	out = append(out, '{')
	for i, name := range slices.Sorted(maps.Keys(members)) {
		if i > 0 {
			out = append(out, ',')
		}
		quoted, _ := json.Marshal(name) // a string always encodes
		out = appendValue(append(append(out, quoted...), ':'), members[name])
	}
	return append(out, '}')
}

func (d Document) validate() error {
	if err := checkDocumentFormat(d.Format); err != nil {
		return err
	}
	if isAbsent(d.Head) {
		return corrupt(errors.New("it has no valid head"))
	}
	for name, thread := range d.Threads {
		if isAbsent(thread.Head) {
			return corrupt(fmt.Errorf("thread %q has no valid head", name))
		}
		for i, turn := range thread.Turns {
			if !json.Valid(turn) {
				return corrupt(fmt.Errorf("turn %d of thread %q is not JSON", i, name))
			}
		}
	}
	for name, blob := range d.Blobs {
		if blob == nil {
			return corrupt(fmt.Errorf("blob %q is null", name))
		}
	}
	return nil
}

func checkDocumentFormat(format int) error {
	switch {
	case format < 1:
		return corrupt(errors.New("it has no format number"))
	case format > Format:
		return fmt.Errorf("session document has format %d, but this Parley reads up to %d: upgrade Parley", format, Format)
	}
	return nil
}

func isAbsent(value json.RawMessage) bool { return !json.Valid(value) || string(value) == "null" }

func corrupt(cause error) error { return fmt.Errorf("session document is corrupt: %w", cause) }

// Exporter is an optional ability of Sessions that load a session whole for
// every read, and so would pay for all of it once per thread in an Export.
type Exporter interface {
	Export(ctx context.Context, id string) (Document, int64, error)
}

// Export returns a session as it was at one moment, and its version then. It
// starts again whenever a writer gets in between, until ctx ends. A missing
// session is sessionstore.ErrNotFound.
func Export(ctx context.Context, s Sessions, id string) (Document, int64, error) {
	if exporter, ok := s.(Exporter); ok {
		return exporter.Export(ctx, id)
	}
	view, err := s.Read(ctx, id, "", 0)
	for err == nil && view.Version != 0 {
		before := view
		var d Document
		if d, err = readDocument(ctx, s, id, before.Head); err != nil {
			break
		}
		if view, err = s.Read(ctx, id, "", 0); err != nil {
			break
		}
		// A session deleted and made again can be back at the same version.
		if view.Version == before.Version && bytes.Equal(view.Head, before.Head) {
			return d, view.Version, nil
		}
		err = ctx.Err()
	}
	if err == nil {
		err = sessionstore.ErrNotFound
	}
	return Document{}, 0, fmt.Errorf("export session %q: %w", id, err)
}

func readDocument(ctx context.Context, s Sessions, id string, head json.RawMessage) (Document, error) {
	contents, err := s.Contents(ctx, id)
	if err != nil {
		return Document{}, err
	}
	d := Document{Format: Format, Head: head, Threads: map[string]DocumentThread{}, Blobs: map[string][]byte{}}
	for _, name := range contents.Threads {
		view, err := s.Read(ctx, id, name, 0)
		if err != nil {
			return Document{}, err
		}
		thread := DocumentThread{Head: view.Thread}
		for from := 0; from < view.Length; from += exportPage {
			page, err := s.Range(ctx, id, name, from, exportPage)
			if err != nil {
				return Document{}, err
			}
			thread.Turns = append(thread.Turns, page...)
		}
		d.Threads[name] = thread
	}
	for _, name := range contents.Blobs {
		if d.Blobs[name], err = s.Blob(ctx, id, name); err != nil {
			return Document{}, err
		}
	}
	return d, nil
}

// Import replaces a session with d in one commit. It returns ErrConflict unless
// version is the stored one, or 0 for a session that does not exist.
func Import(ctx context.Context, s Sessions, id string, version int64, d Document) error {
	if err := d.validate(); err != nil {
		return fmt.Errorf("import session %q: %w", id, err)
	}
	c := Commit{ID: id, Version: version, Head: d.Head, Clear: true, Blobs: d.Blobs}
	for _, name := range slices.Sorted(maps.Keys(d.Threads)) {
		thread := d.Threads[name]
		c.Threads = append(c.Threads, ThreadChange{Name: name, Head: thread.Head, Append: thread.Turns})
	}
	if err := s.Commit(ctx, c); err != nil {
		return fmt.Errorf("import session %q: %w", id, err)
	}
	return nil
}

// Snapshots gives a backend that embeds it the methods of sessionstore.Store.
type Snapshots struct{ Of Sessions }

// Get returns the session as a Document, or sessionstore.ErrNotFound.
func (s Snapshots) Get(ctx context.Context, id string) (sessionstore.Snapshot, error) {
	d, version, err := Export(ctx, s.Of, id)
	if err != nil {
		return sessionstore.Snapshot{}, err
	}
	data, err := d.Encode()
	if err != nil {
		return sessionstore.Snapshot{}, fmt.Errorf("get session %q: %w", id, err)
	}
	return sessionstore.Snapshot{ID: id, Version: version, Data: data}, nil
}

// Save replaces the session with the Document in the snapshot. It returns
// ErrConflict unless the stored version is one less than the snapshot's.
func (s Snapshots) Save(ctx context.Context, snapshot sessionstore.Snapshot) error {
	d, err := ParseDocument(snapshot.Data)
	if err != nil {
		return fmt.Errorf("save session %q: %w", snapshot.ID, err)
	}
	return Import(ctx, s.Of, snapshot.ID, snapshot.Version-1, d)
}
