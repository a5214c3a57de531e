package bot

import (
	"cmp"
	"context"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/command"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
)

// Commands describes the command table.
func (l *lane) Commands() []platform.CommandSpec {
	var specs []platform.CommandSpec
	for _, spec := range command.Table() {
		described := platform.CommandSpec{Path: spec.Path, Summary: spec.Summary}
		for _, arg := range spec.Args {
			described.Arguments = append(described.Arguments,
				platform.Argument{Name: arg.Name, Summary: arg.Summary, Optional: arg.Optional, Suggests: arg.Suggests()})
		}
		specs = append(specs, described)
	}
	return specs
}

// Suggest completes an argument of a slash command.
func (l *lane) Suggest(ctx context.Context, call platform.Call, argument string, limit int) []string {
	return l.Runner.Suggest(ctx, l.request(call), argument, limit)
}

// Command runs a slash command at once. It takes no lease, so it does not wait
// for a running answer.
func (l *lane) Command(ctx context.Context, call platform.Call) platform.Response {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	call.Caller = l.named(ctx, call.Place, call.Caller)
	result := l.Runner.Run(ctx, l.request(call))
	if result.Question != "" {
		return platform.Response{Text: l.askFor(ctx, call, result.Question)}
	}
	if result.Announcement != "" {
		if err := l.newReply(call.Place, nil, refOf(call.ID)).deliver(ctx, result.Announcement); err != nil {
			l.log.Warn("could not announce a change", "error", err)
			result.Text += "\n\nI could not announce this here, so the others have not been told."
		}
	}
	return platform.Response{Text: result.Text}
}

func (l *lane) request(call platform.Call) command.Request {
	return command.Request{
		At:     l.Rules.Locate(l.name, call.Place, call.InPlace),
		Caller: call.Caller,
		Line:   cmp.Or(call.Path, call.Line),
		Args:   call.Args,
		Prefix: cmp.Or(call.Name, "/parley") + " ",
	}
}

// askFor posts a question on the caller's behalf, and takes that post in as the
// caller's own message. From there it has the same promise as any other. It
// returns what to tell the caller.
func (l *lane) askFor(ctx context.Context, call platform.Call, question string) string {
	post := l.newReply(call.Place, nil, refOf(call.ID))
	asker := markdown.Escape(cmp.Or(call.Caller.Name, "You"))
	err := post.deliver(ctx, "**"+asker+" asked:**\n\n"+question)
	if err == nil {
		err = l.Receive(ctx, adapters.Message{
			ID: post.Pieces[0].ID, Place: call.Place, InPlace: call.InPlace, Author: call.Caller,
			Text: "!ask " + question, Sent: time.Now(), Addressed: true,
		})
	}
	if err == nil {
		return "Your question is posted, and the answer will follow it."
	}
	l.log.Warn("could not take a question", "ref", post.ref, "error", err)
	reason, final := undeliverable(err)
	if !final {
		reason = "Please try again."
	}
	return markdown.Escape("I could not take your question. "+reason) + " (ref " + post.ref + ")\n\n" + markdown.Fence(question)
}
