// Package history keeps what is stored in line with chat. It applies edits and deletions
// to sessions, and keeps what has been forgotten from being read from chat again.
package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/gate"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/forget"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/store/queue"
)

// SearchedTurns is how far back a thread is compared with the queue's memory.
const SearchedTurns = 50

// Editor queues and applies one platform's revisions.
type Editor struct {
	Queue  *entry.Queue
	Engine *engine.Engine
	Mutes  command.Mutes
	// Wake tells the workers that there is an entry.
	Wake func()

	mu sync.Mutex
	// lastRevised is when this instance last queued a revision that restarts a turn.
	lastRevised time.Time
}

// Enqueue queues a change in one session, once for each id.
func (e *Editor) Enqueue(ctx context.Context, at locate.Location, id string, change entry.Revision) error {
	standIn := adapters.Message{ID: id, Place: at.Place, InPlace: true}
	admission, err := e.Queue.Put(ctx, at, entry.Entry{Kind: entry.KindRevision, Revision: &change, Message: standIn}, true)
	if err != nil || admission == queue.Duplicate {
		return err
	}
	if admission != queue.Accepted {
		// The queue is full. What is stored can still be changed, if not in its turn.
		return e.Apply(ctx, at, change)
	}
	e.Wake()
	if change.BotEdits { // not worth restarting a turn
		return nil
	}
	if err := e.Queue.Store.Note(ctx, latestRevisionNote(at.Session), locate.MessageID(at.Platform, at.Place, id)); err != nil {
		return fmt.Errorf("note a revision: %w", err)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.lastRevised = time.Now()
	return nil
}

// freshClaim is how long a claim stands in for a look at the queue. A revision that another instance
// takes in that time is dealt with as if the platform had sent it that much later: after the turn.
const freshClaim = 50 * time.Millisecond

// MayBeRevisedSince is false for a claim that is fresh, if this instance has queued no revision since.
func (e *Editor) MayBeRevisedSince(claimed time.Time) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return time.Since(claimed) >= freshClaim || !e.lastRevised.Before(claimed)
}

// latestRevisionNote is where the queue remembers the ID of a session's latest revision.
func latestRevisionNote(session string) string { return session + "/latest-revision" }

// IsRevisedSince reports whether a revision waits in a session that its claim did not bring.
func (e *Editor) IsRevisedSince(ctx context.Context, claimed queue.Backlog) (bool, error) {
	latest, err := e.Queue.Store.Outcome(ctx, latestRevisionNote(claimed.Session))
	if err != nil {
		return false, fmt.Errorf("look up revisions: %w", err)
	}
	if latest == "" || slices.ContainsFunc(claimed.Entries, func(stored queue.Entry) bool { return stored.ID == latest }) {
		return false, nil
	}
	record, err := outcome.Read(ctx, e.Queue.Store, latest)
	return record.Outcome == queue.OutcomeQueued, err
}

// Apply changes what is stored. A repeat changes nothing.
func (e *Editor) Apply(ctx context.Context, at locate.Location, change entry.Revision) error {
	sessions := e.Engine.Sessions
	switch {
	case change.BotEdits:
		return e.finishBotEdits(ctx, at)
	case change.Place != nil:
		return e.forgetPlace(ctx, at)
	case change.File != "":
		return errors.Join(forget.File(ctx, sessions, at.Address, change.File), e.forgetAnswerIn(ctx, at, change.File))
	case !change.Deleted:
		edited := Resolve(ctx, e.Queue.Adapter, at.Place, change.Text)
		version := change.Version()
		version.Reword = func(task session.Task) string { return command.Reword(edited, task) }
		return errors.Join(forget.Revise(ctx, sessions, at.Address, version), e.reviseVote(ctx, change, edited))
	}
	return errors.Join(forget.Message(ctx, sessions, at.Address, change.Of), e.forgetAnswerIn(ctx, at, locate.PlatformID(change.Of)), e.reviseVote(ctx, change, ""))
}

// reviseVote changes the vote that was typed in a message, if one was. now is the message's text.
func (e *Editor) reviseVote(ctx context.Context, change entry.Revision, now string) error {
	if change.Preview {
		return nil
	}
	typed := command.FeedbackIn(now)
	typed.Edited = change.Edited
	return e.Engine.Votes.Retype(ctx, change.Of, typed)
}

