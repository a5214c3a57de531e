package schedule

import (
	"context"
	"fmt"
	"time"

	"github.com/parley/parley/internal/library"
)

// This file has what the workers ask and record about a run. Each record can be repeated.

// Ticket is how an entry of the queue names its run.
type Ticket struct {
	// Schedule is the schedule's Name.
	Schedule string `json:"schedule"`
	Run      Run    `json:"run"`
	// Rewinds is the schedule's when the run was queued. A later rewind withdraws the run.
	Rewinds int `json:"rewinds,omitempty"`
	// Restored is set if the run was due before a backup was restored, and so may have happened.
	Restored bool `json:"restored,omitempty"`
}

// IsLate reports whether it is too late to start the run.
func (r Run) IsLate(now time.Time) bool { return now.Sub(r.At) > MakeUpWindow }

// IsSettled reports whether a run has been started or skipped, or fell in a pause.
func (s Schedule) IsSettled(run Run) bool { return !run.At.After(s.Settled) }

// IsOvertaken reports whether a later run is due too. That one is made, and reports this as skipped.
func (s Schedule) IsOvertaken(run Run, now time.Time) bool { return s.After(run.At).isDue(now) }

// IsPausedBy reports whether this very run has paused the schedule.
func (s Schedule) IsPausedBy(run Run) bool { return s.Paused != nil && s.Paused.Run.Key == run.Key }

// settle never turns Settled back. Only rewind does.
func (s *Schedule) settle(until time.Time) {
	if until.After(s.Settled) {
		s.Settled = until.UTC()
	}
}

func (s *Schedule) pause(run Run, reason string) {
	s.Paused = &Pause{Reason: reason, Run: run}
	s.Next = Run{}
}

// TakeOver gives a schedule's later runs to a bot, so that they do not wait for one that is gone.
func (b Book) TakeOver(ctx context.Context, t Ticket, bot string) error {
	_, err := b.update(ctx, t.Schedule, func(s *Schedule) error {
		s.Bot = bot
		return nil
	})
	return err
}

// Started records that a run's question is queued.
func (b Book) Started(ctx context.Context, t Ticket) error {
	_, err := b.update(ctx, t.Schedule, func(s *Schedule) error {
		if s.IsSettled(t.Run) {
			return errUnchanged
		}
		s.Skipped += s.MissedBefore(t.Run)
		s.settle(t.Run.At)
		return nil
	})
	return err
}

// Skip records that a run, and those missed before it, are reported as skipped. A schedule
// with no later run is removed.
func (b Book) Skip(ctx context.Context, t Ticket) error {
	_, err := b.update(ctx, t.Schedule, func(s *Schedule) error {
		switch {
		case s.IsSettled(t.Run):
			return errUnchanged
		case s.After(t.Run.At).IsZero():
			return errRemove
		}
		s.Skipped += s.MissedBefore(t.Run) + 1
		s.settle(t.Run.At)
		return nil
	})
	return err
}

// Pause stops a schedule for a reason that a run has found. It returns nil for one that is gone.
func (b Book) Pause(ctx context.Context, t Ticket, reason string) (*Schedule, error) {
	return b.updateAndAuditPause(ctx, t, func(s *Schedule) error {
		if s.Paused != nil || s.IsSettled(t.Run) {
			return errUnchanged
		}
		s.pause(t.Run, reason)
		return nil
	})
}

// Result is what a run's end says about the schedule's health.
type Result int

// The results.
const (
	// Unclear is for an end that the schedule is not to blame for, such as the platform's outage.
	Unclear Result = iota
	Succeeded
	Failed
)

// Ended records how a run ended, and pauses a schedule that keeps failing. One with no later
// run is removed. It returns nil for a schedule that is gone.
func (b Book) Ended(ctx context.Context, t Ticket, outcome string, result Result) (*Schedule, error) {
	return b.updateAndAuditPause(ctx, t, func(s *Schedule) error {
		switch {
		case s.After(t.Run.At).IsZero():
			return errRemove
		case !t.Run.At.After(s.Last.At):
			return errUnchanged
		case result == Succeeded:
			s.Failures = 0
		case result == Failed:
			s.Failures++
		}
		s.Last = t.Run
		s.Outcome = outcome
		if s.Failures >= MaxFailures && s.Paused == nil {
			s.pause(t.Run, fmt.Sprintf("Its last %d runs failed (%s).", MaxFailures, outcome))
		}
		return nil
	})
}

func (b Book) updateAndAuditPause(ctx context.Context, t Ticket, change func(*Schedule) error) (*Schedule, error) {
	s, err := b.update(ctx, t.Schedule, change)
	if err != nil || s == nil || !s.IsPausedBy(t.Run) {
		return s, err
	}
	return s, b.audit(ctx, library.OperatorVia("Parley"), "pause schedule", *s, t.Run.At)
}
