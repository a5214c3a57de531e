package worker

import (
	"context"
	"time"

	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/platform/pause"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/outcome"
)

// This file has the job that starts a schedule's run. Each of its steps can be repeated.

// startRun posts a due run's heading and queues that as the author's question, unless the run
// is no longer wanted, is too late, or may not be made.
func (j *job) startRun(ctx context.Context) (ending, error) {
	how, err := j.tryRun(ctx)
	if err != nil {
		return ending{}, err
	}
	if how != outcome.RunStarted {
		j.releaseRun(ctx)
	}
	return j.end(how), nil
}

func (j *job) tryRun(ctx context.Context) (how string, err error) {
	book, run := j.worker.Runs.Book, j.anchor.Run.Run
	s, err := book.Get(ctx, j.anchor.Run.Schedule)
	switch {
	case err != nil:
		return "", err
	case s != nil && s.IsPausedBy(run):
		return outcome.NotAllowed, j.tellOfPause(ctx, *s)
	case s == nil || s.Paused != nil || s.IsSettled(run) || s.Rewinds != j.anchor.Run.Rewinds:
		return outcome.Withdrawn, nil
	}
	// A run comes to another bot only when it is overdue, and by then it may have been overtaken.
	if bot := j.worker.Queue.Installation().ID; bot != s.Bot {
		if err := book.TakeOver(ctx, j.anchor.Run.Ticket, bot); err != nil {
			return "", err
		}
	}
	now, err := book.Now(ctx)
	if err != nil {
		return "", err
	}
	if run.IsFarAhead(now) { // the rewind queues it anew, at its right time
		_, err := j.worker.rewindSchedules(ctx)
		return outcome.Withdrawn, err
	}
	if isResumed := j.begun || j.anchor.Restored; isResumed || s.MayHaveRun(run) {
		heading, err := j.findHeading(ctx)
		if heading.ID != "" && !isResumed {
			return outcome.Withdrawn, book.Found(ctx, j.anchor.Run.Ticket)
		}
		if heading.ID != "" {
			return outcome.RunStarted, j.askRun(ctx, *s, heading.ID, now)
		}
		if err != nil && !run.IsLate(now) {
			return "", err
		}
	}
	switch {
	case s.IsOvertaken(run, now):
		return outcome.RunSkipped, nil
	case run.IsLate(now):
		if err := j.tellAuthor(ctx, *s, "skipped", j.skippedNotice(*s)); err != nil {
			return "", err
		}
		return outcome.RunSkipped, book.Skip(ctx, j.anchor.Run.Ticket)
	}
	err = j.worker.checkAuthor(ctx, j.at, j.anchor.Message.Author.ID)
	if err == nil {
		err = j.postHeading(ctx, *s)
	}
	if refused, ok := refusal.From(err); ok {
		return outcome.NotAllowed, j.pauseSchedule(ctx, refused.Message)
	}
	if err != nil {
		return "", err
	}
	return outcome.RunStarted, j.askRun(ctx, *s, j.reply.MessageIDs()[0], now)
}

func postponedBy(err error) error { return &reply.PostponedError{Cause: err, Wait: pause.AskedBy(err)} }

// postHeading returns a refusal if the platform will never take the post.
func (j *job) postHeading(ctx context.Context, s schedule.Schedule) error {
	// From this checkpoint on, a successor looks for the post.
	if err := j.Save(ctx); err != nil {
		return err
	}
	err := j.reply.Deliver(ctx, j.headingOf(ctx, s))
	if reply.IsRefused(err) {
		return refusal.New(refusal.Forbidden, "I cannot post in its channel. %s", reply.Reason(err))
	}
	if err != nil {
		return err
	}
	return j.Save(ctx)
}

// askRun hands the run over to the job of its question.
func (j *job) askRun(ctx context.Context, s schedule.Schedule, headingID string, now time.Time) error {
	w := j.worker
	run := entry.Run{Ticket: j.anchor.Run.Ticket, Heading: j.headingOf(ctx, s), Zone: s.Rule.Zone}
	run.Restored = j.anchor.Restored
	started := j.anchor
	started.Message.Author = j.worker.authorOf(ctx, s)
	if err := w.Runs.Ask(ctx, started, headingID, run, s.Text, now); err != nil {
		return err
	}
	w.Consents.Wake()
	return w.Runs.Book.Started(ctx, run.Ticket)
}

func (j *job) pauseSchedule(ctx context.Context, reason string) error {
	s, err := j.worker.Runs.Book.Pause(ctx, j.anchor.Run.Ticket, reason)
	if err != nil || s == nil || !s.IsPausedBy(j.anchor.Run.Run) {
		return err
	}
	return j.tellOfPause(ctx, *s)
}

// releaseRun only logs a failure, since a run's place frees itself in the end.
func (j *job) releaseRun(ctx context.Context) {
	if err := j.worker.Runs.Release(ctx, j.anchor.Run.Ticket); err != nil {
		j.log.Warn("could not free a scheduled run's place", "error", err)
	}
}
