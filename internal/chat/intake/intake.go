// Package intake takes in what happens on a platform. It decides which messages are for
// the bot and queues them, queues edits and deletions, and runs slash commands at once.
package intake

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/gate"
	"github.com/parley/parley/internal/chat/history"
	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/dropped"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store/queue"
)

// Intake takes in one platform's events. It is safe for concurrent use.
type Intake struct {
	Queue    *entry.Queue
	Gate     *gate.Gate
	History  *history.Editor
	Replies  *reply.Sender
	Engine   *engine.Engine
	Mutes    command.Mutes
	Consents entry.Consents
	// Following returns the setting of a channel.
	Following func(channel string) Following
	// Wake tells the workers that there is an entry.
	Wake func()
	// Submit enqueues. For an accepted entry, it calls onAccepted and then has the workers get to it.
	Submit func(ctx context.Context, offer queue.Offer, onAccepted func()) (queue.Admission, error)
	Log    *slog.Logger

	// listening ends when the bot begins to stop, and commandGrace runs from then.
	listening    context.Context
	commandGrace time.Duration
	drops        *dropped.Reporter
	// background has the calls to the platform that intake must not wait for. alive ends at Close.
	background sync.WaitGroup
	alive      context.Context
	end        context.CancelCauseFunc

	mu               sync.Mutex
	acknowledgements map[string]*time.Timer // those not yet due, by the entry's ID
}

// receive stores a message that needs an answer, and wakes the workers.
func (in *Intake) receive(ctx context.Context, message adapters.Message) error {
	e, intent := entry.Read(message)
	to, err := in.addresseeOf(ctx, message, intent)
	if err != nil {
		return err
	}
	if to == thisBot {
		if wins, err := in.Queue.Wins(ctx, message); err != nil {
			return err
		} else if !wins {
			to = sibling
		}
	}
	if to != thisBot {
		if err := in.Queue.NoteSiblingAsked(ctx, message); err != nil {
			return err
		}
		if err := in.keepPosted(ctx, platform.Said{Message: message}); err != nil {
			return err
		}
		in.noteNotAddressed(ctx, message, to)
		return nil
	}
	return in.take(ctx, message, e, intent)
}

// take queues the entry for a message to this bot, unless a change has overtaken it.
func (in *Intake) take(ctx context.Context, message adapters.Message, e entry.Entry, intent *command.Intent) error {
	if err := in.dropDeletedFiles(ctx, &e.Message); err != nil {
		return err
	}
	if err := in.readDecision(ctx, &e, intent); err != nil {
		return err
	}
	if intent == nil && in.isPlain(e) {
		if settled, err := in.enqueueUnlessMarked(ctx, e); settled || err != nil {
			return err
		}
	}
	if overtaken, err := in.isOvertaken(ctx, message); overtaken || err != nil {
		return err
	}
	if intent != nil && intent.Unmutes {
		if err := in.noteUnmute(ctx, message); err != nil {
			return err
		}
	}
	stops := intent != nil && intent.Stops
	admission, err := in.enqueue(ctx, e, stops || e.Decision != nil && e.Decision.Request != "")
	if err == nil && stops && admission != queue.Duplicate {
		in.signalStop(ctx, message)
	}
	return err
}

// isPlain reports whether enqueue would store nothing besides the entry.
func (in *Intake) isPlain(e entry.Entry) bool {
	return e.Kind == entry.KindMessage && len(e.Message.Files) == 0 && e.Message.Quoted == nil && !in.Queue.Adapter.HasSiblings()
}

// enqueue submits an entry, after noting what must be known of it in other places. An entry
// that isPlain does not come here, so that must be false for any which needs such a note.
func (in *Intake) enqueue(ctx context.Context, e entry.Entry, urgent bool) (queue.Admission, error) {
	at := in.Queue.Locate(e)
	if e.MayOpenThread() {
		if err := in.noteUses(ctx, at, e.Message); err != nil {
			return 0, err
		}
		if err := in.Queue.NoteAsked(ctx, at.Place, e.Message.Sent); err != nil {
			return 0, err
		}
	}
	offer, err := in.Queue.Offer(at, e, urgent)
	if err != nil {
		return 0, err
	}
	return in.submit(ctx, at, e, offer)
}

// submit makes an entry's offer, and shows its author that it was taken or that the queue is full.
func (in *Intake) submit(ctx context.Context, at locate.Location, e entry.Entry, offer queue.Offer) (queue.Admission, error) {
	id := offer.Entry.ID
	admission, err := in.Submit(ctx, offer, func() {
		if !e.Unposted {
			in.acknowledgeSoon(id, e.Message)
		}
	})
	notice, isFull := fullNotices[admission]
	if !isFull {
		return admission, err
	}
	in.Log.Warn("message refused: the queue is full", "message", id)
	in.Engine.Observer.Outcome(at.Platform, queue.OutcomeFull)
	in.sayQueueIsFull(id, in.Replies.New(at.Place, entry.Ref(id), e.ReplyTo()), notice)
	if e.Kind == entry.KindMessage { // it stays on screen
		err = in.keepPosted(ctx, platform.Said{Message: e.Message})
	}
	return admission, err
}

var fullNotices = map[queue.Admission]string{
	queue.SessionFull: "Too many messages are waiting in this conversation, so I could not take that one. Send it again once I have answered.",
	queue.QueueFull:   "I have too many messages waiting, so I could not take that one. Please send it again in a few minutes.",
}

// noteUses records that a thread is about to hold a message's files, and any text that it
// quotes from outside that thread. Their deletion names no thread, and must find this one.
func (in *Intake) noteUses(ctx context.Context, at locate.Location, message adapters.Message) error {
	if message.Quoted != nil && at.Place.Thread != message.Place.Thread {
		if err := in.Engine.Sessions.NoteQuote(ctx, at.Address, in.idOf(message.Place, message.Quoted.ID)); err != nil {
			return err
		}
	}
	var files []string
	for _, file := range message.Files {
		files = append(files, file.ID)
	}
	return in.Engine.Sessions.NoteFiles(ctx, at.Address, at.Place, files)
}

// signalStop acts on "!stop" at once, since its entry waits behind the very turn
// that it is to end. That entry tells the caller how it went.
func (in *Intake) signalStop(ctx context.Context, message adapters.Message) {
	ctx, cancel := context.WithTimeout(ctx, gate.LookupTimeout)
	defer cancel()
	at, _, err := in.Gate.Admit(ctx, in.locate(message.Place, message.InPlace), message.Author.ID)
	if err == nil {
		_, err = command.Stop{Thread: at.Thread, Sent: message.Sent}.Send(ctx, in.Queue.Store, at.Session)
	}
	if err != nil {
		in.Log.Warn("did not stop an answer", "session", at.Session, "error", err)
	}
}

func (in *Intake) locate(place adapters.Place, inPlace bool) locate.Location {
	return in.Queue.Rules.Locate(in.Queue.Adapter.Name(), place, inPlace)
}

// idOf turns the platform's ID of a message into its identity in the queue.
func (in *Intake) idOf(place adapters.Place, id string) string {
	return locate.MessageID(in.Queue.Adapter.Name(), place, id)
}
