package command

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/internal/chat/consent"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/forget"
	"github.com/parley/parley/internal/session/manage"
	"github.com/parley/parley/internal/text"
)

// A printed history stops at either bound, which keeps it to a few messages.
const (
	printedTurns = 50
	printedBytes = 14000
)

// exportedBytes is below what either platform takes as a file.
const exportedBytes = 8 << 20

// sessionCommands show and remove history.
type sessionCommands struct {
	engine    *engine.Engine
	schedules schedule.Book
	logger    *slog.Logger
}

func (h sessionCommands) printSession(ctx context.Context, c *call) (Result, error) {
	view, err := h.engine.Manage.Open(ctx, c.actor(), c.at, printedTurns)
	if err != nil {
		return Result{}, err
	}
	stored := storedTurns(view)
	if stored == 0 {
		return Result{Text: "There is no history here yet."}, nil
	}
	var printed []string
	size := 0
	for _, turn := range slices.Backward(view.Tail) {
		if turn.Outcome == session.Removed {
			continue
		}
		lines := transcribe(turn)
		size += len(lines)
		if size > printedBytes && len(printed) > 0 {
			break
		}
		printed = append(printed, lines)
	}
	slices.Reverse(printed)
	heading := text.Count(stored, "turn") + ":"
	if len(printed) < stored {
		heading = fmt.Sprintf("The last %d of %s", len(printed), heading)
	}
	return Result{Text: heading + "\n\n" + markdown.Fence(strings.Join(printed, "\n"))}, nil
}

// storedTurns leaves out the gaps that retries and deletions have left in a view's tail.
func storedTurns(view session.View) int {
	count := view.Length
	for _, turn := range view.Tail {
		if turn.Outcome == session.Removed {
			count--
		}
	}
	return count
}

func transcribe(turn session.Turn) string {
	lines := turn.Transcript()
	for _, call := range turn.CallLines() {
		lines += "(" + call + ")\n"
	}
	if turn.Outcome == session.Answered {
		return lines
	}
	return fmt.Sprintf("%s(%s: the model does not see this turn)\n", lines, turn.Outcome)
}

func (h sessionCommands) exportSession(ctx context.Context, c *call) (Result, error) {
	view, err := h.engine.Manage.Open(ctx, c.actor(), c.at, 0)
	if err != nil {
		return Result{}, err
	}
	var out bytes.Buffer
	if state := h.engine.StateOf(view.Head); len(state) > 0 {
		fmt.Fprintf(&out, "State: %s\n\n", state)
	}
	exported := 0
	for turn, err := range h.engine.Sessions.Turns(ctx, c.at.Address, 0) {
		if err != nil {
			return Result{}, err
		}
		if turn.Outcome == session.Removed {
			continue
		}
		exported++
		fmt.Fprintf(&out, "--- %s\n%s\n", turn.At.Format(time.RFC3339), transcribe(turn))
		if out.Len() > exportedBytes {
			return Result{}, refusal.New(refusal.TooLarge, "This history is over the %d MiB that I can send. Whoever runs Parley can export it.", exportedBytes>>20)
		}
	}
	if out.Len() == 0 {
		return Result{Text: "There is no history here yet."}, nil
	}
	return Result{
		Text:     "I have sent you this conversation's " + text.Count(exported, "turn") + " as a file.",
		Document: &platform.Document{Name: "parley-session-" + time.Now().UTC().Format(time.DateOnly) + ".txt", Content: out.Bytes()},
	}, nil
}

func (h sessionCommands) resetSession(ctx context.Context, c *call) (Result, error) {
	err := managerFor(h.engine, c).Reset(ctx, c.actor(), c.at)
	result := c.changed("The history of this thread is forgotten. The context and the shared state stay as they were.")
	if manage.ResetsWhole(c.at) {
		result = c.changed("The history of " + c.reach() + " is forgotten, and the state is cleared. The context stays as it was.")
	}
	result.Withdraws = consent.Reset
	return result, err
}

// holdPatience is how long a command waits for a running answer.
const holdPatience = 20 * time.Second

// managerFor returns a manager that waits for a running answer only as long as a person
// will. A command from the queue holds its session already.
func managerFor(e *engine.Engine, c *call) manage.Manager {
	manager := e.Manage
	manager.Hold = func(ctx context.Context, id string, do func(context.Context) error) error {
		if c.request.Queued {
			return do(ctx)
		}
		busy := refusal.New(refusal.Conflict, "Nothing was changed: an answer is being written here. Try again when it has ended.")
		ctx, cancel := context.WithTimeoutCause(ctx, holdPatience, busy)
		defer cancel()
		return e.Hold(ctx, id, do)
	}
	return manager
}

// ForgetsIn returns the one workspace that the caller's forget-me holds in. It is empty, for the
// whole platform, unless other workspaces have apps of their own.
func (r Request) ForgetsIn() string {
	if !r.Adapter.HasSiblings() {
		return ""
	}
	return r.At.Place.Workspace
}

func (h sessionCommands) forgetMe(ctx context.Context, c *call) (Result, error) {
	if !strings.EqualFold(strings.TrimRight(c.args["confirm"], endMarks), "confirm") {
		var reach string
		if c.request.ForgetsIn() != "" {
			reach = "It does not reach the app of another workspace, even in a channel that we share: ask that one too. "
		}
		return Result{Text: "This removes from my store your messages and files, my answers to them, your schedules, and our direct conversations. " + reach +
			"It cannot be undone, and what is posted in chat stays there. So does a question that an admin kept as a test after feedback, without your name. " +
			"To go ahead, type " + c.typed("forget-me confirm") + "."}, nil
	}
	order := forget.Order{Platform: c.at.Platform, Person: c.caller.ID, Given: cmp.Or(c.request.Sent, time.Now())}
	order.Workspace = c.request.ForgetsIn()
	removed, err := h.engine.Manage.ForgetPerson(ctx, order, c.at)
	schedules, schedulesErr := h.schedules.Forget(ctx, order)
	err = cmp.Or(err, schedulesErr)
	h.logger.Info("forgot a person", "platform", c.at.Platform, "turns", removed.Turns, "direct", removed.Direct, "complete", err == nil)
	report := "I have removed " + text.Count(removed.Direct, "direct conversation") + ", and your messages from " + text.Count(removed.Turns, "turn") + " elsewhere."
	if schedules > 0 {
		report += " I have also removed " + text.Count(schedules, "schedule") + " of yours."
	}
	return Result{Withdraws: consent.Forgotten, Text: report}, err
}
