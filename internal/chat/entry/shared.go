package entry

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
)

// A channel that several workspaces share has the same ID in each, and each of their apps
// hears every message there. The two keys in this file are the only ones that name a channel
// without its workspace. They settle who answers, and hold only IDs and a time.

// lastAsked is the app that was asked last in a thread.
type lastAsked struct {
	Lane      string    `json:"lane"`
	Workspace string    `json:"workspace"`
	Sent      time.Time `json:"sent"`
}

// MentionsSibling reports whether a message names the bot of another of this deployment's apps.
func (q *Queue) MentionsSibling(message adapters.Message) bool {
	return len(q.siblingsIn(message)) > 0
}

func (q *Queue) siblingsIn(message adapters.Message) (named []platform.Installation) {
	if !message.ToOthers {
		return nil
	}
	for _, sibling := range q.Adapter.Siblings {
		if self := sibling.Self(); self.ID != "" && strings.Contains(message.Text, mentionOf(self)) {
			named = append(named, self)
		}
	}
	return named
}

func mentionOf(bot platform.Installation) string { return "<@" + bot.ID + ">" }

// Wins reports whether this app is the one to deal with a message that it takes to be its own.
// Of the apps that a message mentions, the first to ask wins. A message that mentions none
// goes to the one that was asked last in its thread. The result is the same on every instance
// and for every redelivery.
func (q *Queue) Wins(ctx context.Context, message adapters.Message) (bool, error) {
	if !q.Adapter.HasSiblings() || message.Place.Direct {
		return true, nil
	}
	if !message.Addressed || isPastMemory(message) && q.MentionsSibling(message) {
		lane, err := q.siblingAskedLast(ctx, message)
		// The message is taken in the sibling's name, and not just left to it. The sibling may
		// look later, when another question has come, and each would then leave it to the other.
		if err == nil && lane != "" {
			_, err = q.takeFor(ctx, lane, message)
		}
		if err != nil {
			return false, err
		}
	}
	return q.takeFor(ctx, q.OwnLane(), message)
}

// isPastMemory is true of what an app catches up on after days. Nothing says any more who took
// such a message, so it is left to a sibling that has gone on with the thread.
func isPastMemory(message adapters.Message) bool { return time.Since(message.Sent) > queue.Memory }

// takeFor reports whether a message is a lane's, which it becomes unless another has it.
func (q *Queue) takeFor(ctx context.Context, lane string, message adapters.Message) (bool, error) {
	pool := "answerer/" + q.inAnyWorkspace(message.Place.Channel, message.ID)
	granted, _, err := q.Meters.Reserve(ctx, store.Slot{Pool: pool, Holder: lane, Limit: 1, TTL: queue.Memory})
	if err != nil {
		return false, fmt.Errorf("settle which app answers: %w", err)
	}
	return granted, nil
}

// siblingAskedLast returns the lane of another app, if that was asked last before a message and
// still follows the thread.
func (q *Queue) siblingAskedLast(ctx context.Context, message adapters.Message) (string, error) {
	last, err := q.lastAskedIn(ctx, message.Place)
	if err != nil || !q.IsOthers(last.Lane) || last.Sent.After(message.Sent) && !isPastMemory(message) {
		return "", err
	}
	place := message.Place
	place.Workspace = last.Workspace
	follow, err := q.FollowAt(ctx, q.Rules.Locate(q.Adapter.Name(), place, false))
	if err != nil || follow == nil || follow.Lane != last.Lane {
		return "", err
	}
	return last.Lane, nil
}

// NoteAsked records that this app gets a question in a thread.
func (q *Queue) NoteAsked(ctx context.Context, thread adapters.Place, sent time.Time) error {
	if !q.Adapter.HasSiblings() {
		return nil
	}
	return q.noteAsked(ctx, thread, lastAsked{Lane: q.OwnLane(), Workspace: thread.Workspace, Sent: sent})
}

// NoteSiblingAsked records a question for one other app. That app may hear it late, as when both
// catch up, and the follow-ups to it must not go to this one meanwhile.
func (q *Queue) NoteSiblingAsked(ctx context.Context, message adapters.Message) error {
	named := q.siblingsIn(message)
	if message.Addressed || len(named) != 1 {
		return nil
	}
	message.Text = strings.TrimSpace(strings.ReplaceAll(message.Text, mentionOf(named[0]), ""))
	if asItReads, _ := Read(message); !asItReads.MayOpenThread() {
		return nil
	}
	return q.noteAsked(ctx, message.Place, lastAsked{Lane: q.laneOf(named[0]), Workspace: named[0].Workspace, Sent: message.Sent})
}

// noteAsked keeps the record of a later question.
func (q *Queue) noteAsked(ctx context.Context, thread adapters.Place, asked lastAsked) error {
	if thread.Direct || thread.Thread == "" {
		return nil
	}
	last, err := q.lastAskedIn(ctx, thread)
	if err != nil || !asked.Sent.After(last.Sent) {
		return err
	}
	value, err := json.Marshal(asked)
	if err != nil {
		return err
	}
	// It lasts as long as a follow, in a lane that nothing lists.
	return q.Store.SetFollow(ctx, queue.Follow{Lane: q.Adapter.Name() + "#asked", Key: q.lastAskedKey(thread), Value: value})
}

func (q *Queue) lastAskedIn(ctx context.Context, thread adapters.Place) (last lastAsked, err error) {
	stored, err := q.Store.Followed(ctx, q.lastAskedKey(thread))
	if err == nil && stored != nil {
		err = json.Unmarshal(stored, &last)
	}
	if err != nil {
		return last, fmt.Errorf("look up which app was asked last: %w", err)
	}
	return last, nil
}

func (q *Queue) lastAskedKey(thread adapters.Place) string {
	return q.inAnyWorkspace(thread.Channel, thread.Thread) + "#asked"
}

func (q *Queue) inAnyWorkspace(channel, message string) string {
	return locate.MessageID(q.Adapter.Name(), adapters.Place{Channel: channel}, message)
}
