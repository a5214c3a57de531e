package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/operator/fabric"
	"github.com/parley/parley/internal/text"
)

// newItemCommand returns "context" or "pattern", worded as in chat.
func newItemCommand(kind library.Kind) *cobra.Command {
	set := &cobra.Command{
		Use:   "set NAME [FILE]",
		Short: fmt.Sprintf("Save a %s from a file, or from standard input", kind),
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < 1 || len(args) > 2 {
				return fmt.Errorf("give a name and at most one file, as in: %s support support.md", cmd.CommandPath())
			}
			return nil
		},
		ValidArgsFunction: nameThen(kind, cobra.ShellCompDirectiveDefault),
		RunE:              func(cmd *cobra.Command, args []string) error { return saveItem(cmd, kind, args) },
	}
	addTeamFlag(set)
	cmd := group(string(kind), fmt.Sprintf("Save a %s", kind), set)
	verbs := "set"
	if kind == library.Context {
		cmd.Short = "Save a context, or set its files, tools or audience"
		cmd.AddCommand(newEquipCommands()...)
		cmd.AddCommand(newFileCommands()...)
		cmd.AddCommand(newFeedbackCommand())
		cmd.AddCommand(newCheckCommand(), newChecksCommand())
		verbs = "set, check, checks, attach, detach, erase, files, tools, audience and feedback"
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		return fmt.Errorf("%s has only %s; list with parley --list%ss, and for the bot's other commands type !help in parley chat", cmd.CommandPath(), verbs, kind)
	}
	return cmd
}

func saveItem(cmd *cobra.Command, kind library.Kind, args []string) error {
	name, err := library.CleanName(args[0])
	if err != nil {
		return err
	}
	in, source := os.Stdin, "standard input"
	if len(args) == 2 && args[1] != "-" {
		source = args[1]
		if in, err = os.Open(source); err != nil {
			return fmt.Errorf("cannot read the file %s: %w", text.Quote(source), text.Pathless(err))
		}
		defer in.Close()
	} else if isTerminal(in) {
		cmd.PrintErrf("Type the %s, then Ctrl-D.\n", kind)
	}
	body, err := readText(cmd.Context(), in)
	if err == nil && strings.TrimSpace(body) == "" {
		err = errors.New("it is empty, so nothing was saved")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	return withOperator(cmd, func(a *app.App, operator fabric.Operator) error {
		saved, err := operator.SaveItem(cmd.Context(), library.Draft{Kind: kind, Name: name, Text: body, Base: library.AnyBase, Share: sharesWithAll(cmd)})
		if err != nil {
			return err
		}
		report := "The %s %s in the %s library already has this text.\n"
		if saved.Changed() {
			report = "Saved the %s %s in the %s library.\n"
		}
		cmd.PrintErrf(report, kind, text.Quote(name), a.TeamLabeller(cmd.Context())(operator.Team))
		if operator.Team != library.Global {
			return nil
		}
		cmd.PrintErrf("It reaches %s.\n", saved.Shelf.Reach(saved.Item, a.TeamLabeller(cmd.Context())))
		if saved.Item.Unshared {
			cmd.PrintErrln(howToShare)
		}
		return nil
	})
}
