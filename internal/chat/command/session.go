package command

import (
	"bytes"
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
	result := c.confirmChange("The history of this thread is forgotten. The context and the shared state stay as they were.")
	if manage.ResetsWhole(c.at) {
		result = c.confirmChange("The history of " + c.sessionInWords() + " is forgotten, and the state is cleared. The context stays as it was.")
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
