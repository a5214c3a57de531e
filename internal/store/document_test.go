package store_test

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/local"
	"github.com/parley/parley/internal/test/expect"
	"github.com/parley/parley/sessionstore"
)

// piecewise hides the Exporter ability, as a database would not have it, and
// lets a test write in the middle of an export.
type piecewise struct {
	store.Sessions
	meddle func()
}

func (p *piecewise) Range(ctx context.Context, id, thread string, from, count int) ([]json.RawMessage, error) {
	if p.meddle != nil {
		p.meddle()
	}
	return p.Sessions.Range(ctx, id, thread, from, count)
}

func document(label string, turns int) store.Document {
	value := json.RawMessage(strconv.Quote(label))
	thread := store.DocumentThread{Head: value}
	for i := range turns {
		thread.Turns = append(thread.Turns, json.RawMessage(strconv.Itoa(i)))
	}
	return store.Document{
		Format: store.Format, Head: value,
		Threads: map[string]store.DocumentThread{"main": thread, label: {Head: value}},
		Blobs:   map[string][]byte{label: {0, 0xff}, "empty": {}},
	}
}

func TestStoredDocumentsKeepTheirBytes(t *testing.T) {
	const stored = `{"format":1,"head":{"n": 9007199254740993},` +
		`"threads":{"a\"\u0000":{"head":{},"turns":[]},"main":{"head":{"s":"<é>"},"turns":[{"f": 1.10},null]}},` +
		`"blobs":{"empty":"","photo":"AP8="}}`
	d, err := store.ParseDocument([]byte(stored))
	expect.NoError(t, err)
	if got := d.Blobs["photo"]; string(got) != "\x00\xff" {
		t.Errorf("blob is %q", got)
	}
	encoded, err := d.Encode()
	expect.NoError(t, err)
	if string(encoded) != stored {
		t.Errorf("got  %s\nwant %s", encoded, stored)
	}
}

func TestUnreadableDocumentsAreRefused(t *testing.T) {
	for data, want := range map[string]string{
		``:                                     "corrupt",
		`[]`:                                   "corrupt",
		`{"format":1,"head":{`:                 "corrupt",
		`{"format":1,"head":{}} {}`:            "corrupt",
		`null`:                                 "no format number",
		`{"head":{}}`:                          "no format number",
		`{"format":1}`:                         "no valid head",
		`{"format":1,"head":null}`:             "no valid head",
		`{"format":1,"head":{},"thread":{}}`:   `unknown field "thread"`,
		`{"format":3,"threads":["new shape"]}`: "format 3, but this Parley reads up to 2",

		`{"format":1,"head":{},"threads":{"t":{"turns":[1]}}}`: `thread "t" has no valid head`,
		`{"format":1,"head":{},"blobs":{"b":null}}`:            `blob "b" is null`,
		`{"format":1,"head":{},"blobs":{"b":"!"}}`:             "base64",
	} {
		if _, err := store.ParseDocument([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", data, err, want)
		}
	}
}

func TestValuesThatAreNotJSONAreNeverWritten(t *testing.T) {
	d := document("a", 1)
	d.Threads["main"].Turns[0] = json.RawMessage(`1,2`)
	if data, err := d.Encode(); err == nil {
		t.Errorf("encoded %s", data)
	}
	if err := store.Import(t.Context(), local.New(nil).Sessions(), "s", 0, d); err == nil {
		t.Error("imported it")
	}
}

func TestExportIsOfOneMoment(t *testing.T) {
	ctx := t.Context()
	before, after := document("before", 1201), document("after", 700)
	for name, c := range map[string]struct {
		meddle  func(s store.Sessions) error
		want    store.Document
		version int64
		err     error
	}{
		"left alone": {func(store.Sessions) error { return nil }, before, 1, nil},
		"replaced":   {func(s store.Sessions) error { return store.Import(ctx, s, "s", 1, after) }, after, 2, nil},
		"deleted":    {func(s store.Sessions) error { return s.Delete(ctx, "s", 1) }, store.Document{}, 0, sessionstore.ErrNotFound},
		"made again": {func(s store.Sessions) error {
			return errors.Join(s.Delete(ctx, "s", 1), store.Import(ctx, s, "s", 0, after))
		}, after, 1, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := &piecewise{Sessions: local.New(nil).Sessions()}
			expect.NoError(t, store.Import(ctx, s, "s", 0, before))
			s.meddle = func() {
				s.meddle = nil
				expect.NoError(t, c.meddle(s))
			}
			got, version, err := store.Export(ctx, s, "s")
			if version != c.version || !errors.Is(err, c.err) {
				t.Fatalf("got version %d, %v; want %d, %v", version, err, c.version, c.err)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestExportOfARestlessSessionEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := &piecewise{Sessions: local.New(nil).Sessions()}
	var version int64
	s.meddle = func() {
		expect.NoError(t, store.Import(t.Context(), s, "s", version, document("a", 1)))
		if version++; version == 5 {
			cancel()
		}
	}
	s.meddle()
	if _, _, err := store.Export(ctx, s, "s"); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}
