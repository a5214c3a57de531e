package platform

import (
	"context"
	"strings"

	"github.com/parley/parley/adapters"
)

const (
	// MaxMessages is the most messages that one answer takes. A longer one is a file.
	MaxMessages = 20
	// SentPrivatelyAsFile stands in for a longer answer that only the asker may see.
	SentPrivatelyAsFile = "This is too long for chat, so it is a file in your direct messages."
	// PreviewMark ends the text of a preview.
	PreviewMark = "…"
)

// IsPreview reports whether a message's text ends as a preview does, in code or not.
func IsPreview(text string) bool {
	return strings.HasSuffix(strings.TrimRight(text, "`\n"), PreviewMark)
}

// Finder does the search that Post.Repeat asks for as a call of its own. The bot then
// searches once however often the post is tried, and can tell a limit on reading
// from one on posting. Its errors are those of Send.
type Finder interface {
	// FindReply returns the message with post's key, or nothing. If post has no
	// Text, the later messages of the same reply follow, oldest first.
	FindReply(ctx context.Context, post adapters.Post) ([]Found, error)
}

// Found is one of the bot's own messages.
type Found struct {
	ID      string
	Preview bool
	// Covers is the message's Extras.Covers, on a platform that can keep it.
	Covers string
}

// PostPooler tells which posts share a rate limit. Without it, those of a channel do.
type PostPooler interface {
	// PostPool names the limit that a new message would count against now. It does not block.
	PostPool(post adapters.Post) string
}

// FileSender posts a file as a part of a reply. Its errors are those of Send.
type FileSender interface {
	// SendFile tries once, and returns an ID that Delete takes.
	SendFile(ctx context.Context, file FilePost) (id string, err error)
	// FindFile returns the ID of an earlier try, known by the file's name, or "".
	FindFile(ctx context.Context, file FilePost) (id string, err error)
}

// FilePost is a file for a reply. Its name is used by no other reply.
type FilePost struct {
	Document
	Place adapters.Place
	// Key and Asked are as in adapters.Post.
	Key   string
	Asked *adapters.Message
	// Only, if set, gets the file in a direct message. Only a Whisperer must then give its ID.
	Only adapters.Person
}

// Indicator shows the asker that an answer is on its way.
type Indicator interface {
	// Acknowledge shows that a message was taken, when the answer is not immediate.
	Acknowledge(ctx context.Context, message adapters.Message) error
	// Typing is called about every eight seconds until the reply's first message is posted.
	Typing(ctx context.Context, place adapters.Place, asked adapters.Message) error
}

// Pacer tells how fast messages may be edited. Without it there are no previews.
type Pacer interface {
	EditBudget(place adapters.Place) Budget
}

// RichSender sends a piece with extras. The bot calls it in place of Send, whose
// contract it keeps. An edit replaces the extras too: one with no button removes it.
type RichSender interface {
	SendRich(ctx context.Context, post adapters.Post, extras Extras) (id string, err error)
}

// Extras is what a piece can have besides its text.
type Extras struct {
	Button Button
	// Beside is a second button, for a choice of two.
	Beside Button
	// Up and Down mark an answer as helpful or not.
	Up, Down Button
	// Partial is set on a preview, and not on the piece's final text.
	Partial bool
	// Draft is set on a preview that fits in one piece: the Markdown so far, as the
	// model wrote it. It extends the last Draft of this process, so a platform that
	// streams can append the difference.
	Draft string
	// Covers is set on the last message of an answer to several messages. It has the refs of those
	// besides Post.Asked, with spaces between. A Finder keeps it with the message, unseen, if it can.
	Covers string
}

// Buttons returns those that are set, from left to right.
func (e Extras) Buttons() (buttons []Button) {
	for _, button := range [...]Button{e.Button, e.Beside, e.Up, e.Down} {
		if button.Label != "" {
			buttons = append(buttons, button)
		}
	}
	return buttons
}

// Button runs a command for whoever presses it. The zero value is no button.
type Button struct {
	Label string
	Path  string
	Turn  string // the turn or the request that it is about: at most 32 letters and digits
}

// Whisperer shows one piece from Render to one person alone. Its errors are
// those of Send.
type Whisperer interface {
	Whisper(ctx context.Context, place adapters.Place, to adapters.Person, text string) error
}
