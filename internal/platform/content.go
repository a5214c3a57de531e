package platform

import (
	"context"

	"github.com/parley/parley/adapters"
)

// Downloader fetches attachments, from the platform's own hosts alone.
type Downloader interface {
	// Download returns the file's bytes. If it has more than limit, or cannot be
	// had for a reason that the person can act on, the error is a RefusedError.
	Download(ctx context.Context, file adapters.File, limit int) ([]byte, error)
}

// Historian reads what was said in a thread.
type Historian interface {
	// History returns the latest messages of span, oldest first. The message that
	// a thread was opened on is its first, even before the thread exists.
	History(ctx context.Context, place adapters.Place, span Span) ([]Said, error)
}

// Span bounds a history by message IDs, which it excludes. Either may be empty.
type Span struct {
	After, Before string
	Limit         int
	// KeepFirst keeps a thread's first message, if the bounds allow it, past Limit.
	KeepFirst bool
}

// Said is a message in a history. A bot's has its text from wherever in the
// payload that sits, and its name as the author's.
type Said struct {
	adapters.Message
	Bot bool
	Own bool // posted by this bot
}

// Uploader gives a file to one person, privately. Its errors are those of Send.
type Uploader interface {
	Upload(ctx context.Context, place adapters.Place, to adapters.Person, document Document) error
}

// Document is a file to hand out.
type Document struct {
	Name    string `json:"name"`
	Content []byte `json:"content"`
}

// Resolver makes a message readable to a model. The text of a received message
// keeps the platform's markup for mentions, which commands need.
type Resolver interface {
	// Resolve replaces the mentions of people, groups and channels with @name and
	// #name. One that cannot be looked up keeps its ID.
	Resolve(ctx context.Context, place adapters.Place, text string) string
}

// Linker finds the message behind a link that someone copied. It needs no Run.
type Linker interface {
	// Link returns the Place and ID that Receive was given for that message. The ID
	// is empty if the link is not one of this platform's.
	Link(ctx context.Context, link string) (place adapters.Place, id string, err error)
}
