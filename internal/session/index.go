package session

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/store"
)

// A platform's event may name only a file or a message, and not the threads that hold a
// copy of it. The index leads to those threads. It has only IDs. A row is written before
// its message is queued, and removed with the turn that needs it.
const (
	// fileUsesTable has a row named "FILE CONVERSATION" for each thread that holds a file.
	fileUsesTable = "file-uses"
	// quotesTable has a row named "MESSAGE THREAD" for each thread that was opened on a
	// reply to a top-level message.
	quotesTable = "quotes"
	// renamesTable has a row named "ORIGIN ID" for each chat session that was renamed.
	renamesTable = "renames"
	// rowsPerWrite bounds one removal of rows.
	rowsPerWrite = 200
)

// indexRow is a row's value. Format 1 wrote true in its place.
type indexRow struct {
	Place adapters.Place `json:"place,omitzero"`
	Noted time.Time      `json:"noted"`
}

// conversation is the key of the platform's thread, or top level, that an address stands
// for: "PLATFORM:WORKSPACE:CHANNEL", with ":THREAD" if it is a thread.
func (a Address) conversation() string {
	if a.Thread == MainThread {
		return a.Session
	}
	return a.Session + ":" + url.QueryEscape(a.Thread)
}

func fileRow(at Address, file string) store.Key {
	parts := strings.SplitN(at.Session, ":", 3)
	return store.Key{Table: fileUsesTable, Name: parts[0] + ":" + parts[1] + "::" + url.QueryEscape(file) + " " + at.conversation()}
}

func quoteRow(at Address, message string) store.Key {
	conversation := at.conversation()
	thread, _ := url.QueryUnescape(conversation[strings.LastIndexByte(conversation, ':')+1:])
	return store.Key{Table: quotesTable, Name: message + " " + thread}
}

// isIndexed reports whether a session's ID is that of a channel or a thread in chat.
func isIndexed(id string) bool { return strings.Count(id, ":") >= 2 }

// IndexRows names the rows of the index that a thread's turn needs.
func IndexRows(at Address, turn Turn) []store.Key {
	if !isIndexed(at.Session) {
		return nil
	}
	var rows []store.Key
	for _, source := range turn.Task.Sources {
		rows = append(rows, quoteRow(at, source.ID))
	}
	for _, message := range turn.Messages {
		if message.Quoted != nil {
			rows = append(rows, quoteRow(at, message.Quoted.ID))
		}
		for _, file := range message.Files {
			rows = append(rows, fileRow(at, file.ID))
		}
	}
	return rows
}

// Unneeded returns the rows that are not among the needed ones.
func Unneeded(rows, needed []store.Key) []store.Key {
	isNeeded := map[store.Key]bool{}
	for _, row := range needed {
		isNeeded[row] = true
	}
	return slices.DeleteFunc(rows, func(row store.Key) bool { return isNeeded[row] })
}

// NoteFiles records that a thread, which is at that place, is about to hold the files
// with these IDs on the platform.
func (s *Store) NoteFiles(ctx context.Context, at Address, place adapters.Place, files []string) error {
	var rows []store.Key
	for _, file := range files {
		if file != "" {
			rows = append(rows, fileRow(at, file))
		}
	}
	return s.noteRows(ctx, rows, place)
}

// NoteQuote records that a thread is about to hold a copy of a message from outside it.
func (s *Store) NoteQuote(ctx context.Context, at Address, message string) error {
	return s.noteRows(ctx, []store.Key{quoteRow(at, message)}, adapters.Place{})
}

func (s *Store) noteRows(ctx context.Context, rows []store.Key, place adapters.Place) error {
	if len(rows) == 0 {
		return nil
	}
	value, err := json.Marshal(indexRow{Place: place, Noted: time.Now().UTC()})
	if err != nil {
		return err
	}
	return s.writeRows(ctx, rows, value)
}

// writeRows sets rows, or removes them if value is nil.
func (s *Store) writeRows(ctx context.Context, rows []store.Key, value json.RawMessage) error {
	tables := map[string][]store.Change{}
	seen := map[store.Key]bool{}
	for _, row := range rows {
		if !seen[row] {
			seen[row] = true
			tables[row.Table] = append(tables[row.Table], store.Change{Name: row.Name, Version: store.AnyVersion, Value: value})
		}
	}
	for table, changes := range tables {
		for batch := range slices.Chunk(changes, rowsPerWrite) {
			if err := s.records.Write(ctx, table, batch...); err != nil {
				return fmt.Errorf("write %s: %w", table, err)
			}
		}
	}
	return nil
}

// ThreadsQuoting returns the platform's IDs of the threads that hold a copy of a message.
func (s *Store) ThreadsQuoting(ctx context.Context, message string) ([]string, error) {
	var threads []string
	for record, err := range store.ScanAll(ctx, s.records, quotesTable, message+" ") {
		if err != nil {
			return nil, err
		}
		threads = append(threads, strings.TrimPrefix(record.Name, message+" "))
	}
	return threads, nil
}

// TakeFileUses calls visit with each place that holds a deleted file, and then removes
// its row. The file's key is its locate.MessageID in a place with no channel.
func (s *Store) TakeFileUses(ctx context.Context, fileKey string, visit func(adapters.Place) error) error {
	return store.RemoveStale(ctx, s.records, fileUsesTable, fileKey+" ", func(record store.Record) (bool, error) {
		var row indexRow
		if err := json.Unmarshal(record.Value, &row); err != nil {
			return false, fmt.Errorf("decode a file's thread: %w", err)
		}
		return true, visit(row.Place)
	})
}

// EachRenamed calls visit with each renamed session that came from a channel or a
// workspace, given by its key. It removes the rows of those that are gone.
func (s *Store) EachRenamed(ctx context.Context, within string, visit func(Listing) error) error {
	within = strings.TrimSuffix(within, ":")
	return store.RemoveStale(ctx, s.records, renamesTable, within, func(record store.Record) (bool, error) {
		origin, id, _ := strings.Cut(record.Name, " ")
		if !strings.HasPrefix(origin+":", within+":") {
			return false, nil
		}
		listing, err := s.Look(ctx, id)
		if err != nil || listing.Unreadable != nil {
			return false, cmp.Or(err, listing.Unreadable)
		}
		if listing.Head.Origin != origin {
			return true, nil
		}
		return false, visit(listing)
	})
}
