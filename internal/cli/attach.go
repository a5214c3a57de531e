package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/document"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/operator/fabric"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

// newFileCommands returns "context attach", "context detach", "context erase" and "context files".
func newFileCommands() []*cobra.Command {
	return []*cobra.Command{
		fileCommand("attach NAME FILE...", "Give a context files; one of the same name is replaced", cobra.MinimumNArgs(2), findLive, attachFiles),
		fileCommand("detach NAME FILE", "Take a file from a context", cobra.ExactArgs(2), findLive, detachFile),
		fileCommand("erase NAME FILE", "Erase a detached or replaced file from a context's history, for good", cobra.ExactArgs(2), findEvenDeleted, eraseFile),
		fileCommand("files NAME", "List a context's files", cobra.ExactArgs(1), findLive, printFiles),
	}
}

// fileCall is a command about the files of one context.
type fileCall struct {
	cmd      *cobra.Command
	operator fabric.Operator
	library  string // its name for people
	item     library.Item
	files    []string
}

func fileCommand(use, short string, takes cobra.PositionalArgs, find contextFinder, run func(fileCall) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	addTeamFlag(cmd)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if takes(cmd, args) != nil {
			return fmt.Errorf("type it as: %s %s", cmd.Parent().CommandPath(), use)
		}
		return nil
	}
	cmd.ValidArgsFunction = nameThen(library.Context, cobra.ShellCompDirectiveDefault)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withOperator(cmd, func(a *app.App, operator fabric.Operator) error {
			item, err := find(cmd.Context(), operator, args[0])
			if err != nil {
				return err
			}
			return run(fileCall{cmd, operator, a.TeamLabeller(cmd.Context())(operator.Team), item, args[1:]})
		})
	}
	return cmd
}

type contextFinder func(ctx context.Context, operator fabric.Operator, name string) (library.Item, error)

func findLive(ctx context.Context, operator fabric.Operator, name string) (library.Item, error) {
	entry, err := operator.Item(ctx, library.Context, name)
	return entry.Item, err
}

func findEvenDeleted(ctx context.Context, operator fabric.Operator, name string) (library.Item, error) {
	shelf, err := operator.Shelf(ctx)
	if err != nil {
		return library.Item{}, err
	}
	if item, err := shelf.FindOrDeleted(library.Context, name); err == nil && item.Name == name {
		return item, nil
	}
	return findLive(ctx, operator, name)
}

func attachFiles(c fileCall) error {
	var uploads []library.Upload
	for _, path := range c.files {
		uploads = append(uploads, library.Upload{Name: filepath.Base(path), Read: func(ctx context.Context) ([]byte, error) {
			content, err := readOriginal(ctx, path)
			if err != nil && ctx.Err() == nil {
				return nil, refusal.New(refusal.Invalid, "%s", text.Pathless(err))
			}
			return content, err
		}})
	}
	attached, err := c.operator.Engine.Library.Attach(c.cmd.Context(), c.operator.Actor, c.operator.Team, c.item, uploads)
	if err != nil {
		return err
	}
	skipped := 0
	for i, outcome := range attached.Outcomes {
		status, note := "added", outcome.File.Note
		switch {
		case outcome.Refusal != "":
			status = "skipped"
			note = outcome.Refusal
			skipped++
		case outcome.Unchanged:
			status = "unchanged"
		case outcome.Replaced:
			status = "replaced"
		}
		if note != "" {
			note = ": " + note
		}
		c.cmd.PrintErrf("%-9s %s%s\n", status, strconv.Quote(c.files[i]), note)
	}
	c.confirm(attached.Result)
	if skipped > 0 {
		return errors.New("skipped " + text.Count(skipped, "file") + "; each cause is given above")
	}
	return nil
}

func readOriginal(ctx context.Context, path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readAll(ctx, file, document.MaxFileBytes)
}

func detachFile(c fileCall) error {
	result, err := c.operator.Engine.Library.Detach(c.cmd.Context(), c.operator.Actor, c.operator.Team, c.item, filepath.Base(c.files[0]))
	if err == nil {
		c.confirm(result)
	}
	return err
}

func eraseFile(c fileCall) error {
	name := filepath.Base(c.files[0])
	erased, err := c.operator.Engine.Library.EraseFile(c.cmd.Context(), c.operator.Actor, c.operator.Team, c.item, name)
	if err != nil {
		return err
	}
	c.cmd.PrintErrf("Erased %s of %s. Earlier backups and exports are not changed.\n", text.Count(erased.Count, "earlier version"), text.Quote(name))
	if erased.KeptCurrent {
		c.cmd.PrintErrln("The context keeps its current file of that name.")
	}
	return nil
}

func printFiles(c fileCall) error {
	shelf, err := c.operator.Shelf(c.cmd.Context())
	if err != nil {
		return err
	}
	files, err := shelf.Files(c.cmd.Context(), c.item)
	if err != nil {
		return err
	}
	return printLines(library.FileNames(files)...)
}

func (c fileCall) confirm(result library.Result) {
	if result.Changed() {
		c.cmd.PrintErrf("Saved the context %s in the %s library as version %d, with %s.\n",
			text.Quote(result.Item.Name), c.library, result.Item.Version, text.Count(result.Item.FileCount, "file"))
	}
}
