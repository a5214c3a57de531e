package schedule

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/parley/parley/internal/store"
)

const restoreTable, restoreName = store.TransientPrefix + Table, "restored"

// restoreMargin allows for a lost store whose clock was ahead of this one's.
const restoreMargin = time.Minute

// lastRestore is the time up to which runs may have happened without this store's knowledge.
func (b Book) lastRestore(ctx context.Context) (time.Time, error) {
	until, _, err := store.Get[time.Time](ctx, b.Records, restoreTable, restoreName)
	return until, err
}

// AfterRestore must follow the restore of Table. It notes that the runs up to now may have
// happened. It also makes the indexes and the counts anew, since a backup reads the table in
// pages while runs go on.
func AfterRestore(ctx context.Context, records store.Records) error {
	b := Book{Records: records}
	now, err := b.Now(ctx)
	if err != nil {
		return err
	}
	until, err := json.Marshal(now.Add(restoreMargin))
	if err != nil {
		return err
	}
	if err := records.Write(ctx, restoreTable, store.Change{Name: restoreName, Version: store.AnyVersion, Value: until}); err != nil {
		return err
	}
	derived := map[string]json.RawMessage{}
	counts := map[string]int{}
	for s, err := range b.all(ctx, itemPrefix) {
		if err != nil {
			return err
		}
		// A run that was queued as the backup was made may be in no part of it.
		if next := s.After(s.Settled); s.Paused == nil && next.Key != s.Next.Key {
			s.Next = next
			s.Advanced = time.Time{}
			if err := b.write(ctx, &s, &s, store.AnyVersion); err != nil {
				return err
			}
		}
		derived[idPrefix+s.ID] = quoted(s.Name())
		counts[s.Home]++
		derived[countPrefix+s.Home] = []byte(strconv.Itoa(counts[s.Home]))
		for _, name := range indexNames(&s) {
			derived[name] = quoted(s.Name())
		}
	}
	return b.replaceDerived(ctx, derived)
}

// replaceDerived makes the indexes and the counts what is wanted. It writes only what differs.
func (b Book) replaceDerived(ctx context.Context, wanted map[string]json.RawMessage) error {
	for record, err := range store.ScanAll(ctx, b.Records, Table, "") {
		if err != nil {
			return err
		}
		value, isWanted := wanted[record.Name]
		switch {
		case strings.HasPrefix(record.Name, itemPrefix), !isWanted && string(record.Value) == "0":
		case string(value) == string(record.Value):
			delete(wanted, record.Name)
		case !isWanted:
			wanted[record.Name] = nil
		}
	}
	for name, value := range wanted {
		if err := b.Records.Write(ctx, Table, store.Change{Name: name, Version: store.AnyVersion, Value: value}); err != nil {
			return err
		}
	}
	return nil
}
