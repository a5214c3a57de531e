package cli

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/library/pattern"
	"github.com/parley/parley/internal/operator/fabric"
	"github.com/parley/parley/internal/session"
)

// askOptions are the flags of a single question.
type askOptions struct {
	turnOptions
	pattern, output       string
	variables             variables
	attachments           []string
	stream, outputSession bool
	noVariables           bool
	// typed is the whole command line, which a session records as Fabric's do.
	typed []string
}

func newAskCommand(typed []string) *cobra.Command {
	o := &askOptions{variables: variables{}, typed: typed}
	cmd := &cobra.Command{
		Use:   `parley [flags] "question"`,
		Short: "A self-hosted LLM chat bot for Slack and Discord",
		Example: `  parley serve
  parley "What is a lease?"
  git diff | parley --context code-review
  parley --session trip --stream "Plan three days in Lisbon"
  parley --dry-run --context sre "The site is slow"`,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if done, err := runAction(cmd, args); done || err != nil {
				return err
			}
			return o.run(cmd, args)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	o.register(cmd, "")
	flags.StringVarP(&o.pattern, "pattern", "p", "", "apply the pattern of this `name`")
	flags.VarP(o.variables, "variable", "v", "fill a variable of the pattern, as in -v=role:chef")
	flags.BoolVar(&o.noVariables, "no-variable-replacement", false, "fill only {{input}}, and leave the pattern's other {{names}} as text")
	flags.StringArrayVarP(&o.attachments, "attachment", "a", nil, "attach an image, document or text `file`, or an image's https URL")
	flags.BoolVarP(&o.stream, "stream", "s", false, "write the answer as it comes, even into a pipe")
	flags.StringVarP(&o.output, "output", "o", "", "also write the answer to this new `file`")
	flags.BoolVar(&o.outputSession, "output-session", false, "write the whole session to that file")
	completeNames(cmd, "pattern")
	addActionFlags(cmd)
	addHiddenFabricFlags(cmd)
	return cmd
}

func (o *askOptions) run(cmd *cobra.Command, args []string) error {
	if err := o.check(cmd); err != nil {
		return err
	}
	// The check creates the file for a moment, which a dry run must not.
	if o.output != "" && !o.dryRun {
		if err := checkOutput(o.output); err != nil {
			return err
		}
	}
	files, err := readAttachments(cmd.Context(), o.attachments, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	question, err := readQuestion(cmd.Context(), args)
	if err != nil {
		return err
	}
	if question == "" && len(files) == 0 && o.pattern == "" {
		if len(o.typed) == 0 && !isPiped(os.Stdin) {
			return cmd.Help()
		}
		return errors.New("there is no question; give one as an argument or on standard input, or see parley --help")
	}
	return o.withModel(cmd, func(a *app.App, operator fabric.Operator) error {
		request := o.request(operator)
		if o.pattern != "" {
			if request.Task, err = o.task(cmd, operator); err != nil {
				return err
			}
		}
		if len(o.typed) > 0 {
			request.Input = []session.Message{{Role: session.Meta, Text: strings.Join(o.typed, " ")}}
		}
		request.Input = append(request.Input, session.Message{Role: session.User, Text: question, Files: files})
		if o.dryRun {
			if o.output != "" {
				cmd.PrintErrf("This is a dry run, so %s is not written.\n", o.output)
			}
			return printRequest(cmd, a, operator, request)
		}
		return o.ask(cmd, operator, request)
	})
}

func (o *askOptions) task(cmd *cobra.Command, operator fabric.Operator) (session.Task, error) {
	if !o.noVariables {
		return session.Task{Pattern: o.pattern, Variables: o.variables}, nil
	}
	shelf, err := operator.Shelf(cmd.Context())
	if err != nil {
		return session.Task{}, err
	}
	item, err := shelf.Find(library.Pattern, o.pattern)
	if err != nil {
		return session.Task{}, err
	}
	body, err := shelf.Text(cmd.Context(), item)
	return session.Task{Pattern: o.pattern, Variables: pattern.AsWritten(body)}, err
}

func (o *askOptions) ask(cmd *cobra.Command, operator fabric.Operator, request engine.Request) error {
	if o.session != "" {
		exists, err := operator.Engine.Manage.CheckUsable(cmd.Context(), operator.Actor, request.At)
		if err != nil {
			return err
		}
		if !exists {
			cmd.PrintErrln("Creating new session:", o.session)
		}
	}
	draft, err := o.answer(cmd, operator, request, o.stream)
	if err == nil && o.output != "" {
		err = o.save(cmd, operator, draft.Turn)
	}
	if err != nil {
		return err
	}
	return printNotice(cmd, draft)
}

func (o *askOptions) save(cmd *cobra.Command, operator fabric.Operator, turn session.Turn) error {
	content := turn.Answer()
	switch {
	case !o.outputSession:
	case o.session == "":
		content = fabric.Transcript(fabric.Messages(turn))
	default:
		messages, err := operator.Session(cmd.Context(), operator.At(o.session, o.thread))
		if err != nil {
			return err
		}
		content = fabric.Transcript(messages)
	}
	if err := writeOutput(o.output, content); err != nil {
		return err
	}
	cmd.PrintErrf("\n\n[Output also written to %s]\n", o.output)
	return nil
}
