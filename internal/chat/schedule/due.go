package schedule

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/parley/parley/internal/store"
)

// Index finds the due runs of one bot's workspace, or of its platform if it has no workspace.
type Index struct {
	Book                Book
	Platform, Workspace string
}

// Earliest returns the time of the next run, or zero. It reads one record, however many wait.
func (x Index) Earliest(ctx context.Context) (time.Time, error) {
	prefix := dueOf(x.Platform, x.Workspace)
	first, err := x.Book.Records.Scan(ctx, Table, store.Span{Prefix: prefix, Limit: 1})
	if err != nil || len(first) == 0 {
		return time.Time{}, err
	}
	at, _, _ := strings.Cut(strings.TrimPrefix(first[0].Name, prefix), " ")
	return time.Parse(time.RFC3339, at)
}

// ErrNoRoom is how the function given to Offer declines a run for now.
var ErrNoRoom = errors.New("there is no room for another run")

// Offer passes the latest due run of each schedule to enqueue, the longest due first, and then
// moves that schedule on. A crash between the two, or a second instance, offers a run again, so
// enqueue must take each only once. Offer stops at enqueue's first error.
func (x Index) Offer(ctx context.Context, now time.Time, enqueue func(Schedule, Ticket) error) error {
	restored, err := x.Book.lastRestore(ctx)
	if err != nil {
		return err
	}
	var unreadable error
	end := dueAt(x.Platform, x.Workspace, now.Add(time.Second))
	for record, err := range store.ScanAll(ctx, x.Book.Records, Table, dueOf(x.Platform, x.Workspace)) {
		if err != nil || record.Name > end {
			return errors.Join(err, unreadable)
		}
		_, name, _ := strings.Cut(record.Name, " ")
		found, err := x.Book.Records.Get(ctx, store.Key{Table: Table, Name: name})
		if err != nil {
			return err
		}
		s, err := store.Decode[Schedule](found[0])
		if err != nil { // it must not hold up the schedules behind it
			unreadable = fmt.Errorf("schedule %s: %w", name, err)
			continue
		}
		if !s.Next.isDue(now) { // another instance was quicker, or it has been removed
			continue
		}
		run := s.latestDue(now)
		if err := enqueue(s, Ticket{Schedule: name, Run: run, Rewinds: s.Rewinds, Restored: !run.At.After(restored)}); err != nil {
			return err
		}
		if err := x.Book.advance(ctx, name, run, now); err != nil {
			return err
		}
	}
	return unreadable
}

func (b Book) advance(ctx context.Context, name string, queued Run, now time.Time) error {
	_, err := b.update(ctx, name, func(s *Schedule) error {
		if !s.Next.isDue(queued.At) {
			return errUnchanged
		}
		s.Next = s.After(queued.At)
		s.Advanced = now.UTC()
		return nil
	})
	return err
}
