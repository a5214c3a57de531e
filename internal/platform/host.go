package platform

import (
	"context"

	"github.com/parley/parley/adapters"
)

// Host is the bot as the built-in adapters see it. The Inbox that the bot
// passes to Run is a Host.
type Host interface {
	adapters.Inbox
	// Command runs a slash command at once and returns what to show the caller.
	// It may outlast the platform's deadline, so acknowledge first. Failures come
	// back as text that is safe to show.
	Command(ctx context.Context, call Call) Response
}

// Call is one use of a slash command.
type Call struct {
	ID     string // unique to this use
	Place  adapters.Place
	Caller adapters.Person
	// Line is what followed "/parley", as the person typed it.
	Line string
}

// Response is shown to the caller alone.
type Response struct {
	// Text is Markdown, for the adapter to pass through Render. If it is empty
	// there is nothing to show.
	Text string
}
