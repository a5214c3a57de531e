package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/command"
	"github.com/parley/parley/internal/text"
)

const maxInputBytes = 8 << 20

func newAskCommand() *cobra.Command {
	var options turnOptions
	cmd := &cobra.Command{
		Use:   `parley [flags] "question"`,
		Short: "A self-hosted LLM chat bot for Slack and Discord",
		Example: `  parley serve
  parley "What is a lease?"
  git diff | parley --context code-review
  parley --dry-run --context sre "The site is slow"`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			question, err := readQuestion(os.Stdin, args)
			if err != nil {
				return err
			}
			if question == "" {
				return cmd.Help()
			}
			return withApp(cmd, !options.dryRun, func(a *app.App) error { return options.ask(cmd, a, command.Question{Text: question}) })
		},
	}
	options.register(cmd, "")
	return cmd
}

// readQuestion joins the arguments and any piped input.
func readQuestion(in *os.File, args []string) (string, error) {
	question := strings.Join(args, " ")
	if !isTerminal(in) {
		piped, err := io.ReadAll(io.LimitReader(in, maxInputBytes+1))
		if err == nil && len(piped) > maxInputBytes {
			err = fmt.Errorf("it is over the limit of %d MiB", maxInputBytes>>20)
		}
		var decoded string
		if err == nil {
			decoded, err = text.Decode(piped)
		}
		if err != nil {
			return "", fmt.Errorf("standard input: %w", err)
		}
		question += "\n" + decoded
	}
	return strings.TrimSpace(question), nil
}
