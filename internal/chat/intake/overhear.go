package intake

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/store/queue"
)

// Overheard keeps another bot's message for its thread's next turn, and brings any stored
// copy up to an edit.
func (in *Intake) Overheard(ctx context.Context, said platform.Said, edited bool) error {
	if !edited {
		return in.keepPosted(ctx, said)
	}
	return in.applyEdit(ctx, said)
}

// Previewed adds a late preview to a message that waits for a turn, or to a question. No
// answer is removed or written again for it.
func (in *Intake) Previewed(ctx context.Context, message adapters.Message) error {
	if err := in.dropDeletedFiles(ctx, &message); err != nil {
		return err
	}
	if message.Place.Thread != "" {
		if err := in.History.KeepPreview(ctx, message); err != nil {
			return err
		}
	}
	return in.addPreviewToQuestion(ctx, message)
}

func (in *Intake) addPreviewToQuestion(ctx context.Context, message adapters.Message) error {
	// Discord also tells of a message when a thread is opened on it, which most questions get.
	if _, intent := entry.Read(message); intent != nil || !strings.Contains(message.Text, "://") {
		return nil
	}
	id := in.idOf(message.Place, message.ID)
	record, err := outcome.ReadMessage(ctx, in.Queue.Store, id)
	if err != nil || !slices.Contains([]string{queue.OutcomeQueued, outcome.Delivered, outcome.ModelError, outcome.AskedApproval}, record.Outcome) {
		return err
	}
	change := entry.EditOf(id, message)
	change.Files = nil // a preview removes none
	change.Preview = true
	return in.reviseMessage(ctx, message.Place, message.ID, fmt.Sprintf("previewed-%d-%d", message.Edited.UnixMicro(), len(message.Text)), change)
}

// keepPosted keeps a new message that gets no answer, if it is in a thread.
func (in *Intake) keepPosted(ctx context.Context, said platform.Said) error {
	if said.Place.Thread == "" {
		return nil
	}
	if err := in.dropDeletedFiles(ctx, &said.Message); err != nil {
		return err
	}
	if overtaken, err := in.isOvertaken(ctx, said.Message); overtaken || err != nil {
		return err
	}
	return in.History.Keep(ctx, said)
}

// applyEdit changes the thread's log first. For a turn that has read the log by then,
// the revision in the queue starts it over or follows it.
func (in *Intake) applyEdit(ctx context.Context, said platform.Said) error {
	if err := in.dropDeletedFiles(ctx, &said.Message); err != nil {
		return err
	}
	if err := in.History.Keep(ctx, said); err != nil {
		return err
	}
	// Every instance and every repeat gives one edit the same tag.
	tag := fmt.Sprintf("edited-%d-%d", said.Edited.UnixMicro(), len(said.Files))
	change := entry.EditOf(in.idOf(said.Place, said.ID), said.Message)
	return in.reviseWith(ctx, said.Place, said.ID, change, func(at locate.Location) error {
		if said.Bot {
			if queued, err := in.History.EnqueueBotEdit(ctx, at, said.Message); queued || err != nil {
				return err
			}
		}
		return in.enqueueRevision(ctx, at, said.ID, tag, change)
	})
}
