package worker

import (
	"cmp"
	"context"

	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/outcome"
)

// runCommand runs a "!" command, or shows the refusal that intake queued. A command comes through
// the queue so that it outlasts a crash, and keeps its order among the questions around it.
func (j *job) runCommand(ctx context.Context) (ending, error) {
	if j.attemptsPastCap() > 0 {
		return j.giveUp(ctx)
	}
	if j.isTooOld() {
		if answered, err := j.answeredSinceBackup(ctx); err != nil || answered {
			return j.end(outcome.Command), err
		}
		return j.storeAndShow(ctx, command.Result{Text: noticeTooOld}, outcome.GaveUp)
	}
	message := j.anchor.Message
	if j.anchor.Kind == entry.KindRefusal {
		if _, _, err := j.worker.Gate.Admit(ctx, j.at, message.Author.ID); err != nil {
			return ending{}, err
		}
		return j.storeAndShow(ctx, command.Result{Text: j.anchor.Refusal}, outcome.Refused)
	}
	request := command.Request{At: j.at, Caller: message.Author, Line: j.anchor.Command, Prefix: "!", Sent: message.Sent, Files: message.Files}
	request.Message = locate.MessageID(j.at.Platform, message.Place, message.ID)
	if j.anchor.Asks { // the job is in the thread of its answer, and the command applies where it was typed
		request.At = j.worker.Queue.Rules.Locate(j.at.Platform, message.Place, message.InPlace)
	}
	result, err := j.worker.Gate.RunCommand(ctx, &request, j.held)
	if err != nil {
		return ending{}, err
	}
	if err := j.worker.Consents.WithdrawAfter(ctx, request, result); err != nil {
		return ending{}, err
	}
	if result.Checks != nil {
		if result.Text, err = j.queueChecks(ctx, *result.Checks, result.Text); err != nil {
			return ending{}, err
		}
	}
	if result.Document != nil {
		result.Text = cmp.Or(j.reply.HandOut(ctx, *result.Document), result.Text)
	}
	if ctx.Err() != nil {
		return ending{}, context.Cause(ctx) // the result may say only that it was cut short
	}
	return j.storeAndShow(ctx, result, outcome.Command)
}

// notify posts a notice. Nobody waits for it, so a late one is still posted, with no apology in its place.
func (j *job) notify(ctx context.Context) (ending, error) {
	return j.storeAndShow(ctx, command.Result{Announcement: j.anchor.Notice}, outcome.Notified)
}

// storeAndShow stores a result before it is shown, so that a successor only shows it.
func (j *job) storeAndShow(ctx context.Context, result command.Result, how string) (ending, error) {
	if j.progress.Result == nil {
		j.reply.NoFinalTextWasStored()
	}
	j.progress.Result = &result
	j.progress.Outcome = how
	j.reply.Posted.InPlace = result.Question == nil && !j.reply.IsBegun()
	if err := j.Save(ctx); err != nil {
		return ending{}, err
	}
	return j.showResult(ctx)
}

// showResult shows the stored result, or answers the question in it.
func (j *job) showResult(ctx context.Context) (ending, error) {
	result := j.progress.Result
	if result.Question != nil {
		return j.runTurn(ctx)
	}
	if j.reply.Posted.InPlace || !j.reply.IsBegun() {
		j.reply.Place = j.anchor.Message.Place // no thread is opened for this
	}
	if result.Secret != "" {
		return j.endAfterDelivery(ctx, j.reply.Whisper(ctx, result.Secret), j.progress.Outcome)
	}
	if result.Confidential {
		return j.endAfterDelivery(ctx, j.reply.DeliverInConfidence(ctx, result.Text), j.progress.Outcome)
	}
	if result.Announcement != "" || j.reply.IsBegun() { // what an earlier attempt left must be replaced
		return j.endAfterDelivery(ctx, j.reply.Deliver(ctx, cmp.Or(result.Announcement, result.Text)), j.progress.Outcome)
	}
	return j.endAfterDelivery(ctx, j.reply.DeliverPrivately(ctx, result.Text), j.progress.Outcome)
}
