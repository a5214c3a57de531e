package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/engine/check"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/operator/fabric"
	"github.com/parley/parley/internal/text"
)

// newChecksCommand returns "context checks", which keeps what "context check" runs.
func newChecksCommand() *cobra.Command {
	var typed library.Check
	add := checksCommand("add NAME QUESTION", "Save a question, with what makes an answer good", 2,
		func(cmd *cobra.Command, o fabric.Operator, item library.Item, question string) error {
			typed.Question = question
			saved, err := o.Engine.Library.AddCheck(cmd.Context(), o.Actor, o.Team, item, typed)
			return printCheck(saved, err)
		})
	from := checksCommand("from NAME FEEDBACK-ID", "Make a check of a vote down", 2,
		func(cmd *cobra.Command, o fabric.Operator, item library.Item, id string) error {
			return printCheck(check.FromComplaint(cmd.Context(), o.Engine, o.Actor, check.Complaint{Team: o.Team, Context: item, Vote: id, Expect: typed}))
		})
	for _, cmd := range []*cobra.Command{add, from} {
		cmd.Flags().StringArrayVar(&typed.Must, "must", nil, "a `phrase` that the answer must hold; may be repeated")
		cmd.Flags().StringArrayVar(&typed.MustNot, "must-not", nil, "a `phrase` that it must not hold; may be repeated")
		cmd.Flags().StringVar(&typed.Judge, "judge", "", "a `sentence` for a model to judge it by")
	}
	return group("checks", "Add, list and remove a context's checks", add, from,
		checksCommand("list NAME", "List a context's checks", 1, listChecks),
		checksCommand("remove NAME NUMBER", "Remove a check, and print it", 2, removeCheck))
}

// checksCommand returns a command that takes so many words, the first of which names a context. run is given the last.
func checksCommand(use, short string, words int, run func(*cobra.Command, fabric.Operator, library.Item, string) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	addTeamFlag(cmd)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) != words {
			return fmt.Errorf("type %s %s, with quotes around anything that has spaces", cmd.Parent().CommandPath(), use)
		}
		return nil
	}
	cmd.ValidArgsFunction = nameThen(library.Context, cobra.ShellCompDirectiveNoFileComp)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withOperator(cmd, func(_ *app.App, operator fabric.Operator) error {
			entry, err := operator.Item(cmd.Context(), library.Context, args[0])
			if err != nil {
				return err
			}
			return run(cmd, operator, entry.Item, args[words-1])
		})
	}
	return cmd
}

func listChecks(cmd *cobra.Command, o fabric.Operator, item library.Item, _ string) error {
	shelf, err := o.Shelf(cmd.Context())
	if err != nil {
		return err
	}
	list, err := shelf.Checks(cmd.Context(), o.Actor, item)
	if err == nil && len(list.Checks) == 0 {
		cmd.PrintErrf("The context %s has no checks.\n", text.Quote(item.Name))
	}
	for _, saved := range list.Checks {
		err = printCheck(saved, err)
	}
	return err
}

func removeCheck(cmd *cobra.Command, o fabric.Operator, item library.Item, typed string) error {
	number, err := strconv.Atoi(typed)
	if err != nil {
		return fmt.Errorf("%s is not a check's number; parley context checks list shows those", text.Quote(typed))
	}
	return printCheck(o.Engine.Library.RemoveCheck(cmd.Context(), o.Actor, o.Team, item, number))
}

// printCheck prints a check, unless err is set.
func printCheck(saved library.Check, err error) error {
	if err != nil {
		return err
	}
	lines := []string{fmt.Sprintf("Check %d: %s", saved.Number, oneLine(saved.Question))}
	for _, expectation := range saved.Expectations() {
		lines = append(lines, "  "+expectation)
	}
	return printLines(lines...)
}
