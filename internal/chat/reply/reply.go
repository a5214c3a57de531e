// Package reply is the one way out for text. It renders Markdown for the platform and
// brings a reply's messages in line with it, so that trying again never doubles one.
package reply

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/store"
)

// Sender makes the replies of one platform. It is safe for concurrent use.
type Sender struct {
	Adapter *platform.Adapter
	Meters  store.Meters
	// OwnLane names the installation, whose instances share its budgets.
	OwnLane func() string
	Log     *slog.Logger
	// NoButtons leaves Stop, Retry and the buttons for feedback off the answers.
	NoButtons bool
	// TurnTimeout is how long a preview can last.
	TurnTimeout time.Duration
	// CrowdedAt is how many posts may wait for a rate limit before a person's further
	// answers go back to the queue.
	CrowdedAt int

	pacer pacer
}

// Owner is the job that a reply belongs to.
type Owner interface {
	// Check fails unless the job still holds its session. It precedes each request to the platform.
	Check(ctx context.Context) error
	// Save stores the reply's Posted for a successor.
	Save(ctx context.Context) error
	// IsStopped reports whether someone has asked to stop the answer. It does not block.
	IsStopped() bool
}

// Reply is the messages that show one text. One goroutine uses it at a time.
type Reply struct {
	Place  adapters.Place
	Ref    string
	Posted Posted
	// Turn is what the buttons apply to. It is Ref, unless the reply goes on with an earlier turn.
	Turn string
	// NoPreview keeps the text out of chat until it is whole.
	NoPreview bool
	// Covers are the refs of the messages that the final text answers besides the asker's.
	// They are kept in chat, where a restored store can learn of them.
	Covers []string

	sender *Sender
	asker  adapters.Message
	owner  Owner // nil outside the queue
	// buttons go on the last message of the final text.
	buttons platform.Extras
	// hint follows the notice that a text is cut short.
	hint string
	// firstUnsure is set if an earlier worker may have posted a first message which
	// Posted does not list.
	firstUnsure bool
	// previewing is set while a preview has the reply.
	previewing    bool
	failedUploads int
}

// Posted is where a reply stands on the platform, as stored in a checkpoint.
type Posted struct {
	Pieces []piece `json:"pieces,omitempty"`
	// Limit is the size of a piece, once the platform has refused a larger one.
	Limit int `json:"limit,omitempty"`
	// Reserved counts the pieces whose last edit is reserved in the budget.
	Reserved int `json:"reserved,omitempty"`
	// Whispered counts the private pieces that were shown.
	Whispered int `json:"whispered,omitempty"`
	// HandedOut is set once a confidential text has gone to the asker as a file.
	HandedOut bool `json:"handed_out,omitempty"`

	// File is the upload of a text that is too long for messages. NoFile is set once
	// that has failed.
	File   *piece `json:"file,omitempty"`
	NoFile bool   `json:"no_file,omitempty"`
	// StoppedAfter is how many messages of the text are kept, once it was stopped.
	StoppedAfter int `json:"stopped_after,omitempty"`
	// InPlace is set for a command's reply that goes where the command was typed.
	InPlace bool `json:"in_place,omitempty"`

	// Tracked promises that Pieces lists every post that was begun, but for the first
	// message of a stored turn or result. Format 1 makes no such promise.
	Tracked bool `json:"tracked,omitempty"`
	// FromBackup is set while chat may hold more of the reply than the store knows.
	FromBackup bool `json:"from_backup,omitempty"`
	// SearchWaited is set once a search for an earlier post has met a rate limit.
	SearchWaited bool `json:"search_waited,omitempty"`
}

// piece is one message of a reply.
type piece struct {
	// ID is empty if the message may or may not have been posted.
	ID string `json:"id,omitempty"`
	// Round counts the times that the message was deleted, so that a new post
	// has a new key.
	Round int `json:"round,omitempty"`
	// Unsent is set while no post of the message has begun, or each was refused.
	Unsent bool `json:"unsent,omitempty"`

	shown  content // what this worker last put there
	unsure bool    // it may exist without our knowing the ID
}

// content is what one message shows.
type content struct {
	text   string
	extras platform.Extras
}

// New returns a reply that has no messages yet. ref must be the same in every attempt at it.
// asker is the message that led to it, without an ID if that is not on the platform.
func (s *Sender) New(place adapters.Place, ref string, asker adapters.Message) *Reply {
	return &Reply{Place: place, Ref: ref, Turn: ref, sender: s, asker: asker}
}

// BelongTo gives the reply to a job, with what that knows of it. resumed says that an
// earlier worker has had the job.
func (r *Reply) BelongTo(owner Owner, posted Posted, resumed bool) {
	r.owner = owner
	r.Posted = posted
	r.firstUnsure = resumed
	for i, p := range posted.Pieces {
		r.Posted.Pieces[i].unsure = posted.FromBackup || !p.Unsent
	}
	if posted.File != nil {
		r.Posted.File.unsure = posted.FromBackup || !posted.File.Unsent
	}
}

// NoFinalTextWasStored says that no earlier worker got as far as a stored turn or result,
// so only the messages that Posted lists can exist.
func (r *Reply) NoFinalTextWasStored() {
	if r.Posted.Tracked {
		r.firstUnsure = false
	}
}

// IsBegun reports whether any message of the reply may be in chat.
func (r *Reply) IsBegun() bool { return len(r.Posted.Pieces) > 0 }

// MessageIDs returns the platform's IDs of the reply's messages.
func (r *Reply) MessageIDs() (ids []string) {
	for _, p := range r.Posted.Pieces {
		if p.ID != "" {
			ids = append(ids, p.ID)
		}
	}
	return ids
}

// AllIDs is MessageIDs with the ID of the reply's file, if it has one.
func (r *Reply) AllIDs() []string {
	if !r.hasFile() {
		return r.MessageIDs()
	}
	return append(r.MessageIDs(), r.Posted.File.ID)
}

// FileID is the platform's ID of the reply's file, or "".
func (r *Reply) FileID() string {
	if r.Posted.File == nil {
		return ""
	}
	return r.Posted.File.ID
}

func (r *Reply) hasFile() bool { return r.FileID() != "" }

// hasMessage reports whether message i is known to be posted.
func (r *Reply) hasMessage(i int) bool {
	return i < len(r.Posted.Pieces) && r.Posted.Pieces[i].ID != ""
}

// shows reports whether this worker has put some content in message i.
func (r *Reply) shows(i int, c content) bool {
	return i < len(r.Posted.Pieces) && r.Posted.Pieces[i].shown == c
}

// asked is the asker's message, if that is on the platform.
func (r *Reply) asked() *adapters.Message {
	if r.asker.ID == "" {
		return nil
	}
	return &r.asker
}

// TextOf returns a turn as the asker sees it, without what was shown before a wait for consent.
func TextOf(turn session.Turn) string {
	answer, notice := turn.NewAnswer(), turn.Notice
	if answer != "" && turn.SourcesLine != "" {
		notice = strings.TrimSpace(notice + " " + turn.SourcesLine)
	}
	notice = markdown.Escape(notice)
	if answer == "" || notice == "" {
		return answer + notice
	}
	return markdown.Close(answer) + "\n\n_" + notice + "_"
}
