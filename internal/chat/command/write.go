package command

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/text"
)

// writeCommands save the text of a context or a pattern.
type writeCommands struct {
	shelves shelves
	teams   locate.Teams
}

// set saves a text given inline, in a file or in a form. With none, it opens a form.
func (h writeCommands) set(ctx context.Context, c *call) (Result, error) {
	name, err := library.CleanName(c.args["name"])
	if err != nil {
		return Result{}, err
	}
	shelf, item, err := h.shelves.find(ctx, c, name)
	if refusal.Is(err, refusal.NotFound) {
		item = library.Item{Kind: c.spec.kind(), Name: name}
	} else if err != nil {
		return Result{}, err
	}
	body, err := givenText(ctx, c)
	switch {
	case err != nil:
		return Result{}, err
	case body == "" && c.request.FormState == "":
		return offerForm(ctx, c, shelf, item)
	case body == "":
		return Result{}, refusal.New(refusal.Invalid, "Not saved: the text is empty.")
	}
	return h.save(ctx, c, shelf, item, body)
}

// givenText is the text that came with the command, inline or as its one attachment.
func givenText(ctx context.Context, c *call) (string, error) {
	switch {
	case len(c.request.Files) == 0:
		return c.args["text"], nil
	case len(c.request.Files) > 1 || c.args["text"] != "":
		return "", refusal.New(refusal.Invalid, "Not saved: give either a text or one attached file.")
	case c.request.Adapter.Downloader == nil:
		return "", refusal.New(refusal.Invalid, "Not saved: I cannot read attachments here.")
	}
	file := c.request.Files[0]
	// UTF-16 takes up to twice the room that the stored text will.
	const maxFileBytes = 2*library.MaxTextBytes + 2
	if file.Size > maxFileBytes {
		return "", refusal.New(refusal.TooLarge, "A %s can have at most %d KiB; %s has %d KiB.", c.spec.kind(), library.MaxTextBytes>>10, text.Quote(file.Name), file.Size>>10)
	}
	data, err := c.request.Adapter.Downloader.Download(ctx, file, maxFileBytes)
	if refused, ok := errors.AsType[*adapters.RefusedError](err); ok {
		return "", refusal.New(refusal.Invalid, "Not saved: I could not read %s. %s", text.Quote(file.Name), refused.Reason)
	} else if err != nil {
		return "", err
	}
	body, err := text.Decode(data)
	if err != nil {
		return "", refusal.New(refusal.Invalid, "Not saved: %s is not a plain text file in UTF-8 or UTF-16 (%v).", text.Quote(file.Name), err)
	}
	if strings.TrimSpace(body) == "" {
		return "", refusal.New(refusal.Invalid, "Not saved: %s is empty.", text.Quote(file.Name))
	}
	return body, nil
}

// save stores body over the version that the editor saw: the one in the form,
// or else the one just looked up.
func (h writeCommands) save(ctx context.Context, c *call, shelf *library.Shelf, item library.Item, body string) (Result, error) {
	draft := library.Draft{Kind: item.Kind, Name: item.Name, Text: body, Share: c.request.Share}
	if shelf.Owns(item) {
		draft.Base = item.Version
	}
	if c.request.FormState != "" {
		c.retryState = formState(shelf, item)
		id, version, _ := strings.Cut(c.request.FormState, ":")
		switch {
		case id == item.ID:
			draft.Base, _ = strconv.Atoi(version)
		case shelf.Owns(item):
			return Result{}, refusal.New(refusal.Conflict, "Not saved: a %s named %s exists already, at version %d.", item.Kind, text.Quote(item.Name), item.Version)
		case id != "":
			return Result{}, refusal.New(refusal.Conflict, "Not saved: the %s that you were editing has been deleted, or is not named %s.", item.Kind, text.Quote(item.Name))
		}
	}
	result, err := h.shelves.library.Save(ctx, c.actor(), c.at.Team, draft)
	if err != nil {
		return Result{}, err
	}
	saved := result.Item
	name := markdown.Code(saved.Name)
	if !result.Changed() {
		return Result{Text: fmt.Sprintf("%s already has that text, as version %d.", name, saved.Version)}, nil
	}
	confirmation := fmt.Sprintf("Saved the %s %s as version %d. It applies from the next turn, wherever it is used.", saved.Kind, name, saved.Version)
	if result.Was.ID == "" {
		confirmation += noteOnDeletedNamesake(result.Shelf, saved)
		if !c.mayShow(saved) {
			confirmation += " Only those in its audience can use it."
		} else if !saved.Equal(library.Equipment{}) || len(item.Tools) > 0 {
			confirmation += " It has " + describeTools(saved.Equipment) + ", and is for " + describeAudience(c, saved.Audience) + "."
		}
	}
	if item.ID != "" && !shelf.Owns(item) {
		confirmation += " For this team it hides " + name + origin(shelf, item) + "."
	}
	if c.at.Team == library.Global {
		confirmation += " It reaches " + markdown.Escape(shelf.Reach(saved, h.teams.Name)) + "."
	}
	if saved.Unshared {
		confirmation += " To share it with every team, save it in " + markdown.Code("parley chat --team global") + "."
	}
	confirmation += "\n\nIt begins: " + markdown.Escape(text.Quote(body))
	return Result{Text: confirmation + "\n\n" + undoHint(c, item, saved)}, nil
}

// undoHint says how to take back a save. A name of two words without quotes saves
// under the first, and the text's beginning is what shows that.
func undoHint(c *call, before, saved library.Item) string {
	undo := c.typed(string(saved.Kind) + " delete " + asTyped(saved.Name))
	if before.ID == saved.ID {
		undo = rollbackLine(c, saved, strconv.Itoa(saved.Version-1))
	}
	hint := "To undo this, type " + undo + "."
	if c.request.Args == nil && c.args["text"] != "" && asTyped(saved.Name) == saved.Name {
		hint += " A name with spaces needs quotes."
	}
	return hint
}
