package heard

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/store"
)

// Table has a record for each log. Backups leave it out: a restored log would lack what
// was said since, and bring back what was deleted.
const Table = store.TransientPrefix + "heard"

// Lifetime is how long a message waits for a turn.
const Lifetime = 7 * 24 * time.Hour

// Store keeps the logs. It is safe for concurrent use.
type Store struct{ Records store.Records }

// Name names a thread's log. Each installation has its own, since one bot's own message
// is a stranger's to the next.
func Name(conversation, installation string) string { return conversation + ":#" + installation }

// Get returns a zero log for a thread that has none.
func (s Store) Get(ctx context.Context, name string) (Log, error) {
	records, err := store.GetFresh(ctx, s.Records, Key(name))
	if err != nil {
		return Log{}, fmt.Errorf("read a kept thread: %w", err)
	}
	return decode(records[0]), nil
}

// Key names a log's record.
func Key(name string) store.Key { return store.Key{Table: Table, Name: name} }

// Open stores a thread's first log. From then on its events are kept.
func (s Store) Open(ctx context.Context, name string, log Log) error {
	log.Opened = time.Now().UTC()
	value, err := json.Marshal(log)
	if err == nil {
		err = s.Records.Write(ctx, Table, store.Change{Name: name, Version: store.AnyVersion, Value: value})
	}
	if err != nil {
		return fmt.Errorf("begin to keep a thread: %w", err)
	}
	return nil
}

// Update changes a log, and returns the result. For a thread that has none, it changes a
// zero log and stores nothing. change may run several times.
func (s Store) Update(ctx context.Context, name string, change func(*Log)) (log Log, err error) {
	err = store.Contend(ctx, func() error {
		var record store.Record
		log, record, err = s.read(ctx, name)
		if err != nil {
			return err
		}
		change(&log)
		value, err := json.Marshal(log)
		if err != nil || record.Version == 0 || bytes.Equal(value, record.Value) {
			return err
		}
		return s.Records.Write(ctx, Table, store.Change{Name: name, Version: record.Version, Value: value})
	})
	if err != nil {
		return log, fmt.Errorf("keep a thread: %w", err)
	}
	return log, nil
}

func (s Store) read(ctx context.Context, name string) (Log, store.Record, error) {
	records, err := s.Records.Get(ctx, Key(name))
	if err != nil {
		return Log{}, store.Record{}, fmt.Errorf("read a kept thread: %w", err)
	}
	return decode(records[0]), records[0], nil
}

// decode takes a damaged log for none, so that the platform is read in its place.
func decode(record store.Record) (log Log) {
	if json.Unmarshal(record.Value, &log) != nil {
		return Log{}
	}
	return log
}

// Remove removes the log of a thread, or those of a channel's threads, given its key.
func (s Store) Remove(ctx context.Context, within string) error {
	for record, err := range store.ScanAll(ctx, s.Records, Table, within+":") {
		if err != nil {
			return err
		}
		// An event may have changed the log since the scan, and it must go all the same.
		if err := s.Records.Write(ctx, Table, store.Change{Name: record.Name, Version: store.AnyVersion}); err != nil {
			return fmt.Errorf("remove a kept thread: %w", err)
		}
	}
	return nil
}

// Expire removes each log that has a message from before a time, or has not been read since.
func (s Store) Expire(ctx context.Context, cutoff time.Time) error {
	return store.RemoveStale(ctx, s.Records, Table, "", func(record store.Record) (bool, error) {
		log := decode(record)
		isOld := func(m Message) bool { return m.State == Waiting && m.Stored.Before(cutoff) }
		return cmp.Or(log.Read, log.Opened).Before(cutoff) || slices.ContainsFunc(log.Messages, isOld), nil
	})
}

// ForgetPerson removes what someone said up to a time, on a platform or in one of its workspaces.
func (s Store) ForgetPerson(ctx context.Context, scope, person string, until time.Time) error {
	isTheirs := func(m Message) bool { return m.Author.ID == person && !m.Sent.After(until) }
	return s.changeEach(ctx, scope+":", isTheirs, func(m *Message) { m.strip(Forgotten) })
}

// RemoveFile takes a deleted file out of the logs whose names have a prefix.
func (s Store) RemoveFile(ctx context.Context, prefix, id string) error {
	isIt := func(file adapters.File) bool { return file.ID == id }
	hasIt := func(m Message) bool { return slices.ContainsFunc(m.Files, isIt) }
	return s.changeEach(ctx, prefix, hasIt, func(m *Message) { m.Files = slices.DeleteFunc(m.Files, isIt) })
}

func (s Store) changeEach(ctx context.Context, prefix string, picks func(Message) bool, change func(*Message)) error {
	for record, err := range store.ScanAll(ctx, s.Records, Table, prefix) {
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(decode(record).Messages, picks) {
			continue
		}
		_, err = s.Update(ctx, record.Name, func(log *Log) {
			for i := range log.Messages {
				if picks(log.Messages[i]) {
					change(&log.Messages[i])
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
