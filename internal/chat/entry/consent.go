package entry

import (
	"context"
	"fmt"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/consent"
	"github.com/parley/parley/internal/session/forget"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/manage"
	"github.com/parley/parley/internal/store/queue"
)

// Consents keeps one platform's requests for approval, and queues what withdraws them.
type Consents struct {
	consent.Requests
	Due Due
	// Wake tells the workers that there is an entry.
	Wake func()
}

// Open stores a request with its expiry. A repeat changes nothing.
func (c Consents) Open(ctx context.Context, request consent.Request) error {
	if err := c.Due.Put(ctx, request.Expires, c.Locate(request), withdrawalOf(request, consent.Expired)); err != nil {
		return err
	}
	return c.Put(ctx, request)
}

// Close undoes Open.
func (c Consents) Close(ctx context.Context, request consent.Request) error {
	if err := c.Remove(ctx, request); err != nil {
		return err
	}
	return c.Due.Cancel(ctx, request.Expires, c.Locate(request), withdrawalOf(request, consent.Expired))
}

// Withdraw queues the withdrawal of a request, ahead of any decision that has not been begun.
func (c Consents) Withdraw(ctx context.Context, request consent.Request, cause consent.Cause) error {
	admission, err := c.Due.Queue.Put(ctx, c.Locate(request), withdrawalOf(request, cause), true)
	if err == nil && admission != queue.Accepted && admission != queue.Duplicate {
		err = fmt.Errorf("withdraw request %s: the queue is full", request.ID)
	}
	c.Wake()
	return err
}

// WithdrawAfter withdraws the requests that a person's command has put an end to.
func (c Consents) WithdrawAfter(ctx context.Context, ran command.Request, result command.Result) (err error) {
	cause, at := result.Withdraws, ran.At
	var requests []consent.Request
	switch {
	case cause == "":
	case cause == consent.Forgotten:
		requests, err = c.AskedBy(ctx, forget.Order{Platform: at.Platform, Workspace: ran.ForgetsIn()}.Scope(), ran.Caller.ID)
	case cause == consent.Reset && manage.ResetsWhole(at):
		requests, err = c.InSession(ctx, at.Session)
	default:
		requests, err = c.InThread(ctx, at.Address)
	}
	for _, request := range requests {
		if err := c.Withdraw(ctx, request, cause); err != nil {
			return err
		}
	}
	return err
}

// Locate returns where the entries about a request are queued.
func (c Consents) Locate(request consent.Request) locate.Location {
	return locate.Location{Address: request.Address(), Platform: c.Due.Queue.Adapter.Name(), Place: request.Place}
}

// withdrawalOf has no time, which sorts it first. Only an expiry has one, so that it comes
// after a decision that was made in time.
func withdrawalOf(request consent.Request, cause consent.Cause) Entry {
	e := Entry{
		Kind: KindWithdrawal, Withdrawal: &consent.Withdrawal{Request: request.ID, Cause: cause}, Unposted: true, Lane: request.Lane,
		Message: adapters.Message{ID: request.ID + "/" + string(cause), Place: request.Place, InPlace: true, Author: request.Asker},
	}
	if cause == consent.Expired {
		e.Message.Sent = request.Expires
	}
	return e
}
