package bot

import (
	"context"
	"time"

	"github.com/parley/parley/internal/command"
)

const commandTimeout = 30 * time.Second

// command runs a command in its text form. That comes through the queue, so it
// outlasts a crash and keeps its order among the questions around it.
func (j *job) command(ctx context.Context) (map[string]string, error) {
	if j.progress.Result == nil {
		if j.overdrawn() > 0 {
			return j.giveUp(ctx)
		}
		if err := j.held.Check(ctx); err != nil {
			return nil, err
		}
		result := j.runCommand(ctx)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx) // the result may say only that it was cut short
		}
		j.progress.Result = &result
		if err := j.save(ctx); err != nil {
			return nil, err
		}
	}
	var delivery error
	if result := j.progress.Result; result.Announcement != "" {
		delivery = j.reply.deliver(ctx, result.Announcement)
	} else {
		delivery = j.reply.confide(ctx, result.Text)
	}
	outcome, err := j.settle(ctx, delivery, outcomeCommand)
	return map[string]string{j.anchor.id: outcome}, err
}

func (j *job) runCommand(ctx context.Context) command.Result {
	if j.anchor.Refusal != "" {
		return command.Result{Text: j.anchor.Refusal}
	}
	if j.anchor.age >= j.Limits.MaxAge {
		return command.Result{Text: noticeTooOld}
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	message := j.anchor.Message
	return j.Runner.Run(ctx, command.Request{
		At: j.at, Caller: j.named(ctx, message.Place, message.Author), Line: j.anchor.Command, Prefix: "!",
	})
}
