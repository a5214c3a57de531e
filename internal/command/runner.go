package command

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/locate"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
)

// Runner runs commands. It is safe for concurrent use.
type Runner struct {
	Engine *engine.Engine
	Logger *slog.Logger
}

// Request is one command to run.
type Request struct {
	At     locate.Location // where it was typed
	Caller adapters.Person
	// Line is the command as typed, without the prefix. A platform that has parsed
	// it already gives its path here, and Args.
	Line   string
	Args   map[string]string
	Prefix string // how a command starts there, such as "/parley " or "!"
}

// Result is what a command has to say, in Markdown.
type Result struct {
	// Text is for the caller alone.
	Text string `json:"text,omitempty"`
	// Announcement is for everyone in the place, when something shared changed.
	// It says all that Text does.
	Announcement string `json:"announcement,omitempty"`
	// Question, if set, is to be asked of the model as the caller's message.
	Question string `json:"question,omitempty"`
}

// call is a command in progress.
type call struct {
	*Runner
	Request
	args map[string]string
}

// Run never fails: a refusal comes back as text, and any other error as a
// reference to its log line.
func (r *Runner) Run(ctx context.Context, request Request) Result {
	spec, args, err := parse(request)
	var result Result
	if err == nil {
		result, err = spec.run(&call{Runner: r, Request: request, args: args}, ctx)
	}
	if err == nil {
		return result
	}
	if refused, ok := refusal.From(err); ok {
		return Result{Text: markdown.Escape(refused.Message)}
	}
	ref := engine.NewRef()
	r.Logger.Error("command failed", "ref", ref, "command", spec.Path, "error", err)
	return Result{Text: "That did not work, because of a fault on Parley's side. Please try again. (ref " + ref + ")"}
}

// typed shows a command as the caller would type it.
func (c *call) typed(line string) string { return markdown.Code(c.Prefix + line) }

// changed confirms a change, and announces it if others share the place.
func (c *call) changed(confirmation string) Result {
	result := Result{Text: confirmation}
	if c.At.Extent != locate.Direct && c.At.Extent != locate.Named {
		result.Announcement = confirmation + " (By " + markdown.Escape(cmp.Or(c.Caller.Name, c.Caller.ID)) + ".)"
	}
	return result
}

// reach names what the session here covers.
func (c *call) reach() string {
	switch c.At.Extent {
	case locate.WholeChannel:
		return "this channel and its threads"
	case locate.Direct:
		return "this direct conversation"
	case locate.Named:
		return "this session"
	default:
		return "this thread"
	}
}

// view reads the session here. Where there is none, it is empty.
func (c *call) view(ctx context.Context) (session.View, error) {
	if c.At.Extent == locate.None {
		return session.View{}, nil
	}
	return c.Engine.Read(ctx, c.At.Address)
}

// setup is what would apply if the caller asked here now.
func (c *call) setup(ctx context.Context) (engine.Setup, session.View, error) {
	view, err := c.view(ctx)
	if err != nil {
		return engine.Setup{}, view, err
	}
	if c.At.OpensThreads {
		view.Own = session.Thread{}
	}
	setup, err := c.Engine.Setup(ctx, c.At, view, c.Caller.ID)
	return setup, view, err
}

// update changes the session here.
func (c *call) update(ctx context.Context, change func(*session.Edit) error) error {
	return c.Engine.Sessions.Update(ctx, c.At.Address, 0, func(edit *session.Edit) error {
		c.At.Stamp(&edit.Head)
		return change(edit)
	})
}

// needSession refuses a command that makes no sense at a channel's top level.
func (c *call) needSession(path string) error {
	if c.At.Extent != locate.None {
		return nil
	}
	return refusal.New(refusal.Invalid, "Each thread here is its own session. In the thread that you mean, mention me with: !%s", path)
}
