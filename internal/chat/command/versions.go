package command

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

const listedVersions = 30

func (s shelves) history(ctx context.Context, c *call) (Result, error) {
	shelf, item, err := s.findOrDeleted(ctx, c)
	if err != nil {
		return Result{}, err
	}
	if !c.mayShow(item) {
		return Result{}, errOverheard
	}
	if item.Source == library.FromStarters {
		return Result{Text: markdown.Code(item.Name) + " is built in, and has one version."}, nil
	}
	versions, err := shelf.Versions(ctx, item, item.Version, listedVersions)
	var out strings.Builder
	out.WriteString(markdown.Code(item.Name) + origin(shelf, item))
	if item.Deleted {
		out.WriteString(" (deleted)")
	}
	out.WriteString(" has " + text.Count(item.Version, "version"))
	if len(versions) < item.Version {
		fmt.Fprintf(&out, ", of which the latest %d are", len(versions))
	}
	out.WriteString(":\n")
	for i, version := range versions {
		var earlier library.Version
		if i+1 < len(versions) {
			earlier = versions[i+1]
		}
		fmt.Fprintf(&out, "- Version %d, %s, by %s, %s%s\n", version.Number, version.At.Format("2006-01-02 15:04 MST"),
			markdown.Escape(cmp.Or(version.Author.Name, version.Author.ID)), text.Count(utf8.RuneCountInString(version.Text), "character"),
			describeEquipped(c, version, earlier)+describeFileChanges(c, item, version, earlier))
	}
	if len(item.Editors) > 0 {
		out.WriteString("\nIt is granted to " + listEditors(item.Editors) + ".\n")
	}
	if shelf.Owns(item) {
		out.WriteString("\nRestore one with " + rollbackLine(c, item, "VERSION") + "." + noteOnDeletedNamesake(shelf, item))
	}
	return Result{Text: out.String()}, err
}

func rollbackLine(c *call, item library.Item, version string) string {
	return c.typed(string(item.Kind) + " rollback " + asTyped(item.Name) + " " + version)
}

func (s shelves) rollback(ctx context.Context, c *call) (Result, error) {
	number, err := strconv.Atoi(strings.TrimLeft(c.args["version"], "vV#"))
	if err != nil {
		return Result{}, refusal.New(refusal.Invalid, "%s is not a version's number. If the name has spaces, put it in quotes.", text.Quote(c.args["version"]))
	}
	_, item, err := s.findOrDeleted(ctx, c)
	if err != nil {
		return Result{}, err
	}
	restored, err := s.library.Rollback(ctx, c.actor(), c.at.Team, item, number)
	return Result{Text: fmt.Sprintf("Restored version %d of %s as version %d.%s", number, markdown.Code(restored.Item.Name), restored.Item.Version, describeRollback(c, restored)+describeRestoredFiles(c, restored))}, err
}
