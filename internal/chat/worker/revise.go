package worker

import (
	"context"

	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/store/lease"
)

// This file applies edits and deletions: as a job of their own, and ahead of a turn.

// revise applies an edit or a deletion, and withdraws the requests that rest on what it changes.
func (j *job) revise(ctx context.Context) error {
	others, err := j.withdrawer().withdrawRevised(ctx, j.at.Session, *j.anchor.Revision)
	if err != nil {
		return err
	}
	if err := j.worker.History.Apply(ctx, j.at, *j.anchor.Revision); err != nil {
		return err
	}
	// Erasing a message also ends any other unfinished turn that drew on it.
	return j.withdrawer().withdrawLapsed(ctx, others)
}

// updateHistory brings the history in line with chat before it goes to the model, and reports
// whether it wrote to the session. It returns errRevised if it found changes that no event told of.
func (j *job) updateHistory(ctx context.Context, view session.View) (wrote bool, err error) {
	// Revisions that wait behind the job are applied early, and stay in the queue.
	for _, e := range j.waiting {
		if e.Kind == entry.KindRevision && !j.isForOtherBot(e) {
			if err := j.worker.History.ApplyEarly(ctx, j.worker.locate(j.held, e), *e.Revision); err != nil {
				return false, err
			}
			wrote = true
		}
	}
	j.thread = threadRead{}
	rechecked, err := j.newThreadReader().read(ctx, view)
	return wrote || rechecked, err
}

func (j *job) newThreadReader() *threadReader {
	return &threadReader{
		worker: j.worker, held: j.held, log: j.log, ref: j.reply.Ref, at: j.at, anchor: &j.anchor, batch: j.batch, question: j.question(),
		onlyRechecks: j.attemptsPastCap() > 0 || j.progress.Request != nil, thread: &j.thread,
	}
}

// checkUnrevised returns errRevised if a revision has been queued since the session was claimed. Just
// after the claim, it knows only of this instance's.
func (w *Worker) checkUnrevised(ctx context.Context, held *lease.Lease) error {
	if !w.History.MayBeRevisedSince(held.Began) {
		return nil
	}
	revised, err := w.History.IsRevisedSince(ctx, held.Claimed.Backlog)
	if revised {
		return errRevised
	}
	return err
}
