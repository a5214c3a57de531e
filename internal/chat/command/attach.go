package command

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/document"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/text"
)

// fileCommands change a context's files.
type fileCommands struct {
	engine  *engine.Engine
	shelves shelves
	logger  *slog.Logger
}

// attach gives a context the files that came with the command.
func (h fileCommands) attach(ctx context.Context, c *call, shelf *library.Shelf, item library.Item) (Result, error) {
	line := "context attach " + asTyped(item.Name)
	switch {
	case c.at.Extent == locate.Named:
		return Result{Text: "In a terminal, attach files with " + markdown.Code("parley "+line+" FILE…") + ".", Failed: true}, nil
	case len(c.request.Files) == 0:
		return Result{Text: "No file came with that. Mention me with " + markdown.Code("!"+line) + " in a message, and add the files to that message. " +
			"To keep them out of a channel, send it to me directly.", Failed: true}, nil
	case c.request.Adapter.Downloader == nil:
		return Result{}, refusal.New(refusal.Invalid, "I cannot read attachments here.")
	}
	uploads := make([]library.Upload, len(c.request.Files))
	for i, file := range c.request.Files {
		uploads[i] = library.Upload{Name: file.Name, Read: func(ctx context.Context) ([]byte, error) { return h.download(ctx, c, file) }}
	}
	attached, err := h.shelves.library.Attach(ctx, c.actor(), c.at.Team, item, uploads)
	if err != nil {
		return Result{}, err
	}
	report := markdown.Code(item.Name) + " has not changed."
	if attached.Changed() {
		h.engine.IndexSoon(attached.Shelf, attached.Item)
		report = confirmFiles(shelf, item, attached.Result) + " It is for " + describeAudience(c, attached.Item.Audience) + ", and so are its files."
	}
	report += "\n"
	for _, outcome := range attached.Outcomes {
		report += "\n- " + describeOutcome(outcome)
	}
	return Result{Text: report}, nil
}

// download words its failure as a clause, so that it stops no other file.
func (h fileCommands) download(ctx context.Context, c *call, file adapters.File) ([]byte, error) {
	limit, err := document.Limit(file.Name, file.Type, int64(file.Size))
	if err != nil {
		return nil, err
	}
	original, err := c.request.Adapter.Downloader.Download(ctx, file, limit)
	if refused, ok := errors.AsType[*adapters.RefusedError](err); ok {
		return nil, refusal.New(refusal.Invalid, "%s", strings.TrimSuffix(refused.Reason, "."))
	}
	if err != nil && ctx.Err() == nil {
		h.logger.Warn("could not download a file", "error", err)
		return nil, refusal.New(refusal.Invalid, "I could not download it; attach it again")
	}
	return original, err
}

func describeOutcome(outcome library.FileOutcome) string {
	switch file := outcome.File; {
	case outcome.Refusal != "":
		return markdown.Escape("Left out " + text.Quote(file.Name) + ": " + outcome.Refusal + ".")
	case outcome.Unchanged:
		return "It already has " + describeFile(file)
	case outcome.Replaced:
		return "Replaced " + describeFile(file)
	default:
		return "Added " + describeFile(file)
	}
}

func describeFile(file library.File) string {
	return strings.TrimSpace(fmt.Sprintf("%s, %s. %s", markdown.Code(file.Name), humanize.IBytes(uint64(file.Size)), markdown.Escape(file.Note)))
}

func confirmFiles(shelf *library.Shelf, found library.Item, result library.Result) string {
	return confirmEquipment(shelf, found, result, "has "+text.Count(result.Item.FileCount, "file"))
}

func (h fileCommands) detach(ctx context.Context, c *call, shelf *library.Shelf, item library.Item) (Result, error) {
	result, err := h.shelves.library.Detach(ctx, c.actor(), c.at.Team, item, withoutLink(c.args["filename"]))
	if refusal.Is(err, refusal.NotFound) && !c.mayShow(item) { // the refusal suggests names
		err = refusal.New(refusal.NotFound, "The context has no file of that name.")
	}
	if err != nil {
		return Result{}, err
	}
	report := confirmFiles(shelf, item, result)
	if shelf.Owns(item) {
		report += " Earlier versions keep the file. To undo this, type " + rollbackLine(c, item, fmt.Sprint(result.Was.Version)) + "."
	}
	return Result{Text: report}, nil
}

// slackLink is what Slack makes of a name that looks like a domain, as "notes.md" does.
var slackLink = regexp.MustCompile(`<https?://[^<>|]*\|([^<>]*)>`)

func withoutLink(typed string) string { return slackLink.ReplaceAllString(typed, "$1") }

// fileNames lists the files of the context that the call names.
func (s shelves) fileNames(ctx context.Context, c *call) ([]string, error) {
	shelf, item, err := s.find(ctx, c, c.args["name"])
	if _, refused := refusal.From(err); refused {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	files, err := shelf.Files(ctx, item)
	// A menu takes no longer value.
	return slices.DeleteFunc(library.FileNames(files), func(name string) bool { return len([]rune(name)) > library.MaxNameLength }), err
}

// listFiles is a paragraph to follow a context's text, or empty if it has no files.
func listFiles(files []library.File) string {
	if len(files) == 0 {
		return ""
	}
	list := "\n\nIt has " + text.Count(len(files), "file") + ":"
	for i, file := range files {
		switch {
		case len(list) > maxPrinted:
			return list + fmt.Sprintf(" and %d more, which the console lists.", len(files)-i)
		case len(files) > maxSummarized:
			list += " " + markdown.Code(file.Name)
		default:
			list += "\n- " + describeFile(file)
		}
	}
	return list
}

// describeFileChanges notes, for a history, how a version's files differ from the earlier one's.
func describeFileChanges(c *call, item library.Item, version, earlier library.Version) string {
	changes := library.CompareFiles(earlier.Files, version.Files).String()
	switch {
	case changes == "":
		return ""
	case !c.mayShow(item) || earlier.Number == 0:
		return ", with " + text.Count(len(version.Files), "file")
	}
	return "; " + markdown.Escape(changes)
}

func describeRestoredFiles(c *call, restored library.Result) (note string) {
	if now := restored.Item; now.FilesDigest != restored.Was.FilesDigest {
		note = " Its files went back too, so it has " + text.Count(now.FileCount, "file") + "."
	}
	if len(restored.LostFiles) == 0 {
		return note
	}
	lost := text.Count(len(restored.LostFiles), "file")
	if c.mayShow(restored.Item) {
		lost = markdown.Escape(library.ListNames(restored.LostFiles))
	}
	return note + " It lacks " + lost + ", erased or dropped to make room for newer files."
}
