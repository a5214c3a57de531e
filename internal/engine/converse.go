package engine

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/session"
)

// exchange is what came of a turn's calls to the model.
type exchange struct {
	// messages are the model's, and the tools' results, as a finished turn keeps them.
	messages []session.Message
	actions  []session.Action
	// reply and err are those of the last call.
	reply llm.Reply
	err   error
	// outOfRounds is set if the model still asked for tools in the last round.
	outOfRounds bool
}

// converse talks with the model until it has answered, or a call parks the turn with
// errNeedsConsent. The time that a person takes to decide is not counted.
func (c *caller) converse(ctx context.Context) (x exchange) {
	if said := c.tools.journal.live.NewAnswer(); said != "" {
		c.output.write(said) // an earlier attempt's words, which the answer begins with
	}
	for left := c.engine.config.Timeout; x.err == nil; {
		began := time.Now()
		x = c.runRounds(ctx, left)
		left -= time.Since(began)
		if !errors.Is(x.err, errNeedsConsent) || c.tools.request.Consent == nil {
			break
		}
		x.err = c.tools.askConsent(ctx)
	}
	x.takeRounds(c.tools.journal)
	return x
}

// takeRounds fills messages and actions, from the rounds of calls and the last reply.
func (x *exchange) takeRounds(record *journal) {
	closed := record.kept().Closed()
	x.messages = closed.Messages
	x.actions = closed.Actions
	if strings.TrimSpace(x.reply.Text) != "" {
		x.messages = append(x.messages, session.Message{Role: session.Assistant, Text: x.reply.Text})
	}
}

// runRounds calls the model, and runs the tools that it asks for, within a time limit.
func (c *caller) runRounds(ctx context.Context, limit time.Duration) (x exchange) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errTimeout)
	defer cancel()
	for {
		if err := c.tools.runPending(ctx); err != nil {
			return exchange{err: err}
		}
		c.sending.rounds = c.tools.journal.live.Messages
		offered := c.tools.offered
		last := c.tools.rounds() >= c.engine.config.ToolRounds
		if last {
			offered = nil // so that the model has to use words
		}
		x.reply, x.err = c.call(ctx, offered)
		if x.err != nil && ctx.Err() != nil {
			x.err = context.Cause(ctx)
		}
		wantsTools := len(x.reply.ToolCalls) > 0
		if x.err != nil || !wantsTools || last {
			x.outOfRounds = wantsTools && last
			return x
		}
		x.err = c.checkBudgets(ctx)
		if x.err != nil {
			return x
		}
		if err := c.tools.addRound(x.reply); err != nil {
			return exchange{err: err}
		}
	}
}
