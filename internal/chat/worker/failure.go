package worker

import (
	"context"
	"errors"
	"time"

	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/consent"
	"github.com/parley/parley/internal/chat/gate"
	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/pause"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/outcome"
)

// This file ends the jobs that get no answer.

const (
	noticeGaveUp          = "I tried several times and could not finish an answer. Please ask again."
	noticeTooOld          = "This message waited too long to be answered. Please ask again if you still need to."
	noticeAnswerForgotten = "This answer drew on a message that has been forgotten, so it is gone. Please ask again if you still need to."
	noticeNoAccess        = "I could not confirm that the asker still has access here, so I did not go on."

	// A queued message tries a failing access check this often, or for this long while the
	// platform asks for a pause or says that the failure should pass, before it is refused.
	admitTries    = 2
	admitPatience = 5 * time.Minute
	// searchPatience is how long a reply may wait its turn under the platform's limit on
	// reading, which can be as low as one call a minute.
	searchPatience = 24 * time.Hour
	// markTries is how often the store may refuse to mark a turn that was given up. The cause
	// may lie in the session itself, whose later messages must not wait for good.
	markTries = 3
)

// deny ends a job whose asker was not admitted, unless a later check may pass.
func (j *job) deny(ctx context.Context, denied *gate.DeniedError) (ending, error) {
	if ctx.Err() != nil {
		return ending{}, context.Cause(ctx)
	}
	cause := denied.Cause
	if (reply.IsRateLimited(cause) || errors.Is(cause, platform.ErrTryLater)) && j.anchor.Age < admitPatience {
		return ending{}, &reply.PostponedError{Cause: cause, Wait: pause.AskedBy(cause)}
	}
	if _, refused := refusal.From(cause); !refused && j.held.Claimed.Attempt < admitTries {
		return ending{}, cause
	}
	if j.progress.Recorded {
		return j.abandon(ctx, noticeNoAccess, outcome.NotAllowed)
	}
	if request := j.progress.Request; request != nil {
		return j.end(outcome.NotAllowed), j.withdrawRequest(ctx, *request, consent.NoAccess)
	}
	if j.begun { // an earlier attempt may have left a record of calls that only read
		if _, err := j.withdrawer().endTurn(ctx, j.at.Address, j.reply.Turn, noticeNoAccess); err != nil {
			return ending{}, err
		}
	}
	if err := errors.Join(j.undoFollow(ctx), j.keepUnanswered(ctx)); err != nil {
		return ending{}, err
	}
	return j.storeAndShow(ctx, command.Result{Text: j.worker.Gate.Explain(denied)}, outcome.NotAllowed)
}

// undoFollow takes back what intake did for a refused question: the thread follows
// whoever it last answered, or nobody.
func (j *job) undoFollow(ctx context.Context) error {
	follow, err := j.worker.Queue.FollowAt(ctx, j.at)
	if err != nil || follow == nil || follow.Last != j.anchor.Message.ID {
		return err
	}
	view, err := j.worker.Engine.Read(ctx, j.at.Address)
	if err != nil {
		return err
	}
	if last, _ := view.LastAsked(); last != nil {
		if asker := last.Input()[len(last.Input())-1].Author.ID; asker != "" {
			return j.worker.Queue.SetFollow(ctx, j.at, asker, follow.Last)
		}
	}
	return j.worker.Queue.Unfollow(ctx, j.at.Conversation())
}

// endWithdrawn ends a deleted or forgotten question. It posts only in the place of what an
// earlier attempt has left half written, or to tell of calls that it has made.
func (j *job) endWithdrawn(ctx context.Context) (ending, error) {
	if j.progress.Recorded {
		return j.abandon(ctx, noticeAnswerForgotten, outcome.Withdrawn)
	}
	if !j.reply.IsBegun() {
		return j.end(outcome.Withdrawn), nil
	}
	return j.endAfterDelivery(ctx, j.reply.Deliver(ctx, noticeAnswerForgotten), outcome.Withdrawn)
}

// giveUp is the last resort, when not even a failure can be stored.
func (j *job) giveUp(ctx context.Context) (ending, error) {
	ref := j.reply.Ref
	j.log.Error("gave up after too many attempts", "ref", ref)
	if err := j.endStoredTurn(ctx, noticeGaveUp); err != nil {
		j.log.Warn("could not end the turn's record", "ref", ref, "error", err)
	}
	ended, err := j.endAfterDelivery(ctx, j.reply.Deliver(ctx, j.withCalls(noticeGaveUp)+" (ref "+ref+")"), outcome.GaveUp)
	if err != nil {
		return ending{}, err
	}
	if err := j.markGivenUp(ctx); err != nil {
		return ending{}, err
	}
	return j.end(ended.record.Outcome, j.batchIDs()...), nil
}

// markGivenUp makes the store agree with chat, where the notice has taken the place of any
// answer that an earlier attempt stored. An error means that a successor should try.
func (j *job) markGivenUp(ctx context.Context) error {
	err := j.worker.Engine.MarkUndelivered(ctx, j.at.Address, j.reply.Turn)
	if err == nil || ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	j.progress.FailedMarks++
	if j.progress.FailedMarks < markTries {
		return errors.Join(err, j.Save(ctx))
	}
	j.log.Warn("could not mark the turn as undelivered", "ref", j.reply.Ref, "error", err)
	return nil
}

// endAfterDelivery turns the delivery of a text that no session holds into the job's ending.
func (j *job) endAfterDelivery(ctx context.Context, delivery error, ifShown string) (ending, error) {
	if j.shouldStopDelivering(delivery, j.anchor.Age) {
		err := j.apologize(ctx, delivery)
		return j.end(outcome.Undeliverable), err
	}
	return j.end(ifShown), delivery
}

// shouldStopDelivering judges the error of a delivery that has been due for some time.
func (j *job) shouldStopDelivering(delivery error, due time.Duration) bool {
	limit := j.worker.MaxAge
	if j.reply.Posted.SearchWaited {
		limit = max(limit, searchPatience)
	}
	return reply.IsRefused(delivery) || reply.IsPostponed(delivery) && due >= limit
}

// apologize tells the asker why there is no reply. An error means that a successor should try.
func (j *job) apologize(ctx context.Context, delivery error) error {
	j.log.Error("reply cannot be delivered", "ref", j.reply.Ref, "error", delivery)
	return j.reply.Apologize(ctx, delivery, j.callsNotice)
}
