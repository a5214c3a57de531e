package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parley/parley/internal/store"
)

// This file brings schedules back from a future that a wrong clock has taken them to.

const (
	// MaxStepBack is how far the clock can go back and leave the schedules to wait for it.
	MaxStepBack = 6 * time.Hour
	// rewindMargin keeps a run that falls between the clock's correction and the next Rewind.
	rewindMargin = 2 * time.Minute
	rewindPage   = 200
)

// IsFarAhead reports whether a queued run was due only by a clock that has since gone far back.
func (r Run) IsFarAhead(now time.Time) bool { return r.At.Sub(now) > MaxStepBack }

// reached is the latest time that the schedule takes to be past.
func (s Schedule) reached() time.Time {
	return slices.MaxFunc([]time.Time{s.Settled, s.Advanced, s.Last.At}, time.Time.Compare)
}

// reachedName is empty once the last run has started, so that no clock repeats a one-off schedule.
func (s Schedule) reachedName() string {
	if !s.Rule.Repeats() && s.After(s.Settled).IsZero() {
		return ""
	}
	return reachedAt(s.Platform, s.BotWorkspace, s.reached()) + " " + s.Name()
}

func reachedOf(platform, workspace string) string {
	return reachedPrefix + platform + ":" + workspace + "/"
}

func reachedAt(platform, workspace string, at time.Time) string {
	return reachedOf(platform, workspace) + at.UTC().Format(time.RFC3339)
}

// Rewind makes the schedules that are over MaxStepBack ahead of the clock go on from now, and
// counts them. It reads no others.
func (x Index) Rewind(ctx context.Context, now time.Time) (count int, failures error) {
	limit := now.Add(MaxStepBack)
	ahead := store.Paged(rewindPage, func(_ int, last store.Record) ([]store.Record, error) {
		after := max(last.Name, reachedAt(x.Platform, x.Workspace, limit))
		return x.Book.Records.Scan(ctx, Table, store.Span{Prefix: reachedOf(x.Platform, x.Workspace), After: after, Limit: rewindPage})
	})
	for record, err := range ahead {
		if err != nil {
			return count, errors.Join(err, failures)
		}
		_, name, _ := strings.Cut(record.Name, " ")
		var rewound bool
		_, err := x.Book.update(ctx, name, func(s *Schedule) error {
			rewound = s.reached().After(limit) && s.reachedName() != ""
			if !rewound { // another instance was quicker
				return errUnchanged
			}
			s.rewind(now.Add(-rewindMargin).UTC())
			return nil
		})
		if err != nil { // it must not hold up the schedules behind it
			failures = fmt.Errorf("schedule %s: %w", name, err)
		} else if rewound {
			count++
		}
	}
	return count, failures
}

func (s *Schedule) rewind(to time.Time) {
	s.Rewinds++
	if s.reached().After(s.RewoundFrom) {
		s.RewoundFrom = s.reached()
	}
	s.Advanced = time.Time{}
	if s.Settled.After(to) {
		s.Settled = to
	}
	if s.Last.At.After(to) {
		s.Last = Run{}
		s.Outcome = ""
	}
	if s.Paused == nil {
		s.Next = s.After(s.Settled)
	}
}

// QueueName is the schedule's name in the queue. Each rewind changes it, since the queue remembers
// the runs of the wrong clock, and holds those that wait until that clock's time.
func (s Schedule) QueueName() string {
	if s.Rewinds == 0 {
		return s.ID
	}
	return s.ID + "." + strconv.Itoa(s.Rewinds)
}

// MayHaveRun reports whether a run's time has come before. The clock that was wrong may be the
// present one, so only the platform can tell whether the run was made at its right time.
func (s Schedule) MayHaveRun(run Run) bool { return !run.At.After(s.RewoundFrom) }

// Found records that a run was made before the schedule was rewound. A schedule with no later
// run is removed.
func (b Book) Found(ctx context.Context, t Ticket) error {
	_, err := b.update(ctx, t.Schedule, func(s *Schedule) error {
		if s.After(t.Run.At).IsZero() {
			return errRemove
		}
		s.settle(t.Run.At)
		return nil
	})
	return err
}