// forgetAnswerIn removes the answer that a deleted message or file showed, if it showed one.
func (e *Editor) forgetAnswerIn(ctx context.Context, at locate.Location, deleted string) error {
	turn, err := e.turnRepliedWith(ctx, at, deleted)
	if err != nil || turn == "" {
		return err
	}
	return forget.Answer(ctx, e.Engine.Sessions, at.Address, turn)
}

// Resolve turns the platform's mentions in a text into names, as a session keeps them.
func Resolve(ctx context.Context, resolver platform.Resolver, place adapters.Place, written string) string {
	if !strings.Contains(written, "<") {
		return written
	}
	ctx, cancel := context.WithTimeout(ctx, gate.LookupTimeout)
	defer cancel()
	return resolver.Resolve(ctx, place, written)
}

// forgetPlace removes a deleted place from one session that may hold some of it.
func (e *Editor) forgetPlace(ctx context.Context, at locate.Location) (err error) {
	conversation := at.Session
	if at.Session == at.Channel && at.Place.Thread != "" {
		conversation = at.Conversation()
		at.Thread = at.Place.Thread
		err = forget.Turns(ctx, e.Engine.Sessions, at.Address)
	} else {
		err = e.Engine.Manage.DeleteNow(ctx, library.OperatorVia(at.Platform), at)
	}
	if err != nil {
		return err
	}
	if err := e.Mutes.Remove(ctx, conversation); err != nil {
		return err
	}
	return e.Queue.Unfollow(ctx, conversation)
}

// turnRepliedWith returns the ID of the turn whose reply has this message or file, if there is one.
func (e *Editor) turnRepliedWith(ctx context.Context, at locate.Location, message string) (string, error) {
	var unrecorded []session.Turn
	for turn, err := range e.Engine.Sessions.Turns(ctx, at.Address, 0) {
		if err != nil || turn.ReplyFile == message || slices.Contains(turn.Replies, message) {
			return turn.ID, err
		}
		if turn.Entry != "" && len(turn.Replies) == 0 {
			unrecorded = append(unrecorded, session.Turn{ID: turn.ID, Entry: turn.Entry})
		}
	}
	// For a turn of format 1, only the queue remembers the reply.
	for _, turn := range unrecorded[max(len(unrecorded)-SearchedTurns, 0):] {
		record, err := outcome.Read(ctx, e.Queue.Store, turn.Entry)
		if err != nil || slices.Contains(record.Replies, message) {
			return turn.ID, err
		}
	}
	return "", nil
}

// RecordReplies stores with a turn which messages and file show its answer, so that their
// deletion is recognised at any age, and which entry's job posted the last of them.
// known may be nil. See session.Store.UpdateFrom.
func (e *Editor) RecordReplies(ctx context.Context, at locate.Location, known *session.View, turn, lastEntry string, messages []string, file string) error {
	if err := e.Engine.Sessions.NoteFiles(ctx, at.Address, at.Place, []string{file}); err != nil {
		return err
	}
	return e.Engine.Sessions.UpdateFrom(ctx, known, at.Address, 1, func(edit *session.Edit) error {
		stored, position, err := e.Engine.Sessions.Find(ctx, edit.View, turn)
		if err != nil || stored == nil {
			return cmp.Or(err, session.ErrUnchanged)
		}
		stored.Entry = lastEntry
		stored.Replies = messages
		stored.ReplyFile = file
		edit.Replace = map[int]session.Turn{position: *stored}
		edit.Upkeep = true
		edit.KeepsText = true
		return nil
	})
}

// ApplyToRenamed changes the sessions of a channel, or of a workspace, that the operator
// has renamed. No message waits for those, so the change needs no place in the queue.
func (e *Editor) ApplyToRenamed(ctx context.Context, at locate.Location, change entry.Revision) error {
	sessions := e.Engine.Sessions
	return sessions.EachRenamed(ctx, at.Channel, func(listing session.Listing) error {
		at.Session = listing.ID
		if change.Place != nil {
			if at.Place.Thread == "" || listing.Head.Origin == at.Conversation() {
				return e.Engine.Manage.DeleteNow(ctx, library.OperatorVia(at.Platform), at)
			}
			return forget.Turns(ctx, sessions, session.Address{Session: listing.ID, Thread: at.Place.Thread})
		}
		threads, err := sessions.Threads(ctx, listing.ID)
		if err != nil {
			return err
		}
		for _, thread := range threads {
			at.Thread = thread
			if err := e.Apply(ctx, at, change); err != nil {
				return err
			}
		}
		return nil
	})
}
