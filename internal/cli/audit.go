package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session/names"
)

const maxAuditLines = 100_000

func newAuditCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "audit", Short: "Print who changed a team's library, newest first", Args: cobra.NoArgs}
	name := cmd.Flags().String("team", "", "a workspace's or server's `ID`, or a joined team's name (default: the global library)")
	limit := cmd.Flags().Int("limit", 50, "the most lines to print")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *limit < 1 || *limit > maxAuditLines {
			return fmt.Errorf("--limit takes a number from 1 to %d", maxAuditLines)
		}
		return withApp(cmd, func(a *app.App) error {
			team, err := a.Teams.Find(*name)
			if err != nil {
				return err
			}
			events, err := a.Engine.Library.Audit(cmd.Context(), team, "", *limit)
			if err != nil || len(events) > 0 {
				return errors.Join(err, printAudit(cmd, a, events))
			}
			cmd.PrintErrf("The audit log of %s is empty.\n", a.TeamLabeller(cmd.Context())(team))
			teams, err := a.Engine.Library.Teams(cmd.Context())
			for _, other := range teams {
				if other != team {
					cmd.PrintErrf("Try --team %s\n", a.TeamLabeller(cmd.Context())(other))
				}
			}
			return err
		})
	}
	return cmd
}

// printAudit ends each line with its sentence.
func printAudit(cmd *cobra.Command, a *app.App, events []library.Event) error {
	var wanted names.Wanted
	for _, e := range events {
		wanted.AddEvent(e)
	}
	known, err := a.Engine.Names.Look(cmd.Context(), wanted)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, e := range events {
		author := known.Author(e.Author)
		what := strings.TrimSpace(string(e.Kind) + " " + cmp.Or(e.Name, "(none)"))
		if e.Version > 0 {
			what += fmt.Sprintf(" v%d", e.Version)
		}
		var deed strings.Builder
		for _, phrase := range known.Deed(e) {
			deed.WriteString(phrase.Text)
		}
		rows = append(rows, []string{e.At.Format(time.RFC3339), names.Label(e.Author.ID, author), e.Action, what, e.Detail, author + " " + deed.String() + "."})
	}
	return printTable(cmd.OutOrStdout(), rows, "")
}
