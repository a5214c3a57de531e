package session

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/internal/session/state"
)

// Turn is one entry of a thread's log: what was asked, and what came of it.
// History is trimmed by turns, so a tool's result never parts from its call.
type Turn struct {
	ID       string    `json:"id"`
	At       time.Time `json:"at"`
	Outcome  Outcome   `json:"outcome"`
	Messages []Message `json:"messages,omitempty"`
	// Notice is shown after the answer, or in its place. The model never sees it.
	Notice string `json:"notice,omitempty"`
	// SourcesLine follows an answer in chat, and names what it was given of the context's
	// files. It is in no later prompt, summary or transcript.
	SourcesLine string `json:"sources_line,omitempty"`
	// Omitted is what the answer's prompt lacked. Most have only their key.
	Omitted []Omission `json:"omitted,omitempty"`
	// AnswerDeleted is set if someone deleted the answer itself. Any other answer that the
	// turn has lost may still be on screen.
	AnswerDeleted bool `json:"answer_deleted,omitempty"`
	// Refused marks a failed turn whose question the model would refuse again.
	Refused bool `json:"refused,omitempty"`
	// Fault is why the turn failed or was cut short, in the words of package outcome.
	Fault string `json:"fault,omitempty"`
	Task  Task   `json:"task,omitzero"`
	// Basis is set for an answered turn, except in format 1 and in an imported history.
	Basis *Basis `json:"basis,omitempty"`
	// Entry is the queue entry that began the turn. Replaces is that of the turn
	// whose place this one took.
	Entry    string `json:"entry,omitempty"`
	Replaces string `json:"replaces_entry,omitempty"`
	// RetriedAs is set on what a retry leaves of a turn, in a session that has votes. It locates
	// the turn that took the question over, with which the votes on this one then last.
	RetriedAs Mark `json:"retried_as,omitzero"`
	// Replies are the platform's IDs of the messages that show the answer, and ReplyFile
	// that of the file which holds a long one.
	Replies   []string `json:"replies,omitempty"`
	ReplyFile string   `json:"reply_file,omitempty"`
	// Change is what the turn did to the state. Every turn that ran a tool has one, if
	// only an empty one, except in format 1.
	Change *state.Change `json:"state_change,omitempty"`
	// Actions are the turn's calls that reach outside it, in order.
	Actions []Action `json:"actions,omitempty"`
	// Progress is set while the turn is unfinished, and only then.
	Progress *Progress `json:"progress,omitempty"`
}

// Task is the pattern that a turn applies.
type Task struct {
	Pattern   string            `json:"pattern,omitempty"`
	Variables map[string]string `json:"variables,omitempty"`
	// OnThread applies it to the thread so far, and not to the turn's own text.
	OnThread bool `json:"on_thread,omitempty"`
	// Sources has the ID and author of each message of that thread, or of the one message
	// that it was run on, and no text, so that the answer can be forgotten with any of them.
	Sources []Message `json:"sources,omitempty"`
}

// Outcome is how a turn ended. Only answered turns reach later prompts, and in chat the
// questions of the others.
type Outcome string

// The outcomes of a turn.
const (
	Answered    Outcome = "answered"
	Failed      Outcome = "failed"
	Undelivered Outcome = "undelivered"
	// Removed marks a turn that has no messages left. It keeps the others' positions.
	Removed Outcome = "removed"
	// Running and Waiting mark a turn that is stored before its end, as the record of its
	// actions. A waiting one is parked until someone decides on a call.
	Running Outcome = "running"
	Waiting Outcome = "waiting"
)

// Input returns the messages that came before the model's part.
func (t Turn) Input() []Message {
	end := slices.IndexFunc(t.Messages, func(m Message) bool { return m.Role == Assistant })
	if end < 0 {
		return t.Messages
	}
	return t.Messages[:end:end]
}

// Answer is the text that the model gave in this turn, around any tool calls.
func (t Turn) Answer() string {
	var parts []string
	for _, message := range t.Messages {
		if message.Role == Assistant && strings.TrimSpace(message.Text) != "" {
			parts = append(parts, message.Text)
		}
	}
	return strings.Join(parts, "\n\n")
}

// Holds reports whether the turn answers the platform message with this ID.
func (t Turn) Holds(id string) bool {
	return slices.ContainsFunc(t.Messages, func(m Message) bool { return m.ID == id && !m.Heard })
}

// Removal returns what is left of the turn once its messages are gone.
func (t Turn) Removal() Turn { return Turn{ID: t.ID, At: t.At, Outcome: Removed} }

// Transcript is the turn as plain text, for people and for summaries.
func (t Turn) Transcript() string {
	var out strings.Builder
	for _, message := range t.Messages {
		line := message.Text
		for _, file := range message.Files {
			line += " (attached: " + cmp.Or(file.Name, file.Type) + ")"
		}
		for _, call := range message.ToolCalls {
			line += " (calls " + call.Name + " " + call.Arguments + ")"
		}
		if message.Role != Meta && !t.isPrivateResult(message) {
			out.WriteString("[" + message.Speaker() + "] " + strings.TrimSpace(line) + "\n")
		}
	}
	return out.String()
}
