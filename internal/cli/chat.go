package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parley/parley/internal/access"
	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/command"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/text"
)

func newChatCommand() *cobra.Command {
	var options turnOptions
	cmd := &cobra.Command{
		Use:   "chat",
		Short: "Talk to the model in this terminal, with the bot's commands",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := options.location().Check(); err != nil {
				return err
			}
			return withApp(cmd, !options.dryRun, func(a *app.App) error { return options.chat(cmd, a) })
		},
	}
	options.register(cmd, "terminal")
	return cmd
}

func (o *turnOptions) chat(cmd *cobra.Command, a *app.App) error {
	ctx, interactive := cmd.Context(), isTerminal(os.Stdin)
	if interactive {
		cmd.PrintErrf("Session %s. Type !help for commands, and Ctrl-D to leave.\n", text.Quote(o.session))
	}
	lines, readErr := readLines(ctx, os.Stdin)
	var failed error
	for {
		if interactive {
			cmd.PrintErr("> ")
		}
		select {
		case <-ctx.Done():
			return nil
		case line, open := <-lines:
			if !open {
				return errors.Join(readErr(), failed)
			}
			if err := o.respond(cmd, a, line); err != nil && ctx.Err() == nil {
				cmd.PrintErrln(explain(err))
				if !interactive {
					failed = errors.New("some lines got no answer")
				}
			}
		}
	}
}

func (o *turnOptions) respond(cmd *cobra.Command, a *app.App, typed string) error {
	typed = strings.TrimSpace(strings.TrimPrefix(typed, "\ufeff"))
	question := command.Question{Text: typed}
	if line, ok := command.Line(typed); ok {
		result := a.Commands.Run(cmd.Context(), command.Request{At: o.location(), Standing: access.Standing{Admin: true}, Line: line, Prefix: "!"})
		if result.Question == nil {
			screen := newScreen()
			screen.write(markdown.Plain(result.Text))
			return screen.endLine()
		}
		question = *result.Question
	} else if typed == "" {
		return nil
	}
	err := o.ask(cmd, a, question)
	if err == nil && !o.dryRun {
		o.context = "" // the session keeps it now, and !context use can change it
	}
	return err
}

// readLines reads in the background, since a signal cannot interrupt a read. The
// returned function gives the reader's error once the channel is closed.
func readLines(ctx context.Context, in io.Reader) (<-chan string, func() error) {
	lines, scanner := make(chan string), bufio.NewScanner(in)
	scanner.Buffer(nil, maxInputBytes)
	go func() {
		defer close(lines)
		for scanner.Scan() {
			select {
			case lines <- scanner.Text():
			case <-ctx.Done():
				return
			}
		}
	}()
	return lines, func() error {
		if errors.Is(scanner.Err(), bufio.ErrTooLong) {
			return fmt.Errorf("a line is over the limit of %d MiB", maxInputBytes>>20)
		}
		return scanner.Err()
	}
}
