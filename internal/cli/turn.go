package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/operator/fabric"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/text"
)

// turnOptions are the flags that shape a turn in the terminal.
type turnOptions struct {
	session, thread                    string
	context, strategy, language, model string
	temperature, topP                  sampling
	raw, dryRun                        bool
	keyboard                           keyboard
}

func (o *turnOptions) register(cmd *cobra.Command, defaultSession string) {
	o.temperature.max = 2
	o.topP.max = 1
	flags := cmd.Flags()
	flags.StringVarP(&o.context, "context", "C", "", "use the context of this `name`; a session keeps it")
	flags.StringVar(&o.session, "session", defaultSession, "keep the history in the session of this `name`")
	flags.StringVar(&o.thread, "thread", "", "use the session's thread of this `name` (default main)")
	flags.StringVar(&o.strategy, "strategy", "", "use the strategy of this `name`")
	flags.StringVarP(&o.language, "language", "g", "", "answer in the language of this `code`, such as fr")
	flags.StringVarP(&o.model, "model", "m", "", "use the model of this `name`")
	flags.VarP(&o.temperature, "temperature", "t", "the temperature, from 0 to 2")
	flags.VarP(&o.topP, "topp", "T", "top P, from 0 to 1")
	flags.BoolVarP(&o.raw, "raw", "r", false, "send no system message, tools or sampling options")
	flags.BoolVar(&o.dryRun, "dry-run", false, "print the request; needs no model and stores nothing")
	addTeamFlag(cmd)
	completeNames(cmd, "context", "session", "thread", "strategy", "model")
}

// check refuses bad flags before any input is read.
func (o *turnOptions) check(cmd *cobra.Command) error {
	if o.language != "" {
		code, ok := text.LanguageCode(o.language)
		if !ok {
			return fmt.Errorf("%s is not a language code; use one such as fr or pt-BR", text.Quote(o.language))
		}
		o.language = code
	}
	if o.session != "" || cmd.Name() == "chat" {
		return locate.Outside("", o.session, o.thread).Check()
	}
	if o.thread != "" {
		return errors.New("a thread is part of a session; add --session NAME")
	}
	return nil
}

// request is a turn that still lacks its question.
func (o *turnOptions) request(operator fabric.Operator) engine.Request {
	request := engine.Request{
		At: locate.Outside(operator.Team, o.session, o.thread), Actor: &operator.Actor, Context: o.context,
		Strategy: o.strategy, Language: o.language, Model: o.model, Raw: o.raw,
		Operator: true, Via: operator.Actor.Author.ID,
	}
	request.Options.Temperature = o.temperature.value
	request.Options.TopP = o.topP.value
	return request
}

// withModel is withOperator for a command that asks a model. One that --model names
// needs no default, and the engine checks it.
func (o *turnOptions) withModel(cmd *cobra.Command, run func(*app.App, fabric.Operator) error) error {
	return withCheckedApp(cmd, !o.dryRun && o.model == "", asOperator(cmd, run))
}

func printRequest(cmd *cobra.Command, a *app.App, operator fabric.Operator, request engine.Request) error {
	body, err := operator.Engine.DryRun(cmd.Context(), request)
	if err != nil {
		return err
	}
	for _, server := range a.TakeUnstarted() {
		cmd.PrintErrf("A dry run starts no program, so this request lacks the tools of %s. To list them, run parley tools.\n", text.Quote(server))
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, body, "", "  "); err != nil {
		return err
	}
	return printLines(strings.TrimSpace(indented.String()))
}

// answer writes the answer to standard output, as it comes or once it is stored.
// A stream that cannot be written ends its turn.
func (o *turnOptions) answer(cmd *cobra.Command, operator fabric.Operator, request engine.Request, stream bool) (engine.Draft, error) {
	ctx, abandon := context.WithCancel(cmd.Context())
	defer abandon()
	screen := newScreen()
	author := operator.Actor.Author
	terminal := &dialogue{screen: screen, aside: cmd.ErrOrStderr(), keyboard: &o.keyboard, operator: adapters.Person{ID: author.ID, Name: author.Name}}
	if stream || screen.terminal {
		request.OnText = func(piece string) {
			if terminal.writeAnswer(piece) != nil {
				abandon()
			}
		}
	}
	if isTerminal(os.Stderr) {
		request.OnActivity = terminal.showActivity
	}
	if o.keyboard.canAsk() {
		request.Consent = terminal.askConsent
	}
	draft, err := operator.Engine.Ask(ctx, request)
	if screen.err != nil {
		if ran := session.ActionsNotice(draft.Turn.Actions); ran != "" {
			cmd.PrintErrln(ran)
		}
		return draft, screen.err
	}
	if request.OnText == nil {
		screen.write(draft.Turn.Answer()) // even if it could not be stored: it has been paid for
	}
	return draft, errors.Join(err, screen.endLine())
}

// printNotice tells what an answer drew on, and what it lacks. One that is cut short is an error, so that a
// script does not take it for whole.
func printNotice(cmd *cobra.Command, draft engine.Draft) error {
	if draft.SourcesLine != "" {
		cmd.PrintErrln(draft.SourcesLine)
	}
	if draft.Incomplete() {
		return errors.New(draft.Turn.Notice)
	}
	if draft.Turn.Notice != "" {
		cmd.PrintErrln(draft.Turn.Notice)
	}
	return nil
}
