package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/operator/fabric"
	"github.com/parley/parley/internal/operator/folder"
	"github.com/parley/parley/internal/text"
)

func newImportCommand() *cobra.Command {
	return folderCommand(&cobra.Command{
		Use:     "import DIR",
		Short:   "Store a Fabric folder, or a plain folder of prompts",
		Example: "  parley import ~/.config/fabric\n  parley import --team T0123ABCD --dry-run prompts",
	}, "replace stored sessions that differ from their files, and undo newer edits of items", folder.Import, printImportReach)
}

func newExportCommand() *cobra.Command {
	return folderCommand(&cobra.Command{
		Use:     "export DIR",
		Short:   "Write the library and named sessions as a folder that Fabric reads",
		Example: "  parley export fabric-copy\n  parley export --team T0123ABCD --no-sessions --overwrite prompts",
	}, "replace files that differ from the store", folder.Export, printTeamsLeftOut)
}

type transfer func(context.Context, fabric.Operator, string, folder.Options) error

func folderCommand(cmd *cobra.Command, overwrites string, move transfer, remarkOnGlobal func(*cobra.Command, *app.App) error) *cobra.Command {
	var options folder.Options
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "report what would happen, and change nothing")
	cmd.Flags().BoolVar(&options.Overwrite, "overwrite", false, overwrites)
	cmd.Flags().BoolVar(&options.NoSessions, "no-sessions", false, "leave sessions out")
	if cmd.Name() == "import" {
		cmd.Flags().BoolVar(&options.Equip, "tools", false, "give contexts the tools and audiences in parley-tools.json")
	}
	addTeamFlag(cmd)
	cmd.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return fmt.Errorf("name one folder, as in: %s prompts", cmd.CommandPath())
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withOperator(cmd, func(a *app.App, operator fabric.Operator) error {
			progress := &tally{cmd: cmd, counts: map[folder.Status]int{}, shown: time.Now()}
			options.Report = progress.add
			options.Share = sharesWithAll(cmd)
			if err := move(cmd.Context(), operator, args[0], options); err != nil {
				return err
			}
			cmd.PrintErrf("Library %s: %s.\n", a.TeamLabeller(cmd.Context())(operator.Team), progress)
			if operator.Team == library.Global {
				if err := remarkOnGlobal(cmd, a); err != nil {
					return err
				}
			}
			if options.DryRun {
				cmd.PrintErrln("This was a dry run: nothing was changed.")
			}
			if skipped := progress.counts[folder.Skipped]; skipped > 0 {
				return errors.New("skipped " + text.Count(skipped, "file") + "; each cause is given above")
			}
			return nil
		})
	}
	return cmd
}

// printImportReach says who gets what was imported into the global library.
func printImportReach(cmd *cobra.Command, a *app.App) error {
	if sharesWithAll(cmd) {
		cmd.PrintErrln("What was imported reaches every team.")
		return nil
	}
	shelf, err := a.Engine.Library.Shelf(cmd.Context(), library.Global)
	if err != nil {
		return err
	}
	cmd.PrintErrf("An item that is not shared yet reaches %s.\n%s\n", shelf.UnsharedReach(a.TeamLabeller(cmd.Context())), howToShare)
	return nil
}

// printTeamsLeftOut names the teams whose own items an export of the global library lacks.
func printTeamsLeftOut(cmd *cobra.Command, a *app.App) error {
	teams, err := a.Engine.Library.Teams(cmd.Context())
	if err != nil {
		return err
	}
	var leftOut []string
	for _, team := range teams {
		shelf, err := a.Engine.Library.Shelf(cmd.Context(), team)
		if err != nil {
			return err
		}
		if items := slices.Concat(shelf.List(library.Context), shelf.List(library.Pattern), shelf.List(library.Strategy)); slices.ContainsFunc(items, shelf.Owns) {
			leftOut = append(leftOut, a.TeamLabeller(cmd.Context())(team))
		}
	}
	if len(leftOut) > 0 {
		slices.Sort(leftOut)
		cmd.PrintErrf("These teams have libraries of their own, which were left out: %s.\nExport each to its own folder with --team ID.\n", strings.Join(leftOut, ", "))
	}
	return nil
}

// tally prints a line for each file that there is something to say of, and the
// counts after each silent second.
type tally struct {
	cmd    *cobra.Command
	counts map[folder.Status]int
	shown  time.Time
}

func (t *tally) add(result folder.Result) {
	t.counts[result.Status]++
	line := result.Path
	if result.Note != "" {
		line += ": " + result.Note
	}
	if strings.ContainsFunc(line, unicode.IsControl) {
		line = strconv.Quote(line) // a file's name must not forge a line
	}
	switch {
	case result.Status != folder.Unchanged || result.Note != "":
		t.cmd.PrintErrf("%-9s %s\n", result.Status, line)
	case time.Since(t.shown) >= time.Second:
		t.cmd.PrintErrf("So far: %s\n", t)
	default:
		return
	}
	t.shown = time.Now()
}

func (t *tally) String() string {
	var parts []string
	for _, status := range []folder.Status{folder.Added, folder.Updated, folder.Unchanged, folder.Ignored, folder.Skipped} {
		parts = append(parts, fmt.Sprintf("%d %s", t.counts[status], status))
	}
	return strings.Join(parts, ", ")
}
