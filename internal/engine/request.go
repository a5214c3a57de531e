package engine

import (
	"context"
	"strings"
	"time"

	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
)

// Request is one turn to answer. It, a view and a draft are about a kilobyte each. The functions between
// a worker and its model take pointers to them, since every slow answer holds that stack.
type Request struct {
	// At says where. With no session, nothing is read or stored.
	At locate.Location
	// Unstored, if set, is a thread that the caller keeps in place of the store.
	Unstored *session.View
	// Actor, if set, must have the right to read the session, and is audited as its reader.
	Actor *library.Actor
	// Turn is the turn's ID, the same in every attempt. Ask makes one if it is empty.
	Turn  string
	Input []session.Message
	Task  session.Task
	// Retry answers the thread's last question again, in place of Input and Task.
	// If that succeeds, the earlier answer and its change to the state are undone.
	Retry bool

	// System is a system prompt, and Context names one in the library. The thread
	// keeps either from this turn on; a main thread's Context is the session's.
	System, Context string
	// These apply to this turn alone.
	Strategy, Language, Model string
	Options                   llm.Options
	// These texts are given in place of Strategy and Task.Pattern.
	UnsavedStrategy, UnsavedPattern string
	// UnsavedContext is given in place of the context's text. Its tools and files still apply.
	UnsavedContext string
	// Trial, if set, makes the turn a test of one context. It is for a turn with no session and no Consent.
	Trial *Trial
	// Raw sends no system message and no sampling options.
	Raw bool
	// Tools are offered besides the engine's own.
	Tools []Tool
	// Operator is set for a turn of the operator's own. See tools.Want.
	Operator bool
	// Via names the way in, such as "cli", for the audit log of a turn outside chat.
	Via string
	// Consent, if set, is asked about each call that needs it. The wait does not count
	// towards the turn's time. With neither this nor Parks, such a call is refused.
	Consent AskConsent

	// CheckSession, if set, can refuse the session as Ask finds it under its lease.
	CheckSession func(session.View) error
	// OnText, if set, is given the answer as it streams. It must not block long.
	OnText func(delta string)
	// OnRewind, if set, withdraws all but the first keep bytes that OnText was given. Without
	// it, the model is not asked again for text that has been passed on.
	OnRewind func(keep int)
	// OnActivity, if set, is given a line on what the turn is doing while no text comes, or ""
	// once that is over. The line is plain text. It may be called on any goroutine, and must not block.
	OnActivity func(line string)

	Chat
}

// Chat is what only a turn from a platform has.
type Chat struct {
	// Entry is the queue entry that began it, and Asker the ID of its author.
	Entry, Asker string
	// Parks says that a call which needs consent may park the turn. Run then returns it as
	// session.Waiting, and the caller shows its ConsentRequest. See Engine.Decide.
	Parks bool
	// AskerIs is library.Actor.Is for the asker; see gate.Gate.Is. Without it they are in no
	// group, so a turn that is resumed needs it too, or loses a context that has an audience.
	AskerIs func(ctx context.Context, id string) (bool, error)
	// Setting is what the model is told of where it is.
	Setting prompt.Setting
	// Zone, if set, takes the place of the asker's time zone.
	Zone *time.Location
	// Subject is the platform's thread so far, for a task on the thread. It is not
	// stored. If it is empty, the session's history serves.
	Subject string
	// Above is the stored exchange that a thread in a direct conversation hangs from, if any.
	Above *session.Turn
	// Fetched is for a retry. It has a message for each pending file that has been tried again.
	Fetched []session.Message
	// Seen is the message up to which the platform's thread has now been read.
	Seen string
	// Omitted is what was left out before the engine saw it. Whoever leaves something out
	// adds it here with Omit, and writes no notice of their own.
	Omitted []session.Omission
}

// Omit records that the model is not given something. See session.Omission.
func (c *Chat) Omit(key, text string) {
	c.Omitted = append(c.Omitted, session.Omission{Key: key, Text: text})
}

// OmitThisTurn is Omit for something that later turns do not lack because this one did.
func (c *Chat) OmitThisTurn(key, text string) {
	c.Omitted = append(c.Omitted, session.Omission{Key: key, Text: text, Passing: true})
}

// NoteDoubt records that the model is given something whole that may have been misread.
func (c *Chat) NoteDoubt(key, text string) {
	c.Omitted = append(c.Omitted, session.Omission{Key: key, Text: text, Doubt: true})
}

// OmitFilesOfSubject records that a pattern on the thread gets its messages as text alone.
func (r *Request) OmitFilesOfSubject() {
	r.OmitThisTurn("pattern-files:"+r.Turn, "The pattern got only the names of this thread's files. Ask about a file to have it read.")
}

func (r *Request) isUnstored() bool { return r.At.Session == "" || r.Unstored != nil }

func (r *Request) isChat() bool { return r.Entry != "" || r.Asker != "" }

// text is what the turn's questions say, for a pattern's {{input}}.
func (r *Request) text() string {
	var said []string
	for _, message := range r.Input {
		if message.Role == session.User && !message.Heard {
			said = append(said, message.Text)
		}
	}
	return strings.Join(said, "\n\n")
}
