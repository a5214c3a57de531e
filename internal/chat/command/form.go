package command

import (
	"context"
	"fmt"
	"strconv"
	"unicode/utf16"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session/locate"
)

// formState records which version a form started from.
func formState(shelf *library.Shelf, item library.Item) string {
	if !shelf.Owns(item) {
		return ":0"
	}
	return item.ID + ":" + strconv.Itoa(item.Version)
}

// offerForm offers the item's text for editing, unless that would cut it.
func offerForm(ctx context.Context, c *call, shelf *library.Shelf, item library.Item) (result Result, err error) {
	body := ""
	if item.ID != "" {
		if body, err = shelf.Text(ctx, item); err != nil {
			return result, err
		}
	}
	set := string(item.Kind) + " set " + asTyped(item.Name)
	if c.at.Extent == locate.Named {
		result.Text = "A terminal has no form. Put the text after " + c.typed(set) + ", or save a file with " + markdown.Code("parley "+set+" FILE") + "."
		return result, nil
	}
	result.Text = "Mention me with " + markdown.Code("!"+set) + ", and put the text after it or attach it as a file."
	if item.ID != "" {
		result.Text += " To get the text as it is now, type " + c.typed(string(item.Kind)+" print "+asTyped(item.Name)) + "."
	}
	switch length := len(utf16.Encode([]rune(body))); {
	case c.request.FormLimit == 0:
		result.Text = "Only the slash command can open a form. " + result.Text
	case length > c.request.FormLimit:
		result.Text = fmt.Sprintf("%s has %d characters and a form holds %d, so it would be cut. %s", markdown.Code(item.Name), length, c.request.FormLimit, result.Text)
	default:
		result.Form = newForm(c, item.Name, body, formState(shelf, item))
	}
	return result, nil
}

func newForm(c *call, name, body, state string) *platform.Form {
	kind := string(c.spec.kind())
	return &platform.Form{Path: kind + " set", Title: "Write a " + kind, Name: name, Text: body, State: state}
}

// failureWithText says why a command failed, and hands back any text that was not saved.
// A form or a slash command leaves no copy of it in the chat.
func failureWithText(c *call, reason string) Result {
	result := Result{Text: markdown.Escape(reason)}
	body := c.args["text"]
	if c.spec.repeatsLineOnRefusal && c.prefix != "!" {
		typed := c.request.Line
		if c.request.Args != nil {
			typed = body
		}
		result.Text += "\n\nYou typed:\n\n" + markdown.Fence(typed)
	}
	if !c.spec.Form || body == "" || c.prefix == "!" {
		return result
	}
	result.Text += "\n\nYour text:\n\n" + markdown.Fence(body)
	if c.request.FormState != "" {
		result.Form = newForm(c, c.args["name"], body, c.request.FormState)
		result.Form.Notice = reason
		if c.retryState != "" && c.retryState != c.request.FormState {
			result.Form.State = c.retryState
			result.Form.Notice += " Submit again to save your text under that name all the same."
		}
	}
	return result
}
