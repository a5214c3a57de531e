// Package session gives meaning to what a store keeps for a session: a head, and
// a log of turns for each thread. The JSON names here are the stored format.
package session

import (
	"encoding/json"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/library"
)

// MainThread is the thread of a session that names none.
const MainThread = "main"

// Head is the part of a session that all its threads share.
type Head struct {
	Format  int       `json:"format"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
	Team    string    `json:"team,omitempty"`
	// Direct marks the session of a direct conversation.
	Direct   bool            `json:"direct,omitempty"`
	State    json.RawMessage `json:"state,omitempty"`
	Settings Settings        `json:"settings,omitzero"`
	// Queued locates the latest turn that came from the queue. Only that one can
	// be stored and not yet delivered.
	Queued Mark `json:"queued,omitzero"`
}

// Settings are what people picked for a session.
type Settings struct {
	Context library.Ref `json:"context,omitzero"`
}

// Mark locates a turn in its thread's log.
type Mark struct {
	Turn     string `json:"turn"`
	Position int    `json:"position"`
}

// Thread is the head of one thread.
type Thread struct {
	// Starter is the ID of the person who first asked in it.
	Starter string `json:"starter,omitempty"`
}

// Turn is one entry of a thread's log: what was asked, and what came of it.
// History is trimmed by turns, so a tool's result never parts from its call.
type Turn struct {
	ID       string    `json:"id"`
	At       time.Time `json:"at"`
	Outcome  Outcome   `json:"outcome"`
	Messages []Message `json:"messages"`
	// Notice is shown after the answer, or in its place. The model never sees it.
	Notice string `json:"notice,omitempty"`
}

// Outcome is how a turn ended. Only answered turns reach later prompts.
type Outcome string

// The outcomes of a turn.
const (
	Answered    Outcome = "answered"
	Failed      Outcome = "failed"
	Undelivered Outcome = "undelivered"
)

// Role says who wrote a message.
type Role string

// The roles of stored messages.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is one message of a turn.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text,omitempty"`
	// ID is the identity of a message that came from a platform.
	ID     string          `json:"id,omitempty"`
	Author adapters.Person `json:"author,omitzero"`
	// Quoted is the message that this one replies to.
	Quoted *Message `json:"quoted,omitempty"`
}

// Answer is the text that the model gave in this turn.
func (t Turn) Answer() string {
	for i := len(t.Messages) - 1; i >= 0 && t.Messages[i].Role != User; i-- {
		if t.Messages[i].Role == Assistant {
			return t.Messages[i].Text
		}
	}
	return ""
}

// Holds reports whether the turn took in the platform message with this ID.
func (t Turn) Holds(id string) bool {
	for _, message := range t.Messages {
		if message.ID == id {
			return true
		}
	}
	return false
}
