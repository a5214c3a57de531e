package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/operator/signin"
)

func newServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:        "serve",
		SuggestFor: []string{"run", "start"},
		Short:      "Run the bot",
		Args:       cobra.NoArgs,
		RunE:       serve,
	}
	addServeFlags(cmd)
	return cmd
}

func addServeFlags(cmd *cobra.Command) {
	cmd.Flags().String("listen", "", "public `address` for webhooks and health checks, or off (default :3000 if a webhook needs it)")
	cmd.Flags().String("address", "", "the operator's `address`, or off (default 127.0.0.1:8080)")
	cmd.Flags().String("api-key", "", "the `key` for that address, of 16 characters or more; PARLEY_API_KEY keeps it out of the process list")
}

func serve(cmd *cobra.Command, _ []string) error {
	settings, err := loadSettings(cmd)
	if err == nil {
		err = settings.CheckServe()
	}
	if err != nil {
		return err
	}
	a, err := app.Open(cmd.Context(), settings, app.NewLogger(settings.Log, cmd.ErrOrStderr()))
	if err != nil {
		return err
	}
	// The log goes to standard error. If either stream is redirected, it may be to a log.
	if isTerminal(os.Stdout) && isTerminal(os.Stderr) {
		a.Terminal = os.Stdout
	}
	if os.Getenv("GOGC") == "" {
		go app.PaceCollector(cmd.Context())
	}
	return errors.Join(a.Serve(cmd.Context()), a.Close())
}

func newConsoleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Print a link that signs you in to the console",
		Long: fmt.Sprintf("Print a link that signs you in to the console of a running parley serve. It works once, within %.0f minutes. "+
			"Run it with the same settings, so that it uses the same store.", signin.LinkLife.Minutes()),
		Args: cobra.NoArgs,
		RunE: inApp(func(cmd *cobra.Command, a *app.App, _ []string) error {
			link, err := a.ConsoleLink(cmd.Context())
			if err != nil {
				return err
			}
			return printLines(link)
		}),
	}
	cmd.Flags().String("address", "", "the `address` that parley serve listens on (default 127.0.0.1:8080)")
	return cmd
}
