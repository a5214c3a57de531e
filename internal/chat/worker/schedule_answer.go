package worker

import (
	"context"
	"errors"

	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/session/outcome"
)

// This file has what differs in the turn of a scheduled run.

const noticeRunCancelled = "This run was not made: its schedule was removed or paused, or it waited too long."

var errRunCancelled = errors.New("the scheduled run is no longer wanted")

// Where a run's answer goes, as stored in a checkpoint.
const (
	inHeading = "heading"
	inThread  = "thread"
)

func (j *job) isStartingRun() bool  { return j.anchor.Kind == entry.KindRun }
func (j *job) isAnsweringRun() bool { return j.anchor.Run != nil && !j.isStartingRun() }

// checkRunWanted lets a turn that has begun to call tools go on, whatever became of its schedule.
func (j *job) checkRunWanted(ctx context.Context) error {
	if !j.isAnsweringRun() || j.progress.Recorded {
		return nil
	}
	book := j.worker.Runs.Book
	s, err := book.Get(ctx, j.anchor.Run.Schedule)
	if err != nil {
		return err
	}
	now, err := book.Now(ctx)
	// The margin is for a run that was started at the last moment.
	if err == nil && (s == nil || s.Paused != nil || j.anchor.Run.Run.IsLate(now.Add(-searchMargin))) {
		return errRunCancelled
	}
	return err
}

func (j *job) cancelRun(ctx context.Context) (ending, error) {
	if j.begun { // an earlier attempt may have left a record of calls that only read
		if _, err := j.withdrawer().endTurn(ctx, j.at.Address, j.reply.Turn, noticeRunCancelled); err != nil {
			return ending{}, err
		}
	}
	shown, err := j.showInHeading(ctx, noticeRunCancelled)
	if err == nil && !shown {
		err = j.reply.Deliver(ctx, noticeRunCancelled)
	}
	return j.endAfterDelivery(ctx, err, outcome.Withdrawn)
}

// deliverAnswer shows a turn's text: in its heading if it is a scheduled run's and can go there.
func (j *job) deliverAnswer(ctx context.Context, answer string, takesVotes bool) error {
	if j.isAnsweringRun() {
		if shown, err := j.showInHeading(ctx, answer); shown || err != nil {
			return err
		}
	}
	return j.reply.DeliverAnswer(ctx, answer, takesVotes)
}

// showInHeading stores its choice before it shows anything, so that no successor shows the
// answer in the other place too.
func (j *job) showInHeading(ctx context.Context, answer string) (shown bool, err error) {
	whole := j.anchor.Run.Heading + "\n\n" + answer
	if j.progress.RunShown == "" {
		var fits bool
		if j.reply.Posted.FromBackup { // the thread is searched for the reply anyway
			fits, err = j.headingHasAnswer(ctx)
		} else if !j.reply.IsBegun() {
			fits, err = j.reply.ReserveRewrite(ctx, whole)
		}
		if err == nil {
			err = j.noteRunShown(ctx, fits)
		}
	}
	if err != nil || j.progress.RunShown == inThread {
		return false, err
	}
	if shown, err = j.reply.RewriteQuestion(ctx, whole); shown || err != nil {
		return shown, err
	}
	return false, j.noteRunShown(ctx, false)
}

func (j *job) noteRunShown(ctx context.Context, isInHeading bool) error {
	j.progress.RunShown = inThread
	if isInHeading {
		j.progress.RunShown = inHeading
	}
	return j.Save(ctx)
}

// endRun records with the schedule how its run ended, and tells the author if that paused it.
func (j *job) endRun(ctx context.Context, how string) error {
	s, err := j.worker.Runs.Book.Ended(ctx, j.anchor.Run.Ticket, how, j.resultOfRun(ctx, how))
	if err != nil {
		return err
	}
	j.releaseRun(ctx)
	if s == nil || !s.IsPausedBy(j.anchor.Run.Run) {
		return nil
	}
	return j.tellOfPause(ctx, *s)
}

// resultOfRun blames the schedule for nothing that a passing error of the platform can cause.
// A lasting one is found when the next run starts.
func (j *job) resultOfRun(ctx context.Context, how string) schedule.Result {
	switch how {
	case outcome.Delivered, outcome.AskedApproval:
		return schedule.Succeeded
	case outcome.ModelError, outcome.OverBudget, outcome.GaveUp:
		return schedule.Failed
	case outcome.Refused:
		if j.canCheckAudience(ctx) {
			return schedule.Failed
		}
	}
	return schedule.Unclear
}

func (j *job) canCheckAudience(ctx context.Context) bool {
	view, err := j.worker.Engine.Read(ctx, j.at.Address)
	if err != nil {
		return false
	}
	author := j.anchor.Message.Author.ID
	setup, err := j.worker.Engine.Setup(ctx, &view, &engine.Request{At: j.at, Chat: engine.Chat{Asker: author, AskerIs: j.worker.Gate.Is(j.at, author)}})
	return err == nil && setup.Context.Unchecked == nil
}
