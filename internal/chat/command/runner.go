package command

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/access"
	"github.com/parley/parley/internal/chat/consent"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/health/panics"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
)

// Runner runs commands. It is safe for concurrent use.
type Runner struct {
	Engine  *engine.Engine
	Mutes   Mutes
	Teams   locate.Teams
	Console ConsoleLinks
	Logger  *slog.Logger

	Schedules schedule.Book
}

// NewRunner returns a runner that keeps mutes and schedules in records. It has no links to the console.
func NewRunner(e *engine.Engine, records store.Records, teams locate.Teams, logger *slog.Logger) *Runner {
	return &Runner{
		Engine: e, Mutes: Mutes{Records: records}, Teams: teams, Logger: logger,
		Schedules: schedule.Book{Records: records, Library: e.Library, Teams: teams},
	}
}

// Request is one command to run, from someone whom the access check has let in.
type Request struct {
	At       locate.Location // where it was typed
	Caller   adapters.Person
	Standing access.Standing
	// Line is the command as typed, without the prefix. A platform that has parsed
	// it already gives its path here, and Args.
	Line   string
	Args   map[string]string
	Prefix string // how a command starts there, such as "/parley " or "!"

	Adapter *platform.Adapter // nil outside chat
	// Queued is set if the command came through the queue, and so holds its session.
	Queued bool
	// Sent is the platform's time of a command that came as a message.
	Sent time.Time
	// Message is that message's identity.
	Message string
	// Share is set if the operator has said that what they save is for every team.
	Share bool
	// These are as in platform.Call.
	Files     []adapters.File
	Turn      string
	FormLimit int
	FormState string
}

// Result is what a command has to say, in Markdown. It is kept in checkpoints.
type Result struct {
	// Text is for the caller alone.
	Text string `json:"text,omitempty"`
	// Announcement is for everyone in the place, when something shared changed.
	// It says all that Text does.
	Announcement string `json:"announcement,omitempty"`
	// Question, if set, is to be asked of the model as the caller's message.
	Question *Question `json:"question,omitempty"`

	// Confidential is set if nobody else may read Text, even where a reply is otherwise overheard.
	Confidential bool `json:"confidential,omitempty"`
	// Secret, if set, is whispered in place of Text. It is never stored, so a successor shows Text.
	Secret string `json:"-"`
	// Checks, if set, is the context whose checks are to be queued for the caller.
	Checks *library.Ref `json:"-"`
	// Decision, if set, is to be queued as the caller's.
	Decision *consent.Decision `json:"-"`
	// Withdraws is set if the command puts an end to the requests for approval that it covers.
	Withdraws consent.Cause `json:"-"`

	// Failed is set if Text says why the command was not carried out.
	Failed bool `json:"-"`

	Form     *platform.Form        `json:"-"`
	Comment  *platform.CommentForm `json:"-"`
	Menu     *platform.Menu        `json:"-"`
	Document *platform.Document    `json:"-"`
}

// Run never fails: a refusal comes back as text, and any other error, or a
// panic, as a reference to its log line.
func (r *Runner) Run(ctx context.Context, request Request) Result {
	c, result, err := r.attempt(ctx, request)
	if err == nil {
		return result
	}
	refused, isRefusal := refusal.From(err)
	if !isRefusal {
		ref := engine.NewRef()
		r.Logger.Error("command failed", "ref", ref, "command", c.spec.Path, "error", err)
		result = failureWithText(c, platform.FaultNote(ref))
		result.Failed = true
		return result
	}
	// A full stop may be part of a name, so it is dropped only once that has failed.
	unpunctuated := request
	unpunctuated.Line = strings.TrimRight(strings.TrimSpace(request.Line), endMarks)
	if refused.Kind != refusal.Conflict && !c.spec.takesBody() && unpunctuated.Line != request.Line {
		if _, result, err := r.attempt(ctx, unpunctuated); err == nil {
			return result
		}
	}
	result = failureWithText(c, refused.Message)
	result.Failed = true
	if mayBeQuestion(c) {
		result.Text += "\n\n" + askHint(c)
	}
	return result
}

// attempt parses a request, checks the caller's role and runs the command. It
// returns a call even with an error.
func (r *Runner) attempt(ctx context.Context, request Request) (c *call, result Result, err error) {
	commands := newTable(r)
	c = newCall(request, Spec{}, nil)
	err = panics.Catch(func() (err error) {
		if c.spec, c.args, err = commands.parse(request); err != nil {
			return err
		}
		if request.Args == nil {
			c.nameChannels()
		}
		if err := (shelves{r.Engine.Library}).authorize(ctx, c); err != nil {
			return err
		}
		result, err = commands.run(ctx, c)
		return err
	})
	return c, result, err
}

func (t table) run(ctx context.Context, c *call) (Result, error) {
	if err := c.checkPlace(c.spec); err != nil {
		return Result{}, err
	}
	for _, arg := range c.spec.Args {
		if arg.Menu && c.args[arg.Name] == "" {
			return t.offerMenu(ctx, c, arg)
		}
	}
	return c.spec.run(ctx, c)
}

// offerMenu answers a command whose choice was left out. Where no menu can be
// shown, the list serves.
func (t table) offerMenu(ctx context.Context, c *call, arg Arg) (Result, error) {
	group, _ := cutWord(c.spec.Path)
	listing, _, err := t.lookUp(group+" list", c.prefix)
	if err != nil {
		return Result{}, err
	}
	result, err := listing.run(ctx, c)
	result.Menu = &platform.Menu{Path: c.spec.Path, Argument: arg.Name, Prompt: "Pick a " + group}
	return result, err
}
