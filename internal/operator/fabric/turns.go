package fabric

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/session"
)

// partsID opens the ID that the parts of one message share. A stored message is a
// text and then its images, so parts in any other order are stored one by one.
// The prompt joins neighbours of one role again.
const partsID = "parts/"

// callsNote opens the meta message that says who approved each of a turn's calls, and how it
// ended. Saved again, it is only text in that turn: no file can approve a call.
const callsNote = "(tool calls)\n"

// unseenNote opens the meta message that closes a turn which the model does not
// see. Saving that message marks the turn again.
func unseenNote(outcome session.Outcome) string {
	return fmt.Sprintf("(%s: the model does not see this turn)", outcome)
}

// Turns groups the messages that Parse gave into turns, each ending with the model's
// part. Messages undoes it.
func Turns(messages []Message) []session.Turn {
	var turns []session.Turn
	now, answered := time.Now().UTC(), false
	for i, message := range messages {
		open := len(turns) > 0 && turns[len(turns)-1].Outcome == session.Answered
		if outcome, notice := message.unseen(); open && outcome != "" {
			turns[len(turns)-1].Outcome = outcome
			turns[len(turns)-1].Notice = notice
			continue
		}
		replies := message.Role == session.Assistant || message.Role == session.Tool || message.isCallsNote()
		if !open || answered && !replies {
			turns = append(turns, session.Turn{ID: engine.NewRef(), At: now, Outcome: session.Answered})
			answered = false
		}
		turn := &turns[len(turns)-1]
		turn.Messages = append(turn.Messages, message.stored(i)...)
		answered = answered || message.Role == session.Assistant
	}
	return turns
}

func (m Message) isCallsNote() bool {
	return m.Role == session.Meta && strings.HasPrefix(m.Content.Text, callsNote)
}

// unseen reads the note that closes a turn which the model does not see. The outcome is
// empty for any other message.
func (m Message) unseen() (outcome session.Outcome, notice string) {
	if m.Role != session.Meta || m.Name != "" || m.ToolCallID != "" || len(m.ToolCalls) > 0 {
		return "", ""
	}
	for _, outcome := range []session.Outcome{session.Failed, session.Undelivered} {
		if notice, found := strings.CutPrefix(m.Content.Text, unseenNote(outcome)+"\n"); found {
			return outcome, notice
		}
	}
	return "", ""
}

func (m Message) stored(position int) []session.Message {
	whole := session.Message{Role: m.Role, Text: m.Content.Text, Author: adapters.Person{Name: m.Name}, ToolCallID: m.ToolCallID}
	for _, call := range m.ToolCalls {
		whole.ToolCalls = append(whole.ToolCalls, session.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	if textThenImages(m.Content.Parts) {
		for _, part := range m.Content.Parts {
			part.addTo(&whole)
		}
		return []session.Message{whole}
	}
	pieces := make([]session.Message, len(m.Content.Parts))
	pieces[0] = whole
	for i, part := range m.Content.Parts {
		pieces[i].Role = m.Role
		pieces[i].ID = partsID + strconv.Itoa(position)
		part.addTo(&pieces[i])
	}
	return pieces
}

// textThenImages reports whether one stored message gives these parts back.
func textThenImages(parts []Part) bool {
	if len(parts) > 1 && parts[0].Text != "" {
		parts = parts[1:]
	}
	return !slices.ContainsFunc(parts, func(part Part) bool { return part.Type == TextPart })
}

func (p Part) addTo(message *session.Message) {
	message.Text += p.Text
	if p.Type == ImagePart {
		file, _ := ImageFile(p.Image.URL) // Parse has checked it
		message.Files = append(message.Files, file)
	}
}

// Messages shows a turn as Fabric's messages. Its files must have their Content.
func Messages(turn session.Turn) []Message {
	calls := turn.CallLines()
	if turn.IsUnfinished() {
		turn = turn.Abandoned("This turn had not finished.")
	}
	var messages []Message
	for i, stored := range turn.Messages {
		message := shown(stored)
		if isPiece(stored) && i > 0 && turn.Messages[i-1].ID == stored.ID {
			last := &messages[len(messages)-1].Content
			last.Parts = append(last.Parts, message.Content.Parts...)
			continue
		}
		messages = append(messages, message)
	}
	if len(calls) > 0 {
		messages = append(messages, Message{Role: session.Meta, Content: Content{Text: callsNote + strings.Join(calls, "\n")}})
	}
	if turn.Outcome == session.Failed || turn.Outcome == session.Undelivered {
		messages = append(messages, Message{Role: session.Meta, Content: Content{Text: unseenNote(turn.Outcome) + "\n" + turn.Notice}})
	}
	return messages
}

func isPiece(stored session.Message) bool { return strings.HasPrefix(stored.ID, partsID) }

func shown(stored session.Message) Message {
	message := Message{Role: stored.Role, Name: cmp.Or(stored.Author.Name, stored.Author.ID), ToolCallID: stored.ToolCallID}
	for _, call := range stored.ToolCalls {
		message.ToolCalls = append(message.ToolCalls, ToolCall{ID: call.ID, Type: "function", Function: Function{Name: call.Name, Arguments: call.Arguments}})
	}
	said := stored.Text
	if quoted := stored.Quoted; quoted != nil {
		said = "In reply to " + quoted.Speaker() + ":\n> " + strings.ReplaceAll(quoted.Text, "\n", "\n> ") + "\n\n" + said
	}
	if len(stored.Files) == 0 && !isPiece(stored) {
		message.Content.Text = said
		return message
	}
	if said != "" || len(stored.Files) == 0 {
		message.Content.Parts = []Part{{Type: TextPart, Text: said}}
	}
	for _, file := range stored.Files {
		message.Content.Parts = append(message.Content.Parts, filePart(file))
	}
	return message
}

func filePart(file session.File) Part {
	name := "The attached file " + cmp.Or(file.Name, "without a name")
	switch {
	case file.URL != "":
		return Part{Type: ImagePart, Image: Image{URL: file.URL}}
	case len(file.Content) == 0:
		return Part{Type: TextPart, Text: "(" + name + " is no longer stored.)"}
	case file.IsImage():
		return Part{Type: ImagePart, Image: Image{URL: "data:" + file.Type + ";base64," + base64.StdEncoding.EncodeToString(file.Content)}}
	}
	return Part{Type: TextPart, Text: name + ":\n" + string(file.Content)}
}

// History returns the Messages of some turns, or nil for nil.
func History(turns []session.Turn) []Message {
	if turns == nil {
		return nil
	}
	messages := []Message{}
	for _, turn := range turns {
		messages = append(messages, Messages(turn)...)
	}
	return messages
}
