package console

import (
	"context"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/tools"
)

// keepAlive is the longest that a waiting turn's stream is silent, so that no proxy ends it.
const keepAlive = 15 * time.Second

// waitingCall is a request for consent, as the page shows it.
type waitingCall struct {
	// ID is what its buttons send.
	ID        string `json:"id"`
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
	// MayBeRepeat is set if a call like it may have run already.
	MayBeRepeat bool `json:"repeat,omitempty"`
}

// askOnPage asks in the turn's stream. The request lasts only as long as that is open.
func askOnPage(v *visit, send func(update)) engine.AskConsent {
	return v.onlyFromApprovers(awaitClick(v, send), func(why string) { send(update{Calls: []string{why}}) })
}

func awaitClick(v *visit, send func(update)) engine.AskConsent {
	clicks, visitor := decisionsOf(v), v.Operator.Actor.Author
	return func(ctx context.Context, call session.ConsentRequest) (session.Decision, error) {
		ctx, cancel := context.WithTimeout(ctx, engine.ConsentLife)
		defer cancel()
		id, err := clicks.open(ctx)
		if err != nil {
			return session.Decision{}, err
		}
		defer clicks.close(ctx, id)
		send(update{Consent: &waitingCall{ID: id, Tool: tools.ShowName(call.Tool()), Arguments: tools.ShowArguments(call.Arguments), MayBeRepeat: call.MayBeRepeat}})
		lastSent := time.Now()
		approved, err := clicks.await(ctx, id, func() {
			if time.Since(lastSent) > keepAlive {
				lastSent = time.Now()
				send(update{})
			}
		})
		switch {
		case err != nil:
			send(update{Decided: "Withdrawn, so it was not run."})
		case approved:
			send(update{Decided: "Approved."})
		default:
			send(update{Decided: "Denied, so it was not run."})
		}
		return session.Decision{Approved: approved, By: adapters.Person{ID: visitor.ID, Name: visitor.Name}}, err
	}
}
