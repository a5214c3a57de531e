package worker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/parley/parley/internal/chat/consent"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/outcome"
)

// askApproval delivers a parked turn: what it has said so far, and the request for its call.
// The job then ends like any other, so nothing of the turn stays in the queue or in memory.
func (j *job) askApproval(ctx context.Context, turn session.Turn, call session.ConsentRequest) (how string, err error) {
	consents := j.worker.Consents
	request := consent.Request{
		ID: entry.Ref(call.ID), Session: j.at.Session, Thread: j.at.Thread, Turn: turn.ID, Action: call.Action,
		Asker: j.worker.Gate.Named(ctx, j.at.Place, turn.Progress.Asker), Expires: turn.At.Add(engine.ConsentLife),
		Place: j.at.Place, Lane: j.anchor.Lane,
	}
	// This comes first, so that the quickest click finds its request.
	if err := consents.Open(ctx, request); err != nil {
		return "", err
	}
	request.Shown, err = j.reply.DeliverRequest(ctx, reply.TextOf(turn), request, call.Arguments)
	if delivery := err; j.shouldStopDelivering(delivery, time.Since(turn.At)) {
		if err := j.endStoredTurn(ctx, consent.NotShown.Sentence()); err != nil {
			return "", err
		}
		return outcome.Undeliverable, errors.Join(consents.Close(ctx, request), j.apologize(ctx, delivery))
	}
	if err != nil {
		return "", err
	}
	request.Replies, request.ReplyFile = j.replies()
	if err := consents.Open(ctx, request); err != nil || !j.IsStopped() {
		return outcome.AskedApproval, err
	}
	return outcome.Stopped, consents.Withdraw(ctx, request, consent.Stopped)
}

// giveUpUnlessAsking goes on delivering a request for approval that this job has opened, until
// the job is too old. Someone may have decided on it already, and the notice of giving up
// would take the place of its message.
func (j *job) giveUpUnlessAsking(ctx context.Context) (ending, error) {
	if j.isTooOld() {
		return j.giveUp(ctx)
	}
	open, err := j.worker.Consents.InThread(ctx, j.at.Address)
	if err != nil {
		return ending{}, err
	}
	decided := cmp.Or(j.progress.Request, &consent.Request{})
	if slices.ContainsFunc(open, func(r consent.Request) bool { return r.Turn == j.reply.Turn && r.ID != decided.ID }) {
		return j.respond(ctx)
	}
	return j.giveUp(ctx)
}

// replies returns the messages and the file that show the turn, from before its waits too.
func (j *job) replies() (messages []string, file string) {
	earlier := cmp.Or(j.progress.Request, &consent.Request{})
	return slices.Concat(earlier.Replies, j.reply.MessageIDs()), cmp.Or(j.reply.FileID(), earlier.ReplyFile)
}
