package command

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

func (s shelves) rename(ctx context.Context, c *call, shelf *library.Shelf, item library.Item) (Result, error) {
	renamed, err := s.library.Rename(ctx, c.actor(), c.at.Team, item, c.args["new"], library.AnyCase)
	if err != nil {
		return Result{}, err
	}
	confirmation := markdown.Code(item.Name) + " is now " + markdown.Code(renamed.Item.Name) + ". Its picks, defaults and locks follow it."
	if shelf.IsConfigured(item) && text.Fold(renamed.Item.Name) != text.Fold(s.library.DefaultContext) {
		confirmation += " The configuration's default goes by name, so whoever runs Parley must change " + markdown.Code("default_context") + "."
	}
	if len(renamed.Shelf.Hidden(renamed.Item)) == 0 {
		confirmation += noteOnItemTakingName(shelf, item)
	}
	return Result{Text: confirmation + noteOnDeletedNamesake(renamed.Shelf, renamed.Item)}, nil
}

func (s shelves) delete(ctx context.Context, c *call, shelf *library.Shelf, item library.Item) (Result, error) {
	uses, err := shelf.Uses(ctx, item)
	if err != nil {
		return Result{}, err
	}
	deleted, err := s.library.Delete(ctx, c.actor(), c.at.Team, item)
	if err != nil {
		return Result{}, err
	}
	report := "Deleted the " + string(item.Kind) + " " + markdown.Code(item.Name) + "." + noteOnItemTakingName(shelf, item)
	switch {
	case deleted.Item.Fallback != library.Ref{}:
		report += " That one now applies wherever this was in use."
	case item.Kind == library.Context:
		report += " " + describePicks(uses)
	}
	return Result{Text: report + "\n\nTo restore it, type " + rollbackLine(c, item, strconv.Itoa(item.Version)) + "."}, nil
}

// noteOnItemTakingName names the item that takes a name back, if there is one.
func noteOnItemTakingName(shelf *library.Shelf, item library.Item) string {
	hidden := shelf.Hidden(item)
	if len(hidden) == 0 {
		return ""
	}
	return " It no longer hides " + markdown.Code(hidden[0].Name) + origin(shelf, hidden[0]) + "."
}

func describePicks(uses []library.Uses) string {
	var sessions, people int
	for _, team := range uses {
		sessions += team.Sessions
		people += team.People
	}
	var lines []string
	if sessions > 0 {
		lines = append(lines, "picked in "+text.Count(sessions, "conversation"))
	}
	if people > 0 {
		lines = append(lines, text.Count(people, "personal pick")+" in channels")
	}
	if len(lines) == 0 {
		return "It was not in use."
	}
	return "Where it was in use, the next context in line applies, and answers say so. It was:\n- " + strings.Join(lines, "\n- ")
}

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
	return Result{Text: fmt.Sprintf("Restored version %d of %s as version %d.%s", number, markdown.Code(restored.Item.Name), restored.Item.Version, describeRollback(c, restored)+describeLostFiles(c, restored))}, err
}

// noteOnDeletedNamesake names the deleted item that last had this one's name, if there is one.
func noteOnDeletedNamesake(shelf *library.Shelf, item library.Item) string {
	former := shelf.Displaced(item)
	if former == "" {
		return ""
	}
	return " A deleted " + string(item.Kind) + " had that name, and can be restored as " + markdown.Code(former) + "."
}

// mention matches a person, user group or role as either platform sends one, or
// a bare ID.
var mention = regexp.MustCompile(`^(?:<(?:@[!&]?|!subteam\^)([A-Z0-9]+)(?:\|[^>]*)?>|([A-Z]*[0-9][A-Z0-9]*))$`)

func (s shelves) grant(ctx context.Context, c *call) (Result, error) {
	return s.changeEditors(ctx, c, s.library.Grant, " can now edit ")
}

func (s shelves) revoke(ctx context.Context, c *call) (Result, error) {
	return s.changeEditors(ctx, c, s.library.Revoke, " no longer has a grant for ")
}

type editorChange func(context.Context, library.Actor, string, library.Item, library.Editor) error

func (s shelves) changeEditors(ctx context.Context, c *call, apply editorChange, verb string) (Result, error) {
	match := mention.FindStringSubmatch(c.args["who"])
	if match == nil || c.at.Platform == "" {
		return Result{}, refusal.New(refusal.Invalid, "%s is not one person, group or role. In chat, type @ and pick from the list, or give the ID.", text.Quote(c.args["who"]))
	}
	_, item, err := s.find(ctx, c, c.args["name"])
	if err != nil {
		return Result{}, err
	}
	editor := library.Editor{Platform: c.at.Platform, ID: match[1] + match[2]}
	who := markdown.Code(editor.ID)
	if name := c.resolve(ctx, c.args["who"]); name != c.args["who"] {
		who = markdown.Escape(name) + " (" + who + ")"
	}
	return Result{Text: who + verb + markdown.Code(item.Name) + "."}, apply(ctx, c.actor(), c.at.Team, item, editor)
}

// listEditors gives the IDs, which revoke takes.
func listEditors(editors []library.Editor) string {
	ids := make([]string, len(editors))
	for i, editor := range editors {
		ids[i] = markdown.Code(editor.ID) + " on " + editor.Platform
	}
	return strings.Join(ids, ", ")
}
