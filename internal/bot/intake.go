package bot

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/command"
	"github.com/parley/parley/internal/locate"
	"github.com/parley/parley/internal/queue"
	"github.com/parley/parley/internal/storage"
)

// maxMessageBytes is above the longest message that either platform can send.
const maxMessageBytes = 256 << 10

// payload is a queue entry as stored.
type payload struct {
	Format  int              `json:"format"`
	Message adapters.Message `json:"message"`
	// Thread, like the session, is fixed at intake, so that instances with different
	// settings agree on it during a deploy.
	Thread string `json:"thread"`
	// Command is the line of a message that is a command.
	Command string `json:"command,omitempty"`
	// Refusal is set in place of a text that is too large to queue.
	Refusal string `json:"refusal,omitempty"`
}

// follow is a followed conversation as stored.
type follow struct {
	Place adapters.Place `json:"place"`
	Asker string         `json:"asker"`
	Last  string         `json:"last"`
}

// Receive stores a message that needs an answer, and wakes the workers.
func (l *lane) Receive(ctx context.Context, message adapters.Message) error {
	wanted, err := l.wants(ctx, message)
	if err != nil || !wanted {
		return err
	}
	offer, err := l.offer(message)
	if err != nil {
		return err
	}
	admission, err := l.queue.Enqueue(ctx, offer)
	if err != nil {
		return fmt.Errorf("enqueue: %w", err)
	}
	switch admission {
	case queue.Accepted:
		l.acknowledgeSoon(offer.Entry.ID, message)
		l.nudge()
	case queue.SessionFull:
		l.turnAway(offer.Entry.ID, message, "Too many messages are waiting in this conversation, so I could not take that one. Send it again once I have answered.")
	case queue.QueueFull:
		l.turnAway(offer.Entry.ID, message, "I have too many messages waiting, so I could not take that one. Please send it again in a few minutes.")
	case queue.Duplicate:
	}
	return nil
}

// wants reports whether a message is for the bot.
func (l *lane) wants(ctx context.Context, message adapters.Message) (bool, error) {
	switch {
	case message.Addressed:
		return true, nil
	case strings.TrimSpace(message.Text) == "":
		return false, nil
	case message.Place.Direct:
		return true, nil
	case message.Place.Thread == "":
		return false, nil
	}
	followed, err := l.queue.Followed(ctx, l.Rules.Answer(l.name, message).Conversation())
	if err != nil {
		return false, fmt.Errorf("look up thread: %w", err)
	}
	return followed != nil, nil
}

func (l *lane) offer(message adapters.Message) (offer queue.Offer, err error) {
	stored := payload{Format: storage.Format, Message: message}
	line, isCommand := command.Line(message.Text)
	switch {
	case len(message.Text) > maxMessageBytes:
		stored.Message.Text = ""
		stored.Refusal = fmt.Sprintf("That message is over the limit of %d KiB, so I did not read it.", maxMessageBytes>>10)
	case isCommand && command.Question(line) != "":
		stored.Message.Text = command.Question(line)
	case isCommand:
		stored.Command, stored.Message.Text = line, ""
	case strings.TrimSpace(message.Text) == "" && message.Quoted == nil:
		stored.Command = "help"
	}
	at := l.locate(stored)
	stored.Thread = at.Thread
	offer = queue.Offer{Lane: l.name, Session: at.Session, SessionDepth: l.Limits.SessionDepth, TotalDepth: l.Limits.TotalDepth}
	offer.Entry.ID = locate.MessageID(l.name, message.Place, message.ID)
	if offer.Entry.Payload, err = json.Marshal(stored); err != nil {
		return offer, err
	}
	if stored.isQuestion() && (at.Place.Thread != "" || at.Place.Direct) {
		offer.Follow = &queue.Follow{Lane: l.name, Key: at.Conversation()}
		offer.Follow.Value, err = json.Marshal(follow{Place: at.Place, Asker: message.Author.ID, Last: message.ID})
	}
	return offer, err
}

// isQuestion reports whether the entry goes to the model.
func (p payload) isQuestion() bool { return p.Command == "" && p.Refusal == "" }

// locate maps an entry. A question may open a thread; a command applies where
// it was typed.
func (l *lane) locate(p payload) locate.Location {
	if p.isQuestion() {
		return l.Rules.Answer(l.name, p.Message)
	}
	return l.Rules.Locate(l.name, p.Message.Place, p.Message.InPlace)
}

// turnAway tells the asker that the queue is full, without holding up the adapter.
func (l *lane) turnAway(id string, message adapters.Message, notice string) {
	l.log.Warn("message refused: the queue is full", "message", id)
	l.acks.after(0, id, func(ctx context.Context) {
		out := l.newReply(l.Rules.Answer(l.name, message).Place, &message, refOf(id))
		if err := out.deliver(ctx, notice); err != nil {
			l.log.Warn("could not say that the queue is full", "message", id, "error", err)
		}
	})
}
