package bridge

import (
	"context"
	"time"

	"github.com/parley/parley/internal/session"
)

// Role says who wrote a [Message].
type Role string

// The roles in a history.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is a question or an answer.
type Message struct {
	Role Role
	Text string
	// Turn is the ID of its turn, and Time is when that was answered.
	Turn string
	Time time.Time
}

// History returns the thread's answered turns, oldest first, however many of them
// still fit a prompt. It leaves out tool calls and their results.
func (c *Chat) History(ctx context.Context) ([]Message, error) {
	var history []Message
	err := c.core.call(ctx, c.operation("read the history of"), func(ctx context.Context) error {
		at := c.request.At.Address
		if _, err := c.core.existing(ctx, at); err != nil {
			return err
		}
		for turn, err := range c.core.engine.Sessions.Turns(ctx, at, 0) {
			if err != nil {
				return err
			}
			if turn.Outcome == session.Answered {
				history = append(history, messagesOf(turn)...)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return history, nil
}

func messagesOf(turn session.Turn) (messages []Message) {
	for _, message := range turn.Input() {
		if message.Role == session.User && !message.Heard {
			messages = append(messages, Message{Role: User, Text: message.Text, Turn: turn.ID, Time: turn.At})
		}
	}
	if answer := turn.Answer(); answer != "" {
		messages = append(messages, Message{Role: Assistant, Text: answer, Turn: turn.ID, Time: turn.At})
	}
	return messages
}
