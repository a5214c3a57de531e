package slack

import (
	"encoding/json"
	"strings"
	"unicode/utf16"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

// Slack's limits, in characters.
const (
	formLimit    = 3000
	sectionLimit = 3000
	titleLimit   = 24
	labelLimit   = 75
)

// The blocks that take input. A modal that is open during a deploy is submitted to
// the next version, so these names and the fields of modalMetadata must stay.
const (
	nameField   = "name"
	textField   = "text"
	choiceField = "choice"
	fieldAction = "value"
)

// patternPath is the one command whose menu also takes a text.
const patternPath = "pattern run"

// modalMetadata travels with a modal, so any instance can take
// the submission. The person's client can read it: it holds no credential.
type modalMetadata struct {
	Place   adapters.Place `json:"place"`
	Command string         `json:"command,omitempty"`
	Path    string         `json:"path"`
	State   string         `json:"state,omitempty"`    // of a form
	Choice  string         `json:"argument,omitempty"` // of a menu
	Comment bool           `json:"comment,omitempty"`  // set for a comment on a vote
}

// modalFor is nil for a response with neither a form nor a menu.
func modalFor(call platform.Call, response platform.Response) *slackapi.ModalViewRequest {
	about := modalMetadata{Place: call.Place, Command: call.Name}
	if form := response.Form; form != nil {
		about.Path = form.Path
		about.State = form.State
		return about.inputModal(form.Title, "Save", formBlocks(form))
	}
	if form := response.Comment; form != nil {
		about.Path = form.Path
		about.State = form.State
		about.Comment = true
		view := about.inputModal(commentTitle, "Send", commentBlocks(form))
		view.Close = plainText("Close", titleLimit) // closing it does not cancel the vote
		return view
	}
	if menu := response.Menu; menu != nil {
		about.Path = menu.Path
		about.Choice = menu.Argument
		return about.inputModal(menu.Prompt, "OK", menuBlocks(menu))
	}
	return nil
}

func (p modalMetadata) inputModal(title, submit string, blocks []slackapi.Block) *slackapi.ModalViewRequest {
	encoded, _ := json.Marshal(p) // it holds only strings and booleans
	view := modal(title, "Cancel", blocks)
	view.Submit = plainText(submit, titleLimit)
	view.PrivateMetadata = string(encoded)
	return view
}

func modal(title, dismiss string, blocks []slackapi.Block) *slackapi.ModalViewRequest {
	return &slackapi.ModalViewRequest{
		Type: slackapi.VTModal, Title: plainText(title, titleLimit), Close: plainText(dismiss, titleLimit),
		Blocks: slackapi.Blocks{BlockSet: blocks},
	}
}

func formBlocks(form *platform.Form) (blocks []slackapi.Block) {
	if form.Notice != "" {
		blocks = append(blocks, slackapi.NewSectionBlock(plainText("⚠️ "+form.Notice, sectionLimit), nil, nil))
	}
	name := slackapi.NewPlainTextInputBlockElement(nil, fieldAction).WithInitialValue(form.Name)
	return append(blocks, input(nameField, "Name", name), input(textField, "Text", textArea(form.Text)))
}

func menuBlocks(menu *platform.Menu) []slackapi.Block {
	choice := slackapi.NewOptionsSelectBlockElement(slackapi.OptTypeExternal, plainText("Type to search", labelLimit), fieldAction)
	choice.MinQueryLength = new(0)
	blocks := []slackapi.Block{input(choiceField, menu.Prompt, choice)}
	if menu.Path == patternPath {
		pairs := input(textField, "KEY=VALUE pairs", textArea(""))
		pairs.Hint = plainText("Add a text after them to apply the pattern to that, in place of the thread.", sectionLimit)
		blocks = append(blocks, pairs.WithOptional(true))
	}
	return blocks
}

func input(id, label string, element slackapi.BlockElement) *slackapi.InputBlock {
	return slackapi.NewInputBlock(id, plainText(label, labelLimit), nil, element)
}

func textArea(text string) *slackapi.PlainTextInputBlockElement {
	return slackapi.NewPlainTextInputBlockElement(nil, fieldAction).WithInitialValue(text).WithMultiline(true).WithMaxLength(formLimit)
}

// sections holds pieces from Render. Verbatim keeps a plain @name from being linked.
func sections(pieces []string) []slackapi.Block {
	blocks := make([]slackapi.Block, len(pieces))
	for i, piece := range pieces {
		blocks[i] = slackapi.NewSectionBlock(&slackapi.TextBlockObject{Type: slackapi.MarkdownType, Text: piece, Verbatim: true}, nil, nil)
	}
	return blocks
}

func plainText(text string, limit int) *slackapi.TextBlockObject {
	return &slackapi.TextBlockObject{Type: slackapi.PlainTextType, Text: shorten(text, limit), Emoji: new(false)}
}

// shorten cuts from the middle, since long names tend to differ at their ends. It
// counts UTF-16 units, the larger of the two measures that Slack may use.
func shorten(text string, limit int) string {
	units := utf16.Encode([]rune(text))
	if len(units) <= limit {
		return text
	}
	end := limit / 3
	cut := string(utf16.Decode(units[:limit-end-1])) + "…" + string(utf16.Decode(units[len(units)-end:]))
	return strings.ReplaceAll(cut, "\uFFFD", "") // half of a pair
}
