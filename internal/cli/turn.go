package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/command"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/locate"
	"github.com/parley/parley/internal/session"
)

// turnOptions are the flags that shape a turn in the terminal.
type turnOptions struct {
	session, context string
	dryRun           bool
}

func (o *turnOptions) register(cmd *cobra.Command, defaultSession string) {
	cmd.Flags().StringVar(&o.session, "session", defaultSession, "keep the history in the session of this `name`")
	cmd.Flags().StringVarP(&o.context, "context", "C", "", "use the context of this `name`")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "print the request; needs no model and stores nothing")
}

func (o *turnOptions) location() locate.Location {
	return locate.Outside(library.Global, o.session, "")
}

// ask streams the answer to standard output, and any notice to standard error.
func (o *turnOptions) ask(cmd *cobra.Command, a *app.App, question command.Question) error {
	request := engine.Request{
		At: o.location(), Context: o.context, Task: question.Task, Retry: question.Retry,
		Input: []session.Message{{Role: session.User, Text: question.Words()}},
	}
	out := cmd.OutOrStdout()
	if o.dryRun {
		body, err := a.Engine.DryRun(cmd.Context(), request)
		if err != nil {
			return err
		}
		var indented bytes.Buffer
		if err := json.Indent(&indented, body, "", "  "); err != nil {
			return err
		}
		_, err = fmt.Fprintln(out, strings.TrimSpace(indented.String()))
		return err
	}
	screen := newScreen()
	request.OnText = screen.write
	draft, err := a.Engine.Ask(cmd.Context(), request)
	if written := screen.endLine(); err == nil {
		err = written
	}
	if err == nil && draft.Turn.Notice != "" {
		cmd.PrintErrln(draft.Turn.Notice)
	}
	return err
}
