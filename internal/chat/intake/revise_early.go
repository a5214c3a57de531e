package intake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/history"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/store/queue"
)

// A change can arrive before the message that it changes. It then leaves a note in the
// queue's memory, which holds no text and outlasts any redelivery.

// latestDelivery is how long after a message its event can still come.
const latestDelivery = 24 * time.Hour

func editedNote(message string) string { return message + "/edited" }

// deletedNote takes the key of a channel or of a file.
func deletedNote(key string) string { return key + "/deleted" }

// earlyChangeNote marks a channel that is deleted or has an early edit. That is rare,
// so an ordinary message looks only for this mark.
func earlyChangeNote(channel string) string { return channel + "/early-change" }

func (in *Intake) fileKey(workspace, id string) string {
	return in.idOf(adapters.Place{Workspace: workspace}, id)
}

func (in *Intake) noteEarlyChange(ctx context.Context, channel, note, value string) error {
	err := errors.Join(in.Queue.Store.Note(ctx, note, value), in.Queue.Store.Note(ctx, earlyChangeNote(channel), "yes"))
	if err != nil {
		return fmt.Errorf("note an edit or a deletion: %w", err)
	}
	return nil
}

// receiveInPlaceOfOriginal takes in the edit of a message that has not arrived, as that
// message. The queue accepts one version only, so the original is then a repeat.
func (in *Intake) receiveInPlaceOfOriginal(ctx context.Context, message adapters.Message) error {
	if time.Since(message.Sent) > latestDelivery {
		return nil
	}
	id := in.idOf(message.Place, message.ID)
	e, _ := entry.Read(message)
	at := in.Queue.Locate(e)
	// This keeps the original out even if the edit itself is not for the bot.
	err := in.noteEarlyChange(ctx, at.Channel, editedNote(id), message.Edited.Format(time.RFC3339Nano))
	if err != nil || !e.MayOpenThread() {
		return err
	}
	// A queue that is kept in memory forgets at a restart what it has dealt with.
	view, err := in.Engine.Sessions.Read(ctx, at.Address, history.SearchedTurns)
	if err != nil || slices.ContainsFunc(view.Tail, func(turn session.Turn) bool { return turn.Holds(id) }) {
		return err
	}
	return in.receive(ctx, message)
}

// enqueueUnlessMarked has the queue look for the channel's mark as it takes a plain message, which
// saves a round trip. If there is one, it stores nothing and reports false.
func (in *Intake) enqueueUnlessMarked(ctx context.Context, e entry.Entry) (settled bool, err error) {
	at := in.Queue.Locate(e)
	offer, err := in.Queue.Offer(at, e, false)
	if err != nil {
		return false, err
	}
	offer.Unless = earlyChangeNote(at.Channel)
	admission, err := in.submit(ctx, at, e, offer)
	return admission != queue.Withheld, err
}

// isOvertaken reports whether an arriving message is out of date, or its channel is gone.
func (in *Intake) isOvertaken(ctx context.Context, message adapters.Message) (bool, error) {
	channel := in.locate(message.Place, true).Channel
	if marked, err := in.Queue.Store.Outcome(ctx, earlyChangeNote(channel)); marked == "" {
		return false, err
	}
	if deleted, err := in.Queue.Store.Outcome(ctx, deletedNote(channel)); deleted != "" || err != nil {
		return true, err
	}
	noted, err := in.Queue.Store.Outcome(ctx, editedNote(in.idOf(message.Place, message.ID)))
	edited, _ := time.Parse(time.RFC3339Nano, noted)
	return edited.After(message.Edited), err
}

// dropDeletedFiles takes the files that are already deleted out of an arriving message.
func (in *Intake) dropDeletedFiles(ctx context.Context, message *adapters.Message) error {
	var kept []adapters.File
	for _, file := range message.Files {
		deleted, err := in.Queue.Store.Outcome(ctx, deletedNote(in.fileKey(message.Place.Workspace, file.ID)))
		if err != nil {
			return err
		}
		if deleted == "" {
			kept = append(kept, file)
		}
	}
	message.Files = kept
	return nil
}
