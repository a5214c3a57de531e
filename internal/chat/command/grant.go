package command

import (
	"context"
	"regexp"
	"strings"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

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
	if name := c.resolveMentions(ctx, c.args["who"]); name != c.args["who"] {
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
