package command

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/parley/parley/internal/chat/consent"
	"github.com/parley/parley/internal/session/forget"
	"github.com/parley/parley/internal/text"
)

// ForgetsIn returns the one workspace that the caller's forget-me holds in. It is empty, for the
// whole platform, unless other workspaces have apps of their own.
func (r Request) ForgetsIn() string {
	if !r.Adapter.HasSiblings() {
		return ""
	}
	return r.At.Place.Workspace
}

func (h sessionCommands) forgetMe(ctx context.Context, c *call) (Result, error) {
	if !strings.EqualFold(strings.TrimRight(c.args["confirm"], endMarks), "confirm") {
		var reach string
		if c.request.ForgetsIn() != "" {
			reach = "It does not reach the app of another workspace, even in a channel that we share: ask that one too. "
		}
		return Result{Text: "This removes from my store your messages and files, my answers to them, your schedules, and our direct conversations. " + reach +
			"It cannot be undone, and what is posted in chat stays there. So does a question that an admin kept as a test after feedback, without your name. " +
			"To go ahead, type " + c.typed("forget-me confirm") + "."}, nil
	}
	order := forget.Order{Platform: c.at.Platform, Person: c.caller.ID, Given: cmp.Or(c.request.Sent, time.Now())}
	order.Workspace = c.request.ForgetsIn()
	removed, err := h.engine.Manage.ForgetPerson(ctx, order, c.at)
	schedules, schedulesErr := h.schedules.Forget(ctx, order)
	err = cmp.Or(err, schedulesErr)
	h.logger.Info("forgot a person", "platform", c.at.Platform, "turns", removed.Turns, "direct", removed.Direct, "complete", err == nil)
	report := "I have removed " + text.Count(removed.Direct, "direct conversation") + ", and your messages from " + text.Count(removed.Turns, "turn") + " elsewhere."
	if schedules > 0 {
		report += " I have also removed " + text.Count(schedules, "schedule") + " of yours."
	}
	return Result{Withdraws: consent.Forgotten, Text: report}, err
}
