package worker

import (
	"context"
	"errors"

	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/consent"
	"github.com/parley/parley/internal/chat/gate"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/outcome"
)

// decide records an approval or a denial, and goes on with the parked turn in a reply of
// its own. Each step can be repeated, and no call runs before the request's message is closed.
func (j *job) decide(ctx context.Context) (ending, error) {
	if j.progress.Request == nil {
		request, err := j.checkDecision(ctx)
		if refused, ok := refusal.From(err); ok {
			return j.refuseDecision(ctx, refused.Message)
		} else if err != nil {
			return ending{}, err
		}
		j.progress.Request = request
		j.reply.Turn = request.Turn
		if err := j.Save(ctx); err != nil {
			return ending{}, err
		}
	}
	if !j.progress.Recorded {
		if cause, err := j.whyTurnCannotGoOn(ctx); err != nil {
			return ending{}, err
		} else if cause != "" {
			return j.end(outcome.RequestWithdrawn), j.withdrawRequest(ctx, *j.progress.Request, cause)
		}
		if err := j.recordDecision(ctx); errors.Is(err, engine.ErrNotWaiting) {
			return j.refuseDecision(ctx, consent.ErrSettled.Error())
		} else if err != nil {
			return ending{}, err
		}
		j.progress.Recorded = true
	}
	stored, err := j.worker.Engine.Run(ctx, engine.Turn{
		At: j.at.Address, ID: j.reply.Turn, Lease: j.held, Recorded: true, OnRecord: j.noteRecorded,
		Renew: j.Save, Prepare: j.prepareToGoOn, Answer: j.goOn,
	})
	if err != nil {
		return ending{}, err
	}
	return j.finishTurn(ctx, withoutFileContent(stored.Turn))
}

// checkDecision returns the request that the anchor decides, if its author may decide that.
func (j *job) checkDecision(ctx context.Context) (*consent.Request, error) {
	message, meant := j.anchor.Message, j.anchor.Decision.Request
	request, err := j.worker.Consents.Get(ctx, j.at.Session, meant)
	if err != nil {
		return nil, err
	}
	if j.anchor.Unposted { // intake has checked a button or a slash command
		if request == nil {
			return nil, consent.ErrSettled
		}
		return request, nil
	}
	_, standing, err := j.worker.Gate.Admit(ctx, j.at, message.Author.ID)
	switch {
	case err != nil:
		return nil, err
	case meant == "":
		return nil, consent.ErrNoneWaits
	case request == nil:
		return nil, consent.ErrSettled
	case !request.WasOnScreen(message):
		return nil, consent.ErrUnseen
	}
	if err := request.CheckDecider(ctx, message.Author, standing, j.worker.Engine.Approvers(request.Action)); err != nil {
		return nil, &gate.DeniedError{Cause: err}
	}
	return request, nil
}

// refuseDecision tells its author why a decision changed nothing. Where that cannot be done
// privately, a click gets no post: the request's own message says what became of it.
func (j *job) refuseDecision(ctx context.Context, why string) (ending, error) {
	if j.anchor.Unposted && j.worker.Queue.Adapter.Whisperer == nil && !j.at.Place.Direct {
		return j.end(outcome.Refused), nil
	}
	return j.storeAndShow(ctx, command.Result{Text: markdown.Escape(why)}, outcome.Refused)
}

// whyTurnCannotGoOn returns why the turn cannot go on now, if it cannot. The turn was counted
// against the hourly limits when it began, so only the budgets are checked again. That is
// done here, and not in the engine, so that the request never says "approved" in vain.
func (j *job) whyTurnCannotGoOn(ctx context.Context) (consent.Cause, error) {
	if j.isTooOld() {
		return consent.TooLate, nil
	}
	if err := j.admitAsker(ctx); err != nil {
		return "", err
	}
	view, err := j.worker.Engine.Read(ctx, j.at.Address)
	if err != nil {
		return "", err
	}
	setup, err := j.worker.Engine.Setup(ctx, &view, new(j.requestToGoOn()))
	if err != nil {
		return "", err
	}
	err = j.worker.Engine.Usage.CheckBudgets(ctx, setup.Account)
	if refusal.Is(err, refusal.Limited) {
		return consent.OverBudget, nil
	}
	return "", err
}

// recordDecision stores the decision with the turn, and says so in the request's message.
func (j *job) recordDecision(ctx context.Context) error {
	request := *j.progress.Request
	turn, err := j.worker.Engine.Decide(ctx, j.at.Address, request.Turn, request.Action.ID, session.Decision{
		Approved: j.anchor.Decision.Approve, By: j.worker.Gate.Named(ctx, j.at.Place, j.anchor.Message.Author), Entry: j.anchor.ID,
	})
	if err != nil && !errors.Is(err, engine.ErrNotWaiting) {
		return err
	}
	if err := j.closeRequest(ctx, request, turn, consent.Lapsed); err != nil {
		return err
	}
	return err
}

// admitAsker checks the asker's access as it is now, whoever has decided.
func (j *job) admitAsker(ctx context.Context) (err error) {
	j.at, _, err = j.worker.Gate.Admit(ctx, j.at, j.progress.Request.Asker.ID)
	return err
}

// prepareToGoOn is prepareTurn for a turn that has had its decision.
func (j *job) prepareToGoOn(ctx context.Context, view session.View) (wrote bool, err error) {
	j.reply.NoFinalTextWasStored()
	if err := j.admitAsker(ctx); err != nil {
		return false, err
	}
	return j.updateHistory(ctx, view)
}

// goOn is answer for such a turn, whose record has its question.
func (j *job) goOn(ctx context.Context, attempt *engine.Attempt) (*engine.Draft, error) {
	b := &requestBuilder{adapter: j.worker.Queue.Adapter, log: j.log, request: j.requestToGoOn()}
	return j.stream(ctx, attempt, b, func(context.Context) error { return nil })
}

func (j *job) requestToGoOn() engine.Request {
	asker := j.progress.Request.Asker.ID
	return engine.Request{At: j.at, Turn: j.reply.Turn, Chat: engine.Chat{Entry: j.anchor.ID, Asker: asker, AskerIs: j.worker.Gate.Is(j.at, asker)}}
}
