package platform

import (
	"context"

	"github.com/parley/parley/adapters"
)

// Commander runs slash commands.
type Commander interface {
	// Commands describes the command table, for a platform that registers it.
	Commands() []CommandSpec
	// Command runs a command at once and returns what to show the caller. It may
	// outlast the platform's deadline, so acknowledge first. Failures come back as
	// text that is safe to show.
	Command(ctx context.Context, call Call) Response
	// Suggest completes the argument of that name from what call holds of it so
	// far. It returns at most limit values, and none on any failure.
	Suggest(ctx context.Context, call Call, argument string, limit int) []string
}

// CommandSpec is one command.
type CommandSpec struct {
	Path      string // one word, or a group and a verb
	Summary   string // at most 100 characters
	Arguments []Argument
}

// Argument is one text argument. Optional ones come last.
type Argument struct {
	Name     string
	Summary  string
	Optional bool
	Suggests bool // Suggest can complete it
}

// Call is one use of a slash command. It has either a Line, or a Path with Args.
type Call struct {
	ID    string // unique to this use
	Place adapters.Place
	// InPlace is what a message written at Place would have.
	InPlace bool
	Caller  adapters.Person
	// Name is the slash command as it was typed; "/parley" if empty.
	Name string
	// Line is what followed the name, as the person typed it.
	Line string
	Path string
	Args map[string]string
}

// Response is shown to the caller alone.
type Response struct {
	// Text is Markdown, for the adapter to pass through Render. If it is empty
	// there is nothing to show.
	Text string
}
