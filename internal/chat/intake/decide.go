package intake

import (
	"context"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/consent"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/store/queue"
)

const noticeYesIsNoConsent = "That approves nothing yet. To run the call, press **Approve** under the request, or tell me `approve`."

// readDecision makes a decision of a message that is one, and binds it to the request that
// waits now. The bare word is a question like any other while none waits. The worker checks
// who wrote it, since that takes lookups. A bare yes may answer something else, so it does not
// approve, but as a question it would withdraw the request. It is only told how to approve.
func (in *Intake) readDecision(ctx context.Context, e *entry.Entry, intent *command.Intent) error {
	approve, isDecision := command.Decides(e.Command)
	var isYes bool
	if e.Kind == entry.KindMessage && len(e.Message.Files) == 0 && intent == nil { // the words after !ask are always a question
		approve, isDecision = command.BareDecision(e.Message.Text)
		isYes = command.IsBareYes(e.Message.Text)
	}
	if !isDecision && !isYes {
		return nil
	}
	request, err := in.Consents.Latest(ctx, in.locate(e.Message.Place, e.Message.InPlace).Address)
	if err != nil || request == nil && e.Kind == entry.KindMessage {
		return err
	}
	if !isDecision {
		*e = entry.Entry{Kind: entry.KindRefusal, Message: e.Message, Refusal: noticeYesIsNoConsent}
		return nil
	}
	*e = entry.Entry{Kind: entry.KindDecision, Message: e.Message, Decision: &consent.Decision{Approve: approve}}
	if request != nil {
		e.Decision.Request = request.ID
	}
	return nil
}

// decide queues the decision of a button or a slash command, and returns what to tell the caller.
func (in *Intake) decide(ctx context.Context, call platform.Call, admitted *command.Request, decision consent.Decision) string {
	err := in.enqueueDecision(ctx, call, admitted, decision)
	if refused, ok := refusal.From(err); ok {
		return markdown.Escape(refused.Message)
	}
	switch {
	case err != nil:
		ref := entry.Ref(call.ID)
		in.Log.Warn("could not take a decision", "ref", ref, "error", err)
		return platform.FaultNote(ref)
	case decision.Approve:
		return "Your approval is taken."
	}
	return "Your denial is taken."
}

// enqueueDecision checks all that it can here, where the caller can be told privately on any
// platform. The entry is named after the request, so the queue takes only the first click.
func (in *Intake) enqueueDecision(ctx context.Context, call platform.Call, admitted *command.Request, decision consent.Decision) error {
	request, err := in.requestMeant(ctx, admitted, decision)
	if err != nil {
		return err
	}
	if err := request.CheckDecider(ctx, call.Caller, admitted.Standing, in.Engine.Approvers(request.Action)); err != nil {
		return err
	}
	decision.Request = request.ID
	e := entry.Entry{Kind: entry.KindDecision, Decision: &decision, Unposted: true, Lane: request.Lane, Message: adapters.Message{
		ID: request.ID + "/decision", Place: request.Place, InPlace: call.InPlace, Author: call.Caller, Sent: time.Now(),
	}}
	switch admission, err := in.Queue.Put(ctx, in.Consents.Locate(*request), e, true); {
	case err != nil:
		return err
	case admission == queue.Duplicate:
		return consent.ErrSettled
	case admission != queue.Accepted:
		return refusal.New(refusal.Limited, "I have too many messages waiting, so nothing was changed. In a few minutes, mention me here with approve or deny.")
	}
	in.Wake()
	return nil
}

// requestMeant returns the request of a button, or else the one on screen.
func (in *Intake) requestMeant(ctx context.Context, admitted *command.Request, decision consent.Decision) (*consent.Request, error) {
	if decision.Request != "" {
		request, err := in.Consents.Get(ctx, admitted.At.Session, decision.Request)
		if err == nil && request == nil {
			err = consent.ErrSettled
		}
		return request, err
	}
	request, err := in.Consents.Latest(ctx, admitted.At.Address)
	switch {
	case err != nil:
		return nil, err
	case request == nil:
		return nil, consent.ErrNoneWaits
	case request.Shown.ID == "":
		return nil, consent.ErrUnseen
	}
	return request, nil
}
