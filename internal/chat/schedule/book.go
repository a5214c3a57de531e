package schedule

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
)

// Table has five kinds of record, so that one write keeps them in step:
//
//	item/HOME/CHANNEL/ID          a Schedule
//	due/PLATFORM:WORKSPACE/TIME … the name of a schedule, sorted by its next run
//	reached/…                     the same, sorted by the latest time that it takes to be past
//	id/ID                         the name of a schedule
//	count/HOME                    how many schedules a workspace has
const Table = "schedules"

const itemPrefix, duePrefix, reachedPrefix, idPrefix, countPrefix = "item/", "due/", "reached/", "id/", "count/"

// Book is the schedules of every team. It is a small value, and safe for concurrent use.
type Book struct {
	Records store.Records
	Library *library.Library
	Teams   locate.Teams
	// MinGap, if set, takes the place of the constant. The fault suite needs runs closer together.
	MinGap time.Duration
}

// Name is where the schedule is stored.
func (s Schedule) Name() string { return s.channelPrefix() + s.ID }

func (s Schedule) channelPrefix() string { return itemPrefix + s.Home + "/" + s.Channel() + "/" }

// dueName is empty for a schedule with no next run.
func (s Schedule) dueName() string {
	if s.Next.IsZero() {
		return ""
	}
	return dueAt(s.Platform, s.BotWorkspace, s.Next.At) + " " + s.Name()
}

// indexNames are the schedule's records in the two sorted indexes. A nil schedule has none.
func indexNames(s *Schedule) []string {
	if s == nil {
		return nil
	}
	return slices.DeleteFunc([]string{s.dueName(), s.reachedName()}, func(name string) bool { return name == "" })
}

func dueOf(platform, workspace string) string { return duePrefix + platform + ":" + workspace + "/" }

func dueAt(platform, workspace string, at time.Time) string {
	return dueOf(platform, workspace) + at.UTC().Format(time.RFC3339)
}

// Team is the team that a schedule belongs to under today's settings.
func (b Book) Team(s Schedule) string {
	platform, workspace, _ := strings.Cut(s.Home, ":")
	return b.Teams.Of(platform, workspace)
}

// Now is the store's time, on which all instances agree.
func (b Book) Now(ctx context.Context) (time.Time, error) {
	if clock, ok := b.Records.(store.Clock); ok {
		return clock.Now(ctx)
	}
	return time.Now(), nil
}

// Get returns the schedule of that Name, or nil. It checks no right.
func (b Book) Get(ctx context.Context, name string) (*Schedule, error) {
	s, _, err := store.Get[*Schedule](ctx, b.Records, Table, name)
	return s, err
}

// all yields the schedules whose names have a prefix. An error is the last that it yields.
func (b Book) all(ctx context.Context, prefix string) iter.Seq2[Schedule, error] {
	return func(yield func(Schedule, error) bool) {
		for record, err := range store.ScanAll(ctx, b.Records, Table, prefix) {
			var s Schedule
			if err == nil {
				s, err = store.Decode[Schedule](record)
			}
			if !yield(s, err) || err != nil {
				return
			}
		}
	}
}

// These are for update's change to return.
var (
	errUnchanged = errors.New("leave the schedule as it is")
	errRemove    = errors.New("remove the schedule")
)

// update changes a schedule, and returns it as it is then stored. It does nothing, and returns
// nil, if there is none. change may be called more than once.
func (b Book) update(ctx context.Context, name string, change func(*Schedule) error) (s *Schedule, err error) {
	err = store.Contend(ctx, func() (err error) {
		var version int64
		if s, version, err = store.Get[*Schedule](ctx, b.Records, Table, name); err != nil || s == nil {
			return err
		}
		before := *s
		switch err := change(s); {
		case errors.Is(err, errUnchanged):
			return nil
		case errors.Is(err, errRemove):
			s = nil
		case err != nil:
			return err
		}
		return b.write(ctx, &before, s, version)
	})
	return s, err
}

// write stores a schedule with its ID, its places in the indexes and the count. before is nil for a new
// one, and after for one that is removed.
func (b Book) write(ctx context.Context, before, after *Schedule, version int64) error {
	var changes []store.Change
	indexed := indexNames(after)
	for _, name := range indexNames(before) {
		if !slices.Contains(indexed, name) {
			changes = append(changes, store.Change{Name: name, Version: store.AnyVersion})
		}
	}
	if after == nil {
		count, err := b.recount(ctx, before.Home, -1)
		if err != nil {
			return err
		}
		changes = append(changes, count, store.Change{Name: idPrefix + before.ID, Version: store.AnyVersion})
		return b.Records.Write(ctx, Table, append(changes, store.Change{Name: before.Name(), Version: version})...)
	}
	value, err := json.Marshal(after)
	if err != nil {
		return fmt.Errorf("encode a schedule: %w", err)
	}
	changes = append(changes, store.Change{Name: after.Name(), Version: version, Value: value})
	for _, name := range indexed {
		changes = append(changes, store.Change{Name: name, Version: store.AnyVersion, Value: quoted(after.Name())})
	}
	if before == nil {
		// The count is read first. Its version then shows any schedule that checkChannelRoom missed.
		count, err := b.recount(ctx, after.Home, 1)
		if err == nil {
			err = b.checkChannelRoom(ctx, *after)
		}
		if err != nil {
			return err
		}
		changes = append(changes, count, store.Change{Name: idPrefix + after.ID, Value: quoted(after.Name())})
	}
	return b.Records.Write(ctx, Table, changes...)
}

func quoted(name string) json.RawMessage {
	value, _ := json.Marshal(name) // a string always encodes
	return value
}
