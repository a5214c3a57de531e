package worker

import (
	"context"

	"github.com/parley/parley/internal/chat/consent"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/outcome"
)

// This file ends the requests for approval that get no decision.

func (j *job) withdrawer() withdrawer {
	return withdrawer{engine: j.worker.Engine, consents: &j.worker.Consents, held: j.held}
}

// runWithdrawal is the job of a withdrawal's entry.
func (j *job) runWithdrawal(ctx context.Context) (ending, error) {
	request, err := j.worker.Consents.Get(ctx, j.at.Session, j.anchor.Withdrawal.Request)
	if err == nil && request != nil {
		err = j.withdrawRequest(ctx, *request, j.anchor.Withdrawal.Cause)
	}
	return j.end(outcome.RequestWithdrawn), err
}

// withdrawRequest ends the request's turn, unless that has gone past the call, and closes its message.
func (j *job) withdrawRequest(ctx context.Context, request consent.Request, cause consent.Cause) error {
	turn, err := j.withdrawer().turnOf(ctx, request)
	if action := turn.Action(request.Action.ID); err == nil && action != nil && action.IsOpen() {
		turn, err = j.withdrawer().endTurn(ctx, request.Address(), turn.ID, cause.Sentence())
	}
	if err != nil {
		return err
	}
	return j.closeRequest(ctx, request, turn, cause)
}

// closeRequest makes the request's message say what the turn records of its call, and forgets the request.
func (j *job) closeRequest(ctx context.Context, request consent.Request, turn session.Turn, cause consent.Cause) error {
	call, _ := turn.CallOf(request.Action.ID)
	err := j.reply.CloseRequest(ctx, request, call.Arguments, request.Verdict(turn, cause))
	if j.shouldStopDelivering(err, j.anchor.Age) {
		j.log.Warn("could not take the buttons off a request", "ref", request.Turn, "error", err)
	} else if err != nil {
		return err
	}
	return j.worker.Consents.Close(ctx, request)
}

// withdrawEarlier ends the turn that a new question finds unfinished, and reports whether there was one.
func (j *job) withdrawEarlier(ctx context.Context, view session.View) (wrote bool, err error) {
	earlier, _ := view.Unfinished()
	if earlier == nil || earlier.ID == j.reply.Turn {
		return false, nil
	}
	// The entries close the messages if this job does not get to it, or if they are another bot's.
	requests, err := j.withdrawer().queueWithdrawals(ctx, j.at.Address, earlier.ID, consent.NewQuestion)
	if err != nil {
		return false, err
	}
	turn, err := j.withdrawer().endTurn(ctx, j.at.Address, earlier.ID, consent.NewQuestion.Sentence())
	for _, request := range requests {
		if err == nil && !j.worker.Queue.IsOthers(request.Lane) {
			err = j.closeRequest(ctx, request, turn, consent.NewQuestion)
		}
	}
	return true, err
}
