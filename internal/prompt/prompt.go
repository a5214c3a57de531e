// Package prompt builds the messages that a model is sent.
package prompt

import (
	"cmp"
	"strings"

	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/session"
)

// Prompt is everything that goes into one request.
type Prompt struct {
	Context string
	History []session.Turn
	// Current is the turn being answered.
	Current []session.Message
	// NameSpeakers puts each person's name before what they wrote.
	NameSpeakers bool
}

// Messages returns one system message, if there is anything to put in it, and
// then the conversation. Adjacent user messages are merged, since some servers
// insist that roles alternate.
func (p Prompt) Messages() []llm.Message {
	var out []llm.Message
	if system := strings.TrimSpace(p.Context); system != "" {
		out = append(out, llm.Message{Role: llm.System, Text: system})
	}
	for _, turn := range p.History {
		out = p.appendMessages(out, turn.Messages)
	}
	return p.appendMessages(out, p.Current)
}

func (p Prompt) appendMessages(out []llm.Message, messages []session.Message) []llm.Message {
	for _, message := range messages {
		next := llm.Message{Role: llm.Role(message.Role), Text: message.Text}
		if name := cmp.Or(message.Author.Name, message.Author.ID); p.NameSpeakers && name != "" {
			next.Text = name + ": " + next.Text
		}
		if message.Quoted != nil {
			next.Text = quote(*message.Quoted) + next.Text
		}
		if last := len(out) - 1; last >= 0 && out[last].Role == next.Role {
			out[last].Text += "\n\n" + next.Text
			continue
		}
		out = append(out, next)
	}
	return out
}

// quote sets a message that is replied to apart from the reply.
func quote(quoted session.Message) string {
	author := cmp.Or(quoted.Author.Name, quoted.Author.ID, "someone")
	return "In reply to " + author + ":\n> " + strings.ReplaceAll(quoted.Text, "\n", "\n> ") + "\n\n"
}

// Window returns the latest answered turns that together have at most
// maxMessages messages, oldest first.
func Window(turns []session.Turn, maxMessages int) []session.Turn {
	window := make([]session.Turn, len(turns))
	start := len(window)
	for i := len(turns) - 1; i >= 0; i-- {
		if turns[i].Outcome != session.Answered {
			continue
		}
		if maxMessages -= len(turns[i].Messages); maxMessages < 0 {
			break
		}
		start--
		window[start] = turns[i]
	}
	return window[start:]
}
