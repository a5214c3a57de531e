package command

import (
	"context"
	"slices"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
)

func (h turnCommands) retry(ctx context.Context, c *call) (Result, error) {
	view, err := h.engine.Read(ctx, c.at.Address)
	if err != nil {
		return Result{}, err
	}
	question := Question{Retry: true, Turn: c.request.Turn}
	if !c.standing.Admin {
		question.Asker = c.caller.ID
	}
	return Result{Question: &question}, question.Check(&view)
}

// Check refuses a retry that has nothing to replace, that comes from the button of an
// answer which is no longer the last, or that would replace the answer to someone else.
// The worker checks again, since another question may be answered while a retry waits.
func (q Question) Check(view *session.View) error {
	if !q.Retry {
		return nil
	}
	last, position := view.LastAsked()
	if last == nil {
		return refusal.New(refusal.NotFound, "There is no question here to answer again.")
	}
	since := view.Tail[max(position-(view.Length-len(view.Tail)), 0):]
	if q.Turn != "" && !slices.ContainsFunc(since, func(turn session.Turn) bool { return turn.ID == q.Turn }) {
		return refusal.New(refusal.Conflict, "Only the last answer in a conversation can be replaced.")
	}
	asked := func(m session.Message) bool { return !m.Heard && m.Author.ID == q.Asker }
	if q.Asker != "" && !slices.ContainsFunc(last.Input(), asked) {
		return refusal.New(refusal.Forbidden, "Only the person who asked, or an admin, can replace that answer. To get one of your own, mention me with the question.")
	}
	return nil
}
