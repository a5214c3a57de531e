package intake

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/store/queue"
)

const noticeMentionAdded = "An edit does not call me. Mention me in a new message, and I will answer."

// Edited updates a message wherever it is stored or waiting, unless that is newer.
func (in *Intake) Edited(ctx context.Context, message adapters.Message) error {
	id := in.idOf(message.Place, message.ID)
	record, err := outcome.ReadMessage(ctx, in.Queue.Store, id)
	switch {
	case err != nil:
	case record.Outcome == "":
		err = in.receiveInPlaceOfOriginal(ctx, message)
	case (record.Outcome == outcome.NotAddressed || record.Outcome == outcome.OthersSpoke) && message.Addressed:
		err = in.sayMentionCameLate(ctx, message)
	}
	if err != nil {
		return err
	}
	return in.applyEdit(ctx, platform.Said{Message: message})
}

// sayMentionCameLate tells someone who has added a forgotten mention why no answer comes.
// They are told once, even if they added several bots.
func (in *Intake) sayMentionCameLate(ctx context.Context, edited adapters.Message) error {
	if wins, err := in.Queue.Wins(ctx, edited); !wins || err != nil {
		return err
	}
	_, err := in.enqueue(ctx, entry.Entry{Kind: entry.KindRefusal, Refusal: noticeMentionAdded, Unposted: true, Message: adapters.Message{
		ID: edited.ID + "/mention-added", Place: edited.Place, InPlace: edited.InPlace, Author: edited.Author, Sent: edited.Sent,
	}}, false)
	return err
}

// Deleted removes a message from wherever it is stored or waiting.
func (in *Intake) Deleted(ctx context.Context, place adapters.Place, id string) error {
	identity := in.idOf(place, id)
	record, err := outcome.Read(ctx, in.Queue.Store, identity)
	if err == nil && record.Outcome == "" {
		// The deletion may have overtaken the message, which is then refused as a repeat.
		err = in.Queue.Store.Note(ctx, identity, outcome.Withdrawn)
	}
	if err != nil {
		return fmt.Errorf("note a deletion: %w", err)
	}
	if err := in.History.Unkeep(ctx, place, id); err != nil {
		return err
	}
	return in.reviseMessage(ctx, place, id, "deleted", entry.Revision{Of: identity, Deleted: true})
}

// reviseMessage queues a change to a message in each thread that may hold it. The caller
// must first make sure that an older version can no longer be enqueued.
func (in *Intake) reviseMessage(ctx context.Context, place adapters.Place, id, tag string, change entry.Revision) error {
	return in.reviseWith(ctx, place, id, change, func(at locate.Location) error {
		return in.enqueueRevision(ctx, at, id, tag, change)
	})
}

func (in *Intake) enqueueRevision(ctx context.Context, at locate.Location, id, tag string, change entry.Revision) error {
	return in.History.Enqueue(ctx, at, id+"/"+tag+"/"+at.Place.Thread, change)
}

// reviseWith is reviseMessage with the caller's way to queue the change in one thread.
func (in *Intake) reviseWith(ctx context.Context, place adapters.Place, id string, change entry.Revision, enqueue func(locate.Location) error) error {
	record, err := outcome.Read(ctx, in.Queue.Store, change.Of)
	if err != nil {
		return err
	}
	// A top-level message may have been answered where it is, or in its own thread.
	threads := []string{place.Thread}
	if place.Thread == "" || place.Thread == id {
		quoting, err := in.Engine.Sessions.ThreadsQuoting(ctx, change.Of)
		if err != nil {
			return err
		}
		threads = slices.Concat(quoting, []string{"", id})
	}
	for _, thread := range threads {
		place.Thread = thread
		at := in.locate(place, true)
		inUse, err := in.isInUse(ctx, at)
		if err == nil && (inUse || record.Outcome == queue.OutcomeQueued) {
			err = enqueue(at)
		}
		if err != nil {
			return err
		}
	}
	return in.History.ApplyToRenamed(ctx, in.locate(place, true), change)
}

// isInUse reports whether a thread has a history, or is about to have one.
func (in *Intake) isInUse(ctx context.Context, at locate.Location) (bool, error) {
	view, err := in.Engine.Sessions.Read(ctx, at.Address, 0)
	if view.Length > 0 || errors.Is(err, session.ErrNewerFormat) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	follow, err := in.Queue.FollowAt(ctx, at)
	return follow != nil, err
}

// FileDeleted removes a file from wherever it is stored or waiting.
func (in *Intake) FileDeleted(ctx context.Context, workspace, id string) error {
	key := in.fileKey(workspace, id)
	if err := in.Queue.Store.Note(ctx, deletedNote(key), outcome.Withdrawn); err != nil {
		return fmt.Errorf("note a deletion: %w", err)
	}
	everywhere := in.locate(adapters.Place{Workspace: workspace}, true)
	if err := in.Engine.Sessions.Heard().RemoveFile(ctx, everywhere.Channel, id); err != nil {
		return err
	}
	change := entry.Revision{Deleted: true, File: id}
	if err := in.History.ApplyToRenamed(ctx, everywhere, change); err != nil {
		return err
	}
	return in.Engine.Sessions.TakeFileUses(ctx, key, func(place adapters.Place) error {
		return in.History.Enqueue(ctx, in.locate(place, true), id+"/file-deleted/"+place.Thread, change)
	})
}

// PlaceDeleted removes what is stored or waiting of a thread, or of a channel and its threads.
func (in *Intake) PlaceDeleted(ctx context.Context, place adapters.Place) error {
	at := in.locate(place, true)
	if err := in.Engine.Sessions.Heard().Remove(ctx, at.Conversation()); err != nil {
		return err
	}
	// A thread is a session or part of its channel's, by the settings of the time.
	sessions := map[string]bool{at.Channel: true, at.Conversation(): true}
	if place.Thread == "" {
		if err := in.noteEarlyChange(ctx, at.Channel, deletedNote(at.Channel), outcome.Withdrawn); err != nil {
			return err
		}
		if err := in.addSessions(ctx, at.Channel+":", sessions); err != nil {
			return err
		}
	}
	change := entry.Revision{Deleted: true, Place: &place}
	for id := range sessions {
		at.Session = id
		// A thread can be opened on the same message again, so each deletion is new.
		if err := in.History.Enqueue(ctx, at, "place-deleted-"+rand.Text(), change); err != nil {
			return err
		}
	}
	return in.History.ApplyToRenamed(ctx, at, change)
}

// addSessions adds the IDs with a prefix to a set. The queue is read first, so that a
// session that is being stored for the first time is found in one or the other.
func (in *Intake) addSessions(ctx context.Context, prefix string, to map[string]bool) error {
	waiting, err := in.Queue.Store.Sessions(ctx)
	if err != nil {
		return fmt.Errorf("list waiting sessions: %w", err)
	}
	for _, backlog := range waiting {
		if strings.HasPrefix(backlog.Session, prefix) {
			to[backlog.Session] = true
		}
	}
	for listing, err := range in.Engine.Sessions.All(ctx, prefix) {
		if err != nil {
			return err
		}
		to[listing.ID] = true
	}
	return nil
}
