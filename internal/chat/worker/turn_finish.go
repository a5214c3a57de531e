package worker

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/forget"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/store"
)

// finishTurn delivers a stored turn, and records how that went.
func (j *job) finishTurn(ctx context.Context, turn session.Turn) (ending, error) {
	how, err := j.deliverTurn(ctx, turn)
	if err != nil {
		return ending{}, err
	}
	if how != outcome.Undeliverable { // such a turn is in no later prompt, so what it heard is heard again
		if err := j.dropAnsweredFromLog(ctx, turn); err != nil {
			return ending{}, err
		}
	}
	// ForgetLate's read shares the round trip of the write below. Both come after the delivery.
	ctx = store.WithReadAhead(ctx, forget.KeysToLook(j.at, turn.Given()))
	if len(turn.Output()) > 0 {
		// A failure is only logged, since the queue knows the messages for a while too.
		messages, file := j.replies()
		if err := j.worker.History.RecordReplies(ctx, j.at, j.written, turn.ID, j.anchor.ID, messages, file); err != nil {
			j.log.Warn("could not record a reply's messages", "ref", turn.ID, "error", err)
		}
	}
	// This comes after the delivery, so that the reply too counts as older than the removal.
	if err := j.worker.Engine.Manage.ForgetLate(ctx, j.at, turn); err != nil {
		return ending{}, err
	}
	if how == outcome.Delivered && j.reply.Posted.StoppedAfter > 0 {
		how = outcome.Stopped
		err = j.worker.Engine.MarkStopped(ctx, j.at.Address, turn.ID)
	}
	j.log.Debug("turn finished", "ref", turn.ID, "outcome", how)
	// Messages that came after a stored turn stay for the next one.
	return j.end(how, j.entriesIn(turn)...), err
}

func (j *job) deliverTurn(ctx context.Context, turn session.Turn) (how string, err error) {
	j.callsNotice = session.ActionsNotice(turn.Actions)
	if j.progress.Recorded && turn.Outcome == session.Removed { // its record went with its question
		j.callsNotice = noticeCallsUnknown
	}
	if turn.Outcome == session.Waiting {
		j.progress.Recorded = true
		if call, waits := turn.ConsentRequest(); waits {
			return j.askApproval(ctx, turn, call)
		}
		ended, err := j.abandon(ctx, noticeAnswerForgotten, outcome.Withdrawn)
		return ended.record.Outcome, err
	}
	if turn.Outcome == session.Undelivered {
		return outcome.Undeliverable, j.apologize(ctx, errors.New("an earlier attempt could not deliver it"))
	}
	j.reply.Covers = j.coveredBy(turn)
	err = j.deliverAnswer(ctx, cmp.Or(reply.TextOf(turn), j.withCalls(noticeAnswerForgotten)), turn.HasAnswer())
	if j.shouldStopDelivering(err, time.Since(turn.At)) {
		// The mark comes first, so that no successor posts the answer after the apology.
		if err := j.worker.Engine.MarkUndelivered(ctx, j.at.Address, turn.ID); err != nil {
			return "", err
		}
		return outcome.Undeliverable, j.apologize(ctx, err)
	}
	how = cmp.Or(turn.Fault, outcome.Delivered)
	if err != nil || turn.Replaces == "" {
		return how, err
	}
	// A retry removes the answer that it replaces, if the queue still remembers its messages.
	replaced, err := outcome.Read(ctx, j.worker.Queue.Store, turn.Replaces)
	if err != nil {
		return "", err
	}
	if replaced.Outcome == outcome.AskedApproval { // a request stays, to say what became of it
		return how, nil
	}
	return how, j.reply.RemoveReplaced(ctx, replaced.Replies)
}
