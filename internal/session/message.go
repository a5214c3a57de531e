package session

import (
	"cmp"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
)

// Role says who wrote a message.
type Role string

// The roles of stored messages.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
	// System comes only with an imported history, and is sent as user text.
	System Role = "system"
	// Meta is never sent.
	Meta Role = "meta"
)

// Message is one message of a turn.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text,omitempty"`
	// ID is the identity of a message that came from a platform.
	ID     string          `json:"id,omitempty"`
	Author adapters.Person `json:"author,omitzero"`
	// Sent is the platform's time. Format 1 did not keep it.
	Sent time.Time `json:"sent,omitzero"`
	// FromBot marks one of the bot's own messages that was quoted, or read from chat.
	FromBot bool `json:"from_bot,omitempty"`
	// FromApp marks a message that another bot or a webhook posted in the thread.
	FromApp bool `json:"from_app,omitempty"`
	// Edited is the platform's time of the last edit that the text has.
	Edited time.Time `json:"edited,omitzero"`
	// Heard marks what was said in the thread, but not to the bot.
	Heard bool `json:"heard,omitempty"`
	// Quoted is the message that this one replies to.
	Quoted *Message `json:"quoted,omitempty"`
	Files  []File   `json:"files,omitempty"`

	ToolCalls  []ToolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	// Action is the ID of the action whose result this is, if the call is one.
	Action string `json:"action,omitempty"`
	// Pending marks what stands in for the result of a call that has not ended.
	Pending bool `json:"pending,omitempty"`
	// Shown marks the model's words that were delivered before a wait for consent.
	Shown bool `json:"shown,omitempty"`
	// Echo is an llm.Echo: what the provider wants back with ToolCalls. It is set only while
	// its turn is under way, so no finished turn holds reasoning that could outlive a deletion.
	Echo string `json:"echo,omitempty"`
}

// ToolCall is the model's request to run a tool.
type ToolCall struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// File is an attachment. Its bytes are kept beside the log, so that reading a
// history does not read them.
type File struct {
	// ID is the platform's. Format 1 did not keep it.
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
	// Type is an image's media type, or else "text/plain" for text in UTF-8.
	Type string `json:"type"`
	Size int    `json:"size,omitempty"`
	// PartKind is "page", "sheet" or "slide" for the text of a document that has those.
	// PartStarts then has the byte at which each begins.
	PartKind   string `json:"part_kind,omitempty"`
	PartStarts []int  `json:"part_starts,omitempty"`
	// Blob names the bytes in the session. Commit sets it for a file with Content.
	Blob string `json:"blob,omitempty"`
	// Quoted marks a file of the message that was replied to, which goes when that does.
	Quoted bool `json:"quoted,omitempty"`
	// Pending is set for a file that has only its name here, and that a later turn may fetch.
	Pending *PendingFile `json:"pending,omitempty"`
	// URL stands in for Blob where the operator gave an image by its address.
	URL     string `json:"url,omitempty"`
	Content []byte `json:"-"`
	// Shown is how many of its bytes a prompt has room for, if not all. LeftOut is set if none.
	Shown   int  `json:"-"`
	LeftOut bool `json:"-"`
}

// PendingFile is what it takes to fetch a file from its platform. It is never changed.
type PendingFile struct {
	Source adapters.File `json:"source"`
	// Failures counts the tries so far.
	Failures int `json:"failures,omitempty"`
}

// IsImage reports whether the file goes to a model as an image.
func (f File) IsImage() bool { return strings.HasPrefix(f.Type, "image/") }

// Speaker names whoever wrote the message.
func (m Message) Speaker() string { return cmp.Or(m.Author.Name, m.Author.ID, string(m.Role)) }
