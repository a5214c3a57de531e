// Package cli is the parley command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"github.com/redis/go-redis/v9/logging"
	"github.com/spf13/cobra"

	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/llm"
)

// Main runs the command line and returns the exit status.
func Main() int {
	ctx, stop := watchSignals()
	defer stop()
	// go-redis would print to standard error what it also returns as errors.
	logging.Disable()

	root, err := route(os.Args[1:])
	if err == nil {
		err = root.ExecuteContext(ctx)
	}
	if err == nil {
		return 0
	}
	if readerLeft(err) {
		return 1
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) && !isTurnFailure(err) {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(os.Stderr, "parley:", explain(err))
	return 1
}

// newQuestionRoot returns the root with no commands, to which every word is a question.
func newQuestionRoot(args []string) *cobra.Command {
	root := newAskCommand(args)
	root.SilenceUsage = true
	root.SilenceErrors = true
	root.CompletionOptions.DisableDefaultCmd = true
	root.PersistentFlags().String("config", "", "YAML settings `file`")
	root.SetFlagErrorFunc(explainFlag)
	return root
}

func newRoot(args []string) *cobra.Command {
	root := newQuestionRoot(args)
	root.AddCommand(newServeCommand(), newConsoleCommand(), newChatCommand(), newImportCommand(), newExportCommand(), newItemCommand(library.Context), newItemCommand(library.Pattern))
	root.AddCommand(newSlackCommand(), newDiscordCommand(), newBackupCommand(), newRestoreCommand(), newAuditCommand(), newDoctorCommand(), newToolsCommand(), newUsageCommand(), newWhyCommand(), newVersionCommand())
	addBuiltIns(root)
	addQuestionHints(root)
	return root
}

// isTurnFailure reports whether err has a notice, which is worth showing even after Ctrl-C:
// it says which tools ran.
func isTurnFailure(err error) bool {
	_, is := errors.AsType[*engine.Failure](err)
	return is
}

// explain words an error for the operator, who may see what the provider said.
func explain(err error) string {
	failure, ok := errors.AsType[*engine.Failure](err)
	if !ok {
		return err.Error()
	}
	message := failure.Notice + "\n  " + failure.Cause.Error()
	if cause, ok := errors.AsType[*llm.Error](err); ok && cause.Detail != "" {
		message += "\n  The server said: " + printable(cause.Detail)
	}
	return message
}

// group returns a command that only holds others, and refuses an unknown one.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

// watchSignals returns a context that ends when the process is asked to. A process
// that a signal killed would keep its session from others until the lease lapsed.
func watchSignals() (context.Context, context.CancelFunc) {
	signal.Ignore(syscall.SIGPIPE) // the write fails instead
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	context.AfterFunc(ctx, stop) // so that a second signal ends the process at once
	return ctx, stop
}

// readerLeft reports that standard output is a pipe whose reader has had enough,
// as head does. That needs no message.
func readerLeft(err error) bool {
	failure, ok := errors.AsType[*fs.PathError](err)
	return ok && failure.Path == os.Stdout.Name() && errors.Is(failure, syscall.EPIPE)
}
