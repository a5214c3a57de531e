package worker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/store"
)

// These end a turn before the model is asked.
var (
	errAnswered      = errors.New("the question was answered after the backup was made")
	errWithdrawn     = errors.New("the question was withdrawn")
	errCommandEdited = errors.New("the command that made the question was edited")
	// errRevised ends an attempt that has not seen a revision. The next starts at once.
	errRevised = errors.New("a message was changed while the turn was prepared")
)

// unfitQuestionError is why a command's question does not apply to the thread.
type unfitQuestionError struct{ error }

// runTurn answers the batch, or finishes delivering the answer that is stored.
func (j *job) runTurn(ctx context.Context) (ending, error) {
	if muted, err := j.isMutedSince(ctx); err != nil {
		return ending{}, err
	} else if muted {
		return j.end(outcome.NotAddressed), j.keepUnanswered(ctx)
	}
	stored, err := j.worker.Engine.Run(store.WithReadAhead(ctx, j.keysToReadAhead()), engine.Turn{
		At: j.at.Address, ID: j.reply.Ref, Lease: j.held,
		Recorded: j.progress.Recorded, OnRecord: j.noteRecorded, Restored: j.anchor.Restored,
		Renew: j.Save, Prepare: j.prepareTurn, Answer: j.answer,
	})
	j.awaitLog()
	unfit, isUnfit := errors.AsType[unfitQuestionError](err)
	switch {
	case err == nil:
		j.written = stored.Written
		// The delivery can take long, so the files are not kept in memory for it.
		return j.finishTurn(ctx, withoutFileContent(stored.Turn))
	case isUnfit:
		return j.storeAndShow(ctx, command.Result{Text: markdown.Escape(unfit.Error())}, outcome.Refused)
	case errors.Is(err, errAnswered):
		return j.end(outcome.Delivered, j.batchIDs()...), j.endStoredTurn(ctx, "")
	case errors.Is(err, errWithdrawn):
		return j.endWithdrawn(ctx)
	case errors.Is(err, errRunCancelled):
		return j.cancelRun(ctx)
	case errors.Is(err, errCommandEdited):
		j.anchor.Edited = false
		j.progress.Result = nil
		return j.respond(ctx)
	}
	return ending{}, err
}

// isMutedSince reports whether the anchor was taken only because a mute still waited
// in the queue before it.
func (j *job) isMutedSince(ctx context.Context) (bool, error) {
	if message := j.anchor.Message; j.anchor.Kind != entry.KindMessage || message.Addressed || message.Place.Direct || j.isResumed() {
		return false, nil
	}
	return j.worker.Mutes.Has(ctx, j.at)
}

// prepareTurn checks that a turn which is not stored is still wanted, and that its asker may ask.
// Then it brings the history in line with chat, and reports whether that wrote to the session.
func (j *job) prepareTurn(ctx context.Context, view session.View) (wrote bool, err error) {
	j.reply.NoFinalTextWasStored()
	if answered, err := j.answeredSinceBackup(ctx); answered || err != nil {
		return false, cmp.Or(err, errAnswered)
	}
	if forgotten, err := j.dropForgotten(ctx); forgotten || j.anchor.Withdrawn || err != nil {
		return false, cmp.Or(err, errWithdrawn)
	}
	if err := j.checkRunWanted(ctx); err != nil {
		return false, err
	}
	if j.begun && j.anchor.Edited && j.progress.Result != nil && !j.progress.Recorded {
		return false, errCommandEdited
	}
	j.at, _, err = j.worker.Gate.Admit(ctx, j.at, j.anchor.Message.Author.ID)
	if err != nil {
		return false, err
	}
	withdrew, err := j.withdrawEarlier(ctx, view)
	if err != nil {
		return false, err
	}
	wrote, err = j.updateHistory(ctx, view)
	return wrote || withdrew, err
}

// answer builds the request, and asks the model.
func (j *job) answer(ctx context.Context, attempt *engine.Attempt) (*engine.Draft, error) {
	if err := j.question().Check(&attempt.View); err != nil && !j.progress.Recorded && !attempt.IsResumed() {
		return nil, unfitQuestionError{err}
	}
	b, err := j.newRequestBuilder(ctx, &attempt.View)
	if err != nil {
		return nil, err
	}
	return j.stream(ctx, attempt, b, func(answering context.Context) error {
		if err := b.addThread(ctx, &j.thread); err != nil {
			return err
		}
		if err := b.noteHeardFiles(ctx); err != nil {
			return err
		}
		b.addFiles(answering, attempt, j.worker.ReadFile)
		return nil
	})
}

// stream asks the model while a preview shows the text. gather adds the slow parts of the
// request, and its context ends if the answer is stopped.
func (j *job) stream(ctx context.Context, attempt *engine.Attempt, b *requestBuilder, gather func(context.Context) error) (*engine.Draft, error) {
	if j.attemptsPastCap() > 0 {
		return attempt.Fail(&b.request, outcome.GaveUp, noticeGaveUp, errors.New("too many attempts")), nil
	}
	// A scheduled run has a window of its own.
	if !slices.ContainsFunc(j.batch, func(e entry.Entry) bool { return e.Age < j.worker.MaxAge || e.Run != nil }) {
		return attempt.Fail(&b.request, outcome.GaveUp, noticeTooOld, errors.New("waited longer than queue.max_age")), nil
	}
	answering, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	j.held.OnSignal(func(signal string) {
		if j.isStoppedBy(signal) {
			stop(engine.ErrStopped)
		}
	})
	preview := j.reply.StartPreview(ctx)
	defer preview.Stop()
	b.request.OnText = preview.Add
	b.request.OnRewind = preview.Rewind
	b.request.OnActivity = preview.SetActivity
	b.request.Parks = true
	if err := gather(answering); err != nil {
		return nil, err
	}
	b.addSetting(answering)
	// Lookups, downloads and the wait for room can take long, so this comes last.
	if err := j.worker.checkUnrevised(ctx, j.held); err != nil {
		return nil, err
	}

	draft, err := attempt.Answer(answering, &b.request)
	if err == nil && draft.Turn.Outcome == session.Answered && j.missedLateMessage(ctx, b) {
		draft.Turn.Notice = strings.TrimSpace(draft.Turn.Notice + " " + noticeLateMessage)
	}
	refused, ok := refusal.From(err)
	switch {
	case !ok:
		return draft, err
	case refused.Kind == refusal.Limited:
		return attempt.Fail(&b.request, outcome.OverBudget, refused.Message, refused), nil
	default:
		return attempt.Fail(&b.request, outcome.Refused, refused.Message, errors.New("the request was refused")), nil
	}
}
