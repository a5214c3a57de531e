package command

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/parley/parley/internal/chat/consent"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/store/queue"
)

// Stop is a signal to whichever instance works on a session.
type Stop struct {
	Thread string `json:"thread"`
	// Turn, if set, is the only turn that it is meant for.
	Turn string `json:"turn,omitempty"`
	// Sent keeps a late signal from ending the answer to a later question.
	Sent time.Time `json:"sent"`
}

// Send reports whether anything is waiting or running in the session.
func (s Stop) Send(ctx context.Context, q queue.Queue, session string) (bool, error) {
	signal, err := json.Marshal(s)
	if err != nil {
		return false, err
	}
	sent, err := q.Signal(ctx, session, string(signal))
	if err != nil {
		return false, fmt.Errorf("signal: %w", err)
	}
	return sent, nil
}

// Stops reports whether a signal ends a turn whose question was sent at a time.
func Stops(signal, thread, turn string, asked time.Time) bool {
	var s Stop
	if json.Unmarshal([]byte(signal), &s) != nil || s.Thread != thread {
		return false
	}
	return s.Turn == turn || s.Turn == "" && !s.Sent.Before(asked)
}

func (h turnCommands) stop(ctx context.Context, c *call) (Result, error) {
	idle := Result{Text: "No answer is being written here now."}
	view, err := h.engine.Read(ctx, c.at.Address)
	if turn, _ := view.Unfinished(); turn != nil && turn.Outcome == session.Waiting && (c.request.Turn == "" || c.request.Turn == turn.ID) {
		idle = Result{Text: "The request for approval is withdrawn.", Withdraws: consent.Stopped}
	}
	if !c.request.Queued {
		// The platform's clock, which dates questions, may be ahead of ours.
		stop := Stop{Thread: c.at.Thread, Turn: c.request.Turn, Sent: time.Now().Add(time.Hour)}
		sent, err := stop.Send(ctx, h.engine.Queue, c.at.Session)
		if !sent {
			return idle, err
		}
		return Result{Text: "Stopping.", Withdraws: idle.Withdraws}, nil
	}
	// Intake sent the signal, and this runs after the turn that it was meant for.
	if err != nil || len(view.Tail) == 0 || view.Tail[len(view.Tail)-1].Fault != outcome.Stopped {
		return idle, err
	}
	return Result{Text: "The last answer was stopped. " + c.typed("retry") + " starts it again."}, nil
}
