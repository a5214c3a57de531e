package cli

import (
	"os/user"

	"github.com/spf13/cobra"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/fabric"
	"github.com/parley/parley/internal/library"
)

func addTeamFlag(cmd *cobra.Command) {
	cmd.Flags().String("team", "", "a workspace's or server's `ID`, or a joined team's name (default: the global library)")
	completeNames(cmd, "team")
}

// withOperator is withApp for a command that acts in the team that --team names.
func withOperator(cmd *cobra.Command, run func(*app.App, fabric.Operator) error) error {
	return withApp(cmd, false, asOperator(cmd, run))
}

func asOperator(cmd *cobra.Command, run func(*app.App, fabric.Operator) error) func(*app.App) error {
	return func(a *app.App) error {
		team, err := a.Teams.Find(cmd.Flag("team").Value.String())
		if err != nil {
			return err
		}
		author := library.Author{ID: "cli"}
		if account, err := user.Current(); err == nil {
			author.Name = account.Username
		}
		return run(a, fabric.Operator{Engine: a.Engine, Stored: a.Backend.Sessions(), Team: team, Author: author})
	}
}
