package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/engine/check"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/operator/fabric"
	"github.com/parley/parley/internal/operator/folder"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/text"
)

// checkOptions are the flags of "context check".
type checkOptions struct {
	folder, model string
	tools         bool
}

func newCheckCommand() *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:               "check [NAME...]",
		Short:             "Run the checks of some contexts, or of all, and fail unless each passes",
		Example:           "  parley context check support\n  parley context check --folder prompts",
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: completion(string(library.Context)),
	}
	cmd.Flags().StringVar(&o.folder, "folder", "", "take the contexts, their files and their checks from this `folder`, and leave the store alone")
	cmd.Flags().BoolVar(&o.tools, "tools", false, "with --folder, give contexts the tools in parley-tools.json")
	cmd.Flags().StringVarP(&o.model, "model", "m", "", "the `name` of the model that answers and judges")
	addTeamFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if len(names) > 0 && !cmd.Flag("folder").Changed && isPath(names[0]) {
			return o.runOnFolder(cmd, names[0], names[1:])
		}
		if cmd.Flag("folder").Changed {
			return o.runOnFolder(cmd, o.folder, names)
		}
		if o.tools {
			return errors.New("--tools is for --folder; a stored context has its own tools")
		}
		return withCheckedApp(cmd, true, asOperator(cmd, func(a *app.App, operator fabric.Operator) error {
			err := o.run(cmd, operator, names)
			if refusal.Is(err, refusal.NotFound) && !cmd.Flag("team").Changed {
				pointToTeams(cmd, a, operator, names)
			}
			return err
		}))
	}
	return cmd
}

// pointToTeams helps someone who saved a context in chat, and so not in the global library.
func pointToTeams(cmd *cobra.Command, a *app.App, operator fabric.Operator, names []string) {
	teams, _ := a.Engine.Library.Teams(cmd.Context()) // the command has failed already, and this is only a hint
	for _, team := range teams {
		shelf, err := a.Engine.Library.Shelf(cmd.Context(), team)
		if err != nil || team == operator.Team {
			continue
		}
		for _, name := range names {
			if item, err := shelf.Find(library.Context, name); err == nil && shelf.Owns(item) {
				cmd.PrintErrf("A team has the context %s. Add --team %s to check that.\n", text.Quote(name), a.Teams.Name(team))
			}
		}
	}
}

// isPath reports whether a word can only be a folder, since no context can have that name.
func isPath(word string) bool { return strings.ContainsAny(word, `/\`) || word == "." || word == ".." }

// runOnFolder imports the folder into memory, so that it is read exactly as an import would read it.
func (o *checkOptions) runOnFolder(cmd *cobra.Command, dir string, names []string) error {
	if dir == "" {
		return errors.New("--folder needs a folder, as in: --folder prompts")
	}
	settings, err := loadSettings(cmd)
	if err == nil {
		err = settings.CheckModel()
	}
	if err != nil {
		return err
	}
	a, err := app.OpenScratch(settings, terminalLogger(cmd, settings))
	if err != nil {
		return err
	}
	err = asOperator(cmd, func(_ *app.App, operator fabric.Operator) error {
		if err := o.load(cmd, operator, dir); err != nil {
			return err
		}
		return o.run(cmd, operator, names)
	})(a)
	return errors.Join(err, a.Close())
}

func (o *checkOptions) load(cmd *cobra.Command, operator fabric.Operator, dir string) error {
	skipped := 0
	err := folder.Import(cmd.Context(), operator, dir, folder.Options{NoSessions: true, Equip: o.tools, Report: func(result folder.Result) {
		if result.Status == folder.Skipped {
			skipped++
		}
		if result.Status == folder.Skipped || result.Status == folder.Added && result.Note != "" {
			cmd.PrintErrln(oneLine(result.Path + ": " + result.Note))
		}
	}})
	if err == nil && skipped > 0 {
		return errors.New("nothing was tested, since an import would skip " + text.Count(skipped, "file") + "; each cause is given above")
	}
	return err
}

func (o *checkOptions) run(cmd *cobra.Command, operator fabric.Operator, names []string) error {
	runs, err := o.prepare(cmd.Context(), operator, names)
	if err != nil {
		return err
	}
	var all check.Report
	for _, run := range runs {
		cmd.PrintErrf("Running %s of %s.\n", text.Count(len(run.Checks), "check"), text.Quote(run.Context.Name))
		var unwritten error
		report, err := run.Do(cmd.Context(), func(result check.Result) {
			unwritten = printLines(describeResult(run.Context.Name, result)...)
		})
		if err := errors.Join(err, unwritten); err != nil {
			return err
		}
		all = append(all, report...)
	}
	if err := printLines(all.Score() + ". " + all.Cost()); err != nil {
		return err
	}
	if unpassed := len(all) - all.Count(check.Pass); unpassed > 0 {
		return errors.New(text.Count(unpassed, "check") + " did not pass")
	}
	return nil
}

// prepare finds every fault in the names before a model is asked. With no names it takes each context that has checks.
func (o *checkOptions) prepare(ctx context.Context, operator fabric.Operator, named []string) (runs []*check.Run, err error) {
	names := named
	if len(named) == 0 {
		if names, err = operator.ItemNames(ctx, library.Context); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		entry, err := operator.Item(ctx, library.Context, name)
		if err != nil {
			return nil, err
		}
		run, err := check.Prepare(ctx, operator.Engine, check.Request{Actor: operator.Actor, At: locate.Outside(operator.Team, "", ""), Context: entry.Item, Model: o.model})
		switch {
		case err == nil:
			runs = append(runs, run)
		case !errors.Is(err, check.ErrNoChecks):
			return nil, err
		case len(named) > 0:
			return nil, fmt.Errorf("%s has no checks, so nothing was tested", text.Quote(name))
		}
	}
	if len(runs) == 0 {
		return nil, errors.New("no context has checks, so nothing was tested; a folder keeps them in " + folder.ChecksFile)
	}
	return runs, nil
}

// describeResult puts each text on one line after a label, where it cannot pass for a result
// or for a command to a CI runner.
func describeResult(name string, result check.Result) []string {
	lines := []string{oneLine(fmt.Sprintf("Check %d of %s, %s: %s", result.Check.Number, name, result.Label(), result.Check.Question))}
	if result.Notice != "" { // a pass has one too if, say, a fallback model gave the answer
		lines = append(lines, "  note: "+oneLine(result.Notice))
	}
	if result.Verdict == check.Pass {
		return lines
	}
	reasons := result.Reasons
	if _, isFailure := errors.AsType[*engine.Failure](result.Cause); isFailure {
		reasons = []string{explain(result.Cause)}
	}
	for _, reason := range reasons {
		lines = append(lines, "  why: "+oneLine(reason))
	}
	if result.Answer != "" {
		lines = append(lines, "  answer: "+oneLine(result.Answer))
	}
	return lines
}
