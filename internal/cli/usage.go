package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/session/names"
	"github.com/parley/parley/internal/usage"
)

func newUsageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "usage",
		Short:   "Report the turns, tokens and money used",
		Example: "  parley usage --by user --days 7\n  parley usage --month last --by day,context --team T0123ABCD --csv > usage.csv",
		Args:    cobra.NoArgs,
	}
	names := cmd.Flags().StringSlice("by", []string{"day"}, "group by these `dimensions`: day, team, channel, user, context, model")
	days := cmd.Flags().Int("days", 30, "the `number` of days, in UTC, today included")
	month := cmd.Flags().String("month", "", "a calendar `month` in UTC, in place of --days: this, last, or as 2026-11")
	team := cmd.Flags().String("team", "", "only this `team`: a workspace's or server's ID, a name under teams, or global")
	asCSV := cmd.Flags().Bool("csv", false, "print CSV")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		by, err := usage.ParseDimensions(*names)
		if err != nil {
			return err
		}
		span, err := usageSpan(cmd, *days, *month)
		if err != nil {
			return err
		}
		return withApp(cmd, func(a *app.App) error {
			report, err := usageReport(cmd, a, span, *team, by)
			switch {
			case err != nil:
				return err
			case *asCSV:
				return report.WriteCSV(cmd.OutOrStdout())
			case len(report.Groups) == 0 && span.IsMonth:
				cmd.PrintErrf("Nothing was used in %s.\n", span)
				return nil
			case len(report.Groups) == 0:
				cmd.PrintErrf("Nothing was used in the last %s.\n", span)
				return nil
			default:
				return printUsage(cmd.OutOrStdout(), report)
			}
		})
	}
	return cmd
}

func usageSpan(cmd *cobra.Command, days int, month string) (usage.Span, error) {
	switch {
	case cmd.Flags().Changed("month") && cmd.Flags().Changed("days"):
		return usage.Span{}, errors.New("give --month or --days, not both")
	case cmd.Flags().Changed("month"):
		return usage.ParseMonth(month)
	case days < 1 || days > usage.MaxDays:
		return usage.Span{}, fmt.Errorf("--days must be from 1 to %d, which is as long as usage is kept", usage.MaxDays)
	}
	return usage.LastDays(days), nil
}

// usageReport sums the rows of a team, or of all, with teams written as --team takes them.
func usageReport(cmd *cobra.Command, a *app.App, span usage.Span, teamName string, by []usage.Dimension) (usage.Report, error) {
	team, err := a.Teams.Find(teamName)
	if err != nil {
		return usage.Report{}, err
	}
	rows, err := a.Engine.Usage.RowsIn(cmd.Context(), span)
	if err != nil {
		return usage.Report{}, err
	}
	if strings.TrimSpace(teamName) != "" {
		rows = usage.OfTeam(rows, team)
	}
	named, err := a.Engine.Names.ForUsage(cmd.Context(), a.Teams, rows)
	for i, row := range rows {
		rows[i].Team = a.Teams.Name(row.Team)
		named[usage.ByTeam][rows[i].Team] = named[usage.ByTeam][row.Team]
	}
	report := usage.Summarize(rows, by...)
	report.Names = named
	report.Currency = a.Engine.Usage.Currency
	return report, err
}

func printUsage(out io.Writer, report usage.Report) error {
	rows := [][]string{append(report.Header(), "cost")}
	for _, group := range report.Groups {
		cells := group.Cells()
		for i, key := range group.Keys {
			cells[i] = names.Label(key, report.Names[report.By[i]][key])
		}
		rows = append(rows, append(cells, report.Currency.Describe(group.Amount)))
	}
	if len(report.Groups) > 1 {
		total := usage.Group{Keys: make([]string, len(report.By)), Amount: report.Total}
		total.Keys[0] = "total"
		rows = append(rows, append(total.Cells(), report.Currency.Describe(total.Amount)))
	}
	return printTable(out, rows, "-")
}
