// Package entry is what intake and the worker agree on: the form of a queue entry, the
// lane that it waits in, and the record of a followed conversation.
package entry

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/consent"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
)

const (
	// maxMessageBytes is above the longest message that either platform can send.
	maxMessageBytes = 256 << 10
	// bareMention is the question of someone who writes only the mention in a thread.
	bareMention = "Please respond to what was said above."
)

// Kind says what the worker is to do with an entry.
type Kind string

// The kinds, as they are stored.
const (
	KindMessage  Kind = "message"  // answer it, together with the messages next to it
	KindQuestion Kind = "question" // answer what a slash command asked for
	KindCommand  Kind = "command"  // run a "!" command
	KindRefusal  Kind = "refusal"  // tell the author why there is no answer
	KindRevision Kind = "revision" // apply an edit or a deletion

	KindDecision   Kind = "decision"   // approve or deny a call, and go on with its turn
	KindWithdrawal Kind = "withdrawal" // end a request for approval that nobody has decided
	KindChecks     Kind = "checks"     // run a context's checks
	KindRun        Kind = "run"        // start a schedule's run
	KindNotice     Kind = "notice"     // tell someone of something that they did not ask about
)

var kinds = []Kind{KindMessage, KindQuestion, KindCommand, KindRefusal, KindRevision, KindDecision, KindWithdrawal, KindChecks, KindRun, KindNotice}

// Entry is one item of the queue.
type Entry struct {
	Format  int              `json:"format"`
	Kind    Kind             `json:"kind"`
	Message adapters.Message `json:"message"`
	// Unposted is set if Message is not on the platform, as for a press of Retry.
	Unposted bool `json:"unposted,omitempty"`
	// Lane is that of the installation that took the message in. It is empty in format 1,
	// and from an adapter that tells of no installation.
	Lane string `json:"lane,omitempty"`
	// Thread, like the session, is fixed at intake, so that instances with different
	// settings agree on it during a deploy.
	Thread string `json:"thread"`

	// Each of these belongs to the kind of its name. Asks is set for a command that
	// ends in a turn.
	Command  string            `json:"command,omitempty"`
	Asks     bool              `json:"asks,omitempty"`
	Question *command.Question `json:"question,omitempty"`
	Refusal  string            `json:"refusal,omitempty"`
	Notice   string            `json:"notice,omitempty"`
	Revision *Revision         `json:"revision,omitempty"`

	Decision   *consent.Decision   `json:"decision,omitempty"`
	Withdrawal *consent.Withdrawal `json:"withdrawal,omitempty"`
	Checks     *library.Ref        `json:"checks,omitempty"`
	// Run is set for KindRun, and for the question that such an entry leads to.
	Run *Run `json:"run,omitempty"`

	// Decode sets these. Restored marks an entry that came back from a backup, and Fault
	// says why this release cannot read it.
	ID       string        `json:"-"`
	Age      time.Duration `json:"-"`
	Restored bool          `json:"-"`
	Fault    error         `json:"-"`
	// ApplyRevisions sets these, for a message that changed while it waited.
	Withdrawn bool `json:"-"`
	Edited    bool `json:"-"`
}

// Read makes an entry of a message. The intent is nil unless the text is a "!" command.
func Read(message adapters.Message) (Entry, *command.Intent) {
	e := Entry{Kind: KindMessage, Message: message}
	var intent *command.Intent
	line, isCommand := commandIn(message)
	if isCommand {
		intent = &command.Intent{}
	}
	switch {
	case len(message.Text) > maxMessageBytes:
		e.Kind = KindRefusal
		e.Message.Text = ""
		e.Refusal = fmt.Sprintf("That message is over the limit of %d KiB, so I did not read it.", maxMessageBytes>>10)
	case isCommand:
		*intent = command.Peek(line)
		e.Message.Text = intent.Asked
		if intent.Asked == "" {
			e.Kind = KindCommand
			e.Command = line
			e.Asks = intent.RunsPattern
		}
	case !IsBlank(message) || message.Quoted != nil:
	case message.Place.Thread != "":
		e.Message.Text = bareMention
	default:
		e.Kind = KindCommand
		e.Command = "help"
	}
	return e, intent
}

// commandIn returns the command that a message is. Someone who says only "help" or "status" to
// the bot knows of no "!" yet. With a file or as a reply, that word is about something else.
func commandIn(message adapters.Message) (line string, ok bool) {
	toBot := message.Addressed || message.Place.Direct
	if line, isBare := command.Bare(message.Text); isBare && toBot && len(message.Files) == 0 && message.Quoted == nil {
		return line, true
	}
	return command.Line(message.Text)
}

// IsBlank reports whether a message has neither text nor files.
func IsBlank(message adapters.Message) bool {
	return strings.TrimSpace(message.Text) == "" && len(message.Files) == 0
}

// MayOpenThread reports whether the entry is answered as a mention is. Any other
// applies where it was written.
func (e Entry) MayOpenThread() bool {
	return e.Kind == KindMessage || e.Kind == KindQuestion && !e.Unposted || e.Asks
}

// ReplyTo is the message to reply to. It has no ID if it is not on the platform.
func (e Entry) ReplyTo() adapters.Message {
	if e.Unposted {
		e.Message.ID = ""
	}
	return e.Message
}

// Ref derives the ID of a turn, and of its reply, from the ID of its entry.
func Ref(id string) string {
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:8])
}

// Decode returns the readable entries in the platform's order, and the first of any others.
func Decode(stored []queue.Entry) (entries []Entry, unreadable *Entry) {
	for _, s := range stored {
		e, err := decode(s)
		if err == nil {
			entries = append(entries, e)
		} else if unreadable == nil {
			e.Fault = fmt.Errorf("queue entry %s: %w", e.ID, err)
			unreadable = new(e)
		}
	}
	dateRevisions(entries)
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.Message.Sent.Compare(b.Message.Sent) })
	return entries, unreadable
}

func decode(stored queue.Entry) (Entry, error) {
	e := Entry{ID: stored.ID, Age: stored.Age, Restored: queue.IsRestored(stored.Payload)}
	err := json.Unmarshal(stored.Payload, &e)
	if e.Run != nil && e.Run.Restored {
		e.Restored = true
	}
	if e.Message.Missed {
		e.Age = max(e.Age, time.Since(e.Message.Sent))
	}
	if e.Kind == "" {
		e.Kind = kindInFormat1(e)
	}
	switch {
	case e.Format > store.Format:
		return e, fmt.Errorf("it has the newer format %d", e.Format)
	case !slices.Contains(kinds, e.Kind) || e.lacksItsPart():
		return e, fmt.Errorf("it is not a whole entry of a known kind: %q", e.Kind)
	}
	return e, err
}

func (e Entry) lacksItsPart() bool {
	return e.Kind == KindRevision && e.Revision == nil || e.Kind == KindDecision && e.Decision == nil || e.Kind == KindWithdrawal && e.Withdrawal == nil ||
		e.Kind == KindChecks && e.Checks == nil || e.Kind == KindRun && e.Run == nil || e.Kind == KindNotice && e.Notice == ""
}

// kindInFormat1 tells the kind by the field that is set, since format 1 stores none.
func kindInFormat1(e Entry) Kind {
	switch {
	case e.Revision != nil:
		return KindRevision
	case e.Refusal != "":
		return KindRefusal
	case e.Command != "":
		return KindCommand
	case e.Question != nil:
		return KindQuestion
	}
	return KindMessage
}
