package cli

import (
	"errors"
	"log/slog"
	"os/user"

	"github.com/spf13/cobra"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/app/config"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/operator/fabric"
	"github.com/parley/parley/internal/session/locate"
)

func addTeamFlag(cmd *cobra.Command) {
	cmd.Flags().String("team", "", "a workspace's or server's `ID`, a joined team's name, or global to share with every team (default: the global library, unshared)")
	completeNames(cmd, "team")
}

// sharesWithAll reports whether what the command saves is for every team.
func sharesWithAll(cmd *cobra.Command) bool {
	return locate.SaysGlobal(cmd.Flag("team").Value.String())
}

// howToShare follows the news that an item is unshared.
const howToShare = "Add --team global to share with every team, or --team ID to save for one."

// withOperator is withApp for a command that acts in the team that --team names.
func withOperator(cmd *cobra.Command, run func(*app.App, fabric.Operator) error) error {
	return withApp(cmd, asOperator(cmd, run))
}

func asOperator(cmd *cobra.Command, run func(*app.App, fabric.Operator) error) func(*app.App) error {
	return func(a *app.App) error {
		team, err := a.Teams.Find(cmd.Flag("team").Value.String())
		if err != nil {
			return err
		}
		actor := library.OperatorVia("cli")
		if account, err := user.Current(); err == nil {
			actor.Author.Name = account.Username
		}
		return run(a, fabric.Operator{Engine: a.Engine, Team: team, Actor: actor})
	}
}

// withApp opens the store for a command that a person runs in a terminal. That
// person gets errors directly, so nothing is logged below the debug level.
func withApp(cmd *cobra.Command, run func(*app.App) error) error {
	return withCheckedApp(cmd, false, run)
}

// withCheckedApp is withApp, and can first demand that a model is set up.
func withCheckedApp(cmd *cobra.Command, needsModel bool, run func(*app.App) error) error {
	settings, err := loadSettings(cmd)
	if err == nil && needsModel {
		err = settings.CheckModel()
	}
	if err != nil {
		return err
	}
	open := app.Open
	if isDryRun(cmd) {
		open = app.OpenDry
	}
	a, err := open(cmd.Context(), settings, terminalLogger(cmd, settings))
	if err != nil {
		return err
	}
	return errors.Join(run(a), a.Close())
}

func terminalLogger(cmd *cobra.Command, settings config.Config) *slog.Logger {
	if settings.Log.Level == "debug" {
		return app.NewLogger(settings.Log, cmd.ErrOrStderr())
	}
	return slog.New(slog.DiscardHandler)
}

// inApp makes a command's RunE from a function that needs the store.
func inApp(run func(cmd *cobra.Command, a *app.App, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		return withApp(cmd, func(a *app.App) error { return run(cmd, a, args) })
	}
}

// isDryRun reports whether the command has the flag --dry-run, and it is set.
func isDryRun(cmd *cobra.Command) bool { return cmd.Flag("dry-run") != nil && isOn(cmd, "dry-run") }
