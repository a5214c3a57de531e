// Package forget takes messages out of stored sessions: one that was deleted or
// edited, all of one person's, or those past the retention period.
//
// An answer may repeat what it was told, so it goes with any message of its turn.
// A summary that covers a changed turn goes too, and is written again later.
package forget

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/storage"
)

// Message removes a platform message from a thread, and from the replies that
// quote it.
func Message(ctx context.Context, store *session.Store, at session.Address, id string) error {
	_, err := rewrite(ctx, store, at, without(func(m session.Message) bool { return m.ID == id }))
	return err
}

// Answer removes the model's part of one turn.
func Answer(ctx context.Context, store *session.Store, at session.Address, id string) error {
	_, err := rewrite(ctx, store, at, func(turn session.Turn) (session.Turn, bool) {
		changed := turn.ID == id && len(turn.Input()) < len(turn.Messages)
		turn.Messages = turn.Input()
		return turn, changed
	})
	return err
}

// Edit gives a platform message its new text, as reword makes it for the task of its
// turn. The answer to it stays.
func Edit(ctx context.Context, store *session.Store, at session.Address, id string, reword func(session.Task) string) error {
	_, err := rewrite(ctx, store, at, func(turn session.Turn) (_ session.Turn, changed bool) {
		for i := range turn.Messages {
			for m := &turn.Messages[i]; m != nil; m = m.Quoted {
				if m.ID != id {
					continue
				}
				if text := reword(turn.Task); m.Text != text {
					m.Text, changed = text, true
				}
			}
		}
		return turn, changed
	})
	return err
}

// Removed counts what Person removed.
type Removed struct{ Turns, Direct int }

// Person removes a person's messages from every session of a platform, and their
// direct sessions whole.
func Person(ctx context.Context, store *session.Store, platform, person string) (removed Removed, err error) {
	err = eachSession(ctx, store, platform+":", func(listing session.Listing) error {
		switch {
		case !listing.Head.MayHold(person):
			return nil
		case listing.Head.Direct:
			removed.Direct++
			return store.Delete(ctx, listing.ID)
		}
		return eachThread(ctx, store, listing.ID, func(at session.Address) error {
			turns, err := rewrite(ctx, store, at, without(func(m session.Message) bool { return m.Author.ID == person }))
			removed.Turns += turns
			return err
		})
	})
	return removed, err
}

// Before removes the sessions that were last used before a time, and the earlier
// turns of the others. It returns the number of sessions removed.
func Before(ctx context.Context, store *session.Store, cutoff time.Time) (sessions int, err error) {
	err = eachSession(ctx, store, "", func(listing session.Listing) (err error) {
		switch {
		case listing.Head.Updated.Before(cutoff):
			if err = store.DeleteAt(ctx, listing.ID, listing.Version); err == nil {
				sessions++
			}
		case listing.Head.Created.Before(cutoff):
			err = eachThread(ctx, store, listing.ID, func(at session.Address) error { return expire(ctx, store, at, cutoff) })
		}
		if errors.Is(err, storage.ErrConflict) {
			return nil // a session that was just used stays
		}
		return err
	})
	return sessions, err
}

// eachSession goes on past a session that fails, and returns the first failure.
func eachSession(ctx context.Context, store *session.Store, prefix string, do func(session.Listing) error) (first error) {
	for listing, err := range store.All(ctx, prefix) {
		if err = cmp.Or(err, listing.Unreadable); err == nil {
			err = do(listing)
		}
		first = cmp.Or(first, err)
	}
	return first
}

func eachThread(ctx context.Context, store *session.Store, id string, do func(session.Address) error) error {
	threads, err := store.Threads(ctx, id)
	for _, thread := range threads {
		err = errors.Join(err, do(session.Address{Session: id, Thread: thread}))
	}
	return err
}

// change returns a turn as it should be, and whether that differs.
type change func(session.Turn) (session.Turn, bool)

func without(gone func(session.Message) bool) change {
	return func(turn session.Turn) (_ session.Turn, changed bool) {
		var kept []session.Message
		changed = slices.ContainsFunc(turn.Task.Sources, gone)
		for _, message := range turn.Input() {
			if message.Quoted != nil && gone(*message.Quoted) {
				message.Quoted, changed = nil, true
				message.Files = slices.DeleteFunc(slices.Clone(message.Files), func(file session.File) bool { return file.Quoted })
			}
			if gone(message) {
				changed = true
			} else {
				kept = append(kept, message)
			}
		}
		if len(kept) == 0 {
			return turn.Removal(), changed
		}
		turn.Messages, turn.Notice, turn.Task = kept, "", session.Task{}
		return turn, changed
	}
}

// rewrite applies a change to a whole thread, and counts the turns that differ.
func rewrite(ctx context.Context, store *session.Store, at session.Address, apply change) (changed int, err error) {
	err = store.Update(ctx, at, 0, func(edit *session.Edit) error {
		position := 0
		for turn, err := range store.Turns(ctx, at, 0) {
			if err != nil {
				return err
			}
			if next, differs := apply(turn); differs {
				replace(edit, position, turn, next)
			}
			position++
		}
		if changed = len(edit.Replace); changed == 0 {
			return session.ErrUnchanged
		}
		return nil
	})
	return changed, err
}

func expire(ctx context.Context, store *session.Store, at session.Address, cutoff time.Time) error {
	return store.Update(ctx, at, 0, func(edit *session.Edit) error {
		for turn, err := range store.Turns(ctx, at, edit.Own.Expired) {
			if err != nil {
				return err
			}
			if !turn.At.Before(cutoff) {
				break
			}
			replace(edit, edit.Own.Expired, turn, turn.Removal())
			edit.Own.Expired++
		}
		if len(edit.Replace) == 0 {
			return session.ErrUnchanged
		}
		return nil
	})
}

func replace(edit *session.Edit, position int, old, next session.Turn) {
	if edit.Replace == nil {
		edit.Replace, edit.Upkeep = map[int]session.Turn{}, true
		edit.Own.Revision++
	}
	edit.Replace[position] = next
	kept := session.Blobs(next.Messages)
	edit.DropBlobs = append(edit.DropBlobs, slices.DeleteFunc(session.Blobs(old.Messages), func(name string) bool { return slices.Contains(kept, name) })...)
	if position < edit.Own.Summary.Through {
		edit.Own.Summary = session.Summary{}
	}
	if edit.Own.Undo.Turn == old.ID && next.Outcome == session.Removed {
		edit.Own.Undo = session.Undo{}
	}
}
