// Package session gives meaning to what a store keeps for a session: a head, and
// a log of turns for each thread. The JSON names here are the stored format.
package session

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/parley/parley/internal/library"
)

// MainThread is the thread of a session that names none.
const MainThread = "main"

// Past maxPeople, a head's list of people becomes just everyone.
const (
	maxPeople = 200
	everyone  = "*"
)

// Head is the part of a session that all its threads share.
type Head struct {
	Format  int       `json:"format"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
	Team    string    `json:"team,omitempty"`
	// Origin is the ID that a renamed chat session had in chat.
	Origin string `json:"origin,omitempty"`
	// Direct marks the session of a direct conversation.
	Direct   bool            `json:"direct,omitempty"`
	State    json.RawMessage `json:"state,omitempty"`
	Settings library.Picks   `json:"settings,omitzero"`
	// People lets a person's messages be found without reading every history.
	People []string `json:"people,omitempty"`
	// Reset is when someone last reset the whole session.
	Reset time.Time `json:"reset,omitzero"`
	// Erased is when text was last taken out of a turn. The bot's answers from before then
	// may repeat it, so they are read from chat again only if they are still stored.
	Erased time.Time `json:"erased,omitzero"`
	// Emptied is when all but the pick of a model was removed.
	Emptied time.Time `json:"emptied,omitzero"`
	// Voted is set once someone has voted on one of its answers.
	Voted bool `json:"voted,omitempty"`
	// Queued locates the latest turn that came from the queue. Only that one can
	// be stored and not yet delivered.
	Queued Mark `json:"last_queued,omitzero"`
}

func (h Head) pick(id string) library.CountedPick {
	return library.CountedPick{Team: h.Team, Session: id, Item: h.Settings.Context.ID}
}

// IsEmptied reports whether the session has not been used since Store.Empty.
func (h Head) IsEmptied() bool { return h.Emptied.After(h.Updated) }

// MayHold reports whether the session may have messages by this person.
func (h Head) MayHold(person string) bool {
	return slices.Contains(h.People, person) || slices.Contains(h.People, everyone)
}

func (h *Head) notePeople(messages []Message) {
	for _, message := range messages {
		if id := message.Author.ID; id != "" && !h.MayHold(id) {
			h.People = append(slices.Clip(h.People), id)
		}
		if message.Quoted != nil {
			h.notePeople([]Message{*message.Quoted})
		}
	}
	if len(h.People) > maxPeople {
		h.People = []string{everyone}
	}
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
	// System, or else Context, takes the place of the session's context here.
	System  string      `json:"system,omitempty"`
	Context library.Ref `json:"context,omitzero"`
	// Seen is the platform's ID of the message up to which its thread has been read.
	Seen string `json:"seen_through,omitempty"`
	// Reset is when someone last reset it. What was said before is not read again.
	Reset time.Time `json:"reset,omitzero"`
	// Checked is when its messages were last compared with the platform's.
	Checked time.Time `json:"checked,omitzero"`
	// From is the position of the first turn that a prompt may hold. It moves on
	// when a model refuses what came before.
	From    int     `json:"prompt_from,omitempty"`
	Summary Summary `json:"summary,omitzero"`
	// FirstFileTurn is the first turn, counting from 1, that came from chat with a text
	// file, or 0. It spares a thread without files the search for them.
	FirstFileTurn int `json:"first_file_turn,omitempty"`
	// Capacity takes the place of the prompt's budget after a model has refused that much in chat.
	Capacity Capacity `json:"capacity,omitzero"`
	// Revision counts the changes to earlier turns, so that a summary made from the
	// old text is not stored.
	Revision int `json:"revision,omitempty"`
	// Expired counts the turns that retention has emptied.
	Expired int  `json:"expired_turns,omitempty"`
	Undo    Undo `json:"undo,omitzero"`
}

// emptied returns the head for the same thread with no history.
func (t Thread) emptied() Thread {
	return Thread{Starter: t.Starter, System: t.System, Context: t.Context, Seen: t.Seen, Revision: t.Revision + 1}
}

// Capacity is the size of a prompt that a model took, in estimated tokens.
type Capacity struct {
	Model  string    `json:"model"`
	Tokens int       `json:"tokens"`
	Until  time.Time `json:"until"`
}

// Summary stands in for the first turns of a thread. With no text, those turns
// gave nothing that the model would take.
type Summary struct {
	Text    string `json:"text,omitempty"`
	Through int    `json:"turns"` // how many
}

// Undo is how format 1 kept the change that a thread's last turn made to the state. It is
// read, and dropped at the thread's next turn: see Turn.Change.
type Undo struct {
	Turn   string          `json:"turn"`
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after"`
}
