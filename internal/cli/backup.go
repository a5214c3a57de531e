package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/operator/backup"
)

func newBackupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy everything in the store to a file",
		Long:  "Copy everything in the store to a file, which holds conversations unencrypted. The bot may keep running.",
		Args:  oneBackupFile,
		RunE: inApp(func(cmd *cobra.Command, a *app.App, args []string) error {
			totals, err := backup.Write(cmd.Context(), a.Backend, args[0], backupProgress(cmd))
			if err == nil {
				cmd.PrintErrf("Backed up %s to %s.\n", totals, args[0])
			}
			return err
		}),
	}
}

func newRestoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Put a backup into the store",
		Long:  "Put a backup into the store, SQLite or Redis, whichever it came from. Stop the bot first.",
		Args:  oneBackupFile,
	}
	overwrite := cmd.Flags().Bool("overwrite", false, "replace the sessions and tables that are stored with other content")
	cmd.RunE = inApp(func(cmd *cobra.Command, a *app.App, args []string) error {
		totals, err := backup.Restore(cmd.Context(), a.Backend, args[0], *overwrite, backupProgress(cmd))
		if errors.Is(err, backup.ErrOccupied) {
			return fmt.Errorf("%w; restore into an empty store, or add --overwrite to replace what differs", err)
		}
		if err != nil {
			return err
		}
		if err := a.Engine.Votes.Rebuild(cmd.Context()); err != nil {
			return fmt.Errorf("restored, but could not count the votes again, so run the restore again with --overwrite: %w", err)
		}
		if err := errors.Join(a.Engine.Manage.ForgetAgain(cmd.Context()), a.Commands.Schedules.ForgetAgain(cmd.Context())); err != nil {
			return fmt.Errorf("restored, but could not remove again all that forget-me had removed: %w", err)
		}
		if err := a.Engine.Votes.Tidy(cmd.Context()); err != nil {
			return fmt.Errorf("restored, but could not remove the votes on answers that are gone: %w", err)
		}
		cmd.PrintErrf("Restored %s from %s.\n", totals, args[0])
		return nil
	})
	return cmd
}

func oneBackupFile(cmd *cobra.Command, args []string) error {
	if len(args) != 1 || args[0] == "" || args[0] == "-" {
		return fmt.Errorf("name one file, as in: %s parley.backup", cmd.CommandPath())
	}
	return nil
}

// backupProgress prints a line a second, which suits a log as well as a terminal.
func backupProgress(cmd *cobra.Command) backup.Progress {
	var current string
	var printed time.Time
	return func(stage string, done backup.Totals) {
		switch {
		case stage != current:
			cmd.PrintErrf("%s...\n", stage)
		case time.Since(printed) >= time.Second:
			cmd.PrintErrf("  %s so far\n", done)
		default:
			return
		}
		current = stage
		printed = time.Now()
	}
}
