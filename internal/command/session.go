package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/parley/parley/internal/locate"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/text"
)

// A printed history stops at either bound, which keeps it to a few messages.
const (
	printedTurns = 50
	printedBytes = 14000
)

func (c *call) printSession(ctx context.Context) (Result, error) {
	if err := c.needSession("session print"); err != nil {
		return Result{}, err
	}
	view, err := c.Engine.Sessions.Read(ctx, c.At.Address, printedTurns)
	if err != nil {
		return Result{}, err
	}
	if view.Length == 0 {
		return Result{Text: "There is no history here yet."}, nil
	}
	var printed []string
	size := 0
	for _, turn := range slices.Backward(view.Tail) {
		lines := transcribe(turn)
		if size += len(lines); size > printedBytes && len(printed) > 0 {
			break
		}
		printed = append(printed, lines)
	}
	slices.Reverse(printed)
	heading := text.Count(view.Length, "turn") + ":"
	if len(printed) < view.Length {
		heading = fmt.Sprintf("The last %d of %s", len(printed), heading)
	}
	return Result{Text: heading + "\n\n" + markdown.Fence(strings.Join(printed, "\n"))}, nil
}

func transcribe(turn session.Turn) string {
	var out strings.Builder
	for _, message := range turn.Messages {
		fmt.Fprintf(&out, "[%s] %s\n", cmp.Or(message.Author.Name, message.Author.ID, string(message.Role)), message.Text)
	}
	if turn.Outcome != session.Answered {
		fmt.Fprintf(&out, "(%s: the model does not see this turn)\n", turn.Outcome)
	}
	return out.String()
}

// resetSession forgets a whole session only when typed where the session lives.
// In one thread of a wider session it leaves the other threads alone.
func (c *call) resetSession(ctx context.Context) (Result, error) {
	if err := c.needSession("session reset"); err != nil {
		return Result{}, err
	}
	whole := c.At.Extent == locate.OneThread || c.At.Thread == session.MainThread
	err := c.update(ctx, func(edit *session.Edit) error {
		edit.ClearSession, edit.ClearThread = whole, true
		if whole {
			edit.Head.State = nil
		}
		return nil
	})
	reach := "this thread"
	if whole {
		reach = c.reach()
	}
	return c.changed("The history of " + reach + " is forgotten. The context stays as it was."), err
}
