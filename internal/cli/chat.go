package cli

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/chat/access"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/operator/fabric"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/text"
)

// errCommandFailed follows a reply that has already said why.
var errCommandFailed = errors.New("some commands failed")

func newChatCommand() *cobra.Command {
	var options turnOptions
	cmd := &cobra.Command{
		Use:   "chat",
		Short: "Talk to the model in this terminal, with the bot's commands",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := options.check(cmd); err != nil {
				return err
			}
			return options.withModel(cmd, func(a *app.App, operator fabric.Operator) error { return options.chat(cmd, a, operator) })
		},
	}
	options.register(cmd, "terminal")
	return cmd
}

func (o *turnOptions) chat(cmd *cobra.Command, a *app.App, operator fabric.Operator) error {
	ctx := cmd.Context()
	interactive := isTerminal(os.Stdin)
	if _, err := a.Engine.Manage.CheckUsable(ctx, operator.Actor, operator.At(o.session, o.thread)); err != nil {
		return err
	}
	if interactive {
		cmd.PrintErrf("Session %s. Type !help for commands, and Ctrl-D to leave.\n", text.Quote(o.session))
	}
	lines, readErr := readLines(ctx, os.Stdin)
	input := &keyboard{lines: lines} // piped lines are kept apart from those that can approve a call
	if interactive {
		o.keyboard.lines = lines
		input = &o.keyboard
	}
	var failed error
	for {
		if interactive {
			cmd.PrintErr("> ")
		}
		line, open := input.firstLine(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if !open {
			return errors.Join(readErr(), failed)
		}
		err := o.respond(cmd, a, operator, line)
		if readerLeft(err) {
			return err
		}
		if err != nil && (ctx.Err() == nil || isTurnFailure(err)) {
			if !errors.Is(err, errCommandFailed) {
				cmd.PrintErrln(explain(err))
				err = errors.New("some lines got no whole answer")
			}
			if !interactive {
				failed = err
			}
		}
	}
}

func (o *turnOptions) respond(cmd *cobra.Command, a *app.App, operator fabric.Operator, typed string) error {
	typed = strings.TrimSpace(strings.TrimPrefix(typed, "\ufeff"))
	question := command.Question{Text: typed}
	request := o.request(operator)
	if line, ok := command.Line(typed); ok {
		result := a.Commands.Run(cmd.Context(), command.Request{
			At: request.At, Caller: adapters.Person{Name: operator.Actor.Author.Name}, Standing: access.Standing{Admin: true}, Line: line, Prefix: "!", Share: sharesWithAll(cmd),
		})
		if result.Question == nil {
			screen := newScreen()
			screen.write(markdown.Plain(result.Text))
			if err := screen.endLine(); err != nil || !result.Failed {
				return err
			}
			return errCommandFailed
		}
		question = *result.Question
	} else if typed == "" {
		return nil
	}
	request.Input = []session.Message{{Role: session.User, Text: question.Words()}}
	request.Task = question.Task
	request.Retry = question.Retry
	if o.dryRun {
		return printRequest(cmd, a, operator, request)
	}
	draft, err := o.answer(cmd, operator, request, true)
	if err != nil {
		return err
	}
	o.context = "" // the session keeps it now, and !context use can change it
	return printNotice(cmd, draft)
}
