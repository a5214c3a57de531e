package worker

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/history"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
)

// This file finds the edits and deletions that no event told of, by comparing with the platform.

// mayHaveMissed reports whether the thread or the question is older than the last gap in
// the platform's events, and has not been checked since.
func (r *threadReader) mayHaveMissed(view session.View) bool {
	rechecker := r.worker.Queue.Adapter.Rechecker
	if rechecker == nil {
		return false
	}
	heardSince := rechecker.HeardSince()
	// A question alone is worth no read while the platform will still send its events again.
	if r.anchor.Age > max(time.Since(heardSince), rechecker.RedeliveryWindow()) {
		return true
	}
	began := view.Head.Created
	if view.Length > 0 && view.Length == len(view.Tail) {
		began = view.Tail[0].At
	}
	return view.Length > 0 && began.Before(heardSince) && view.ThreadHead.Checked.Before(heardSince)
}

// applyDifferences queues a revision for each stored message that differs in a listing,
// and records that the thread was checked when that began.
func (r *threadReader) applyDifferences(ctx context.Context, stored copies, listing platform.Listing, began time.Time) error {
	resolve := func(text string) string { return history.Resolve(ctx, r.worker.Queue.Adapter, r.at.Place, text) }
	for _, change := range stored.differences(listing, resolve) {
		if err := r.worker.History.Enqueue(ctx, r.at, "rechecked-"+rand.Text(), change); err != nil {
			return err
		}
	}
	err := r.worker.Engine.Sessions.Update(ctx, r.at.Address, 0, func(edit *session.Edit) error {
		if edit.Length == 0 {
			return session.ErrUnchanged
		}
		edit.ThreadHead.Checked = began
		edit.Upkeep = true
		return nil
	})
	if err != nil {
		return err
	}
	return r.worker.checkUnrevised(ctx, r.held)
}

// copies has every stored or waiting form of the messages of one place.
type copies struct {
	at   locate.Location
	byID map[string][]session.Message // by the platform's ID
}

func (c copies) idOf(id string) string { return locate.MessageID(c.at.Platform, c.at.Place, id) }

func (c copies) ids() []string { return slices.Collect(maps.Keys(c.byID)) }

func (r *threadReader) knownMessages(ctx context.Context) (copies, error) {
	known := copies{at: r.at, byID: map[string][]session.Message{}}
	for turn, err := range r.worker.Engine.Sessions.Turns(ctx, r.at.Address, 0) {
		if err != nil {
			return known, err
		}
		for _, message := range turn.Input() {
			known.add(message)
		}
		if turn.Task.OnThread { // any other source may be in another place
			for _, source := range turn.Task.Sources {
				known.add(source)
			}
		}
		if len(turn.Output()) > 0 {
			for _, id := range turn.Replies {
				known.add(session.Message{ID: known.idOf(id)})
			}
		}
	}
	for _, e := range r.batch {
		if e.Unposted {
			continue
		}
		for m := &e.Message; m != nil; m = m.Quoted {
			waiting := session.Message{ID: known.idOf(m.ID), Edited: m.Edited}
			for _, file := range m.Files {
				waiting.Files = append(waiting.Files, session.File{ID: file.ID, Name: file.Name})
			}
			known.add(waiting)
		}
	}
	return known, nil
}

// add takes a message and what it quotes, if they are from this channel.
func (c copies) add(message session.Message) {
	own := session.Message{Edited: message.Edited, Heard: message.Heard}
	if message.Heard {
		own.Text = message.Text
	}
	var quotedFiles []session.File
	for _, file := range message.Files {
		if file.Quoted {
			file.Quoted = false
			quotedFiles = append(quotedFiles, file)
		} else {
			own.Files = append(own.Files, file)
		}
	}
	if id := locate.PlatformID(message.ID); id != "" && message.ID == c.idOf(id) {
		c.byID[id] = append(c.byID[id], own)
	}
	if message.Quoted != nil {
		quoted := *message.Quoted
		quoted.Files = quotedFiles
		c.add(quoted)
	}
}

// differences returns the revisions that bring the copies in line with the platform.
func (c copies) differences(found platform.Listing, resolve func(string) string) (changes []entry.Revision) {
	for _, id := range found.Deleted {
		if len(c.byID[id]) > 0 {
			changes = append(changes, entry.Revision{Of: c.idOf(id), Deleted: true})
		}
	}
	for _, said := range found.Present {
		change := entry.EditOf(c.idOf(said.ID), said.Message)
		differs := false
		for _, stored := range c.byID[said.ID] {
			differs = differs || !said.Own && (said.Edited.After(stored.Edited) || slices.ContainsFunc(stored.Files, change.Version().Lacks))
			// A bot's edit may have no time.
			differs = differs || (said.Bot || said.Undated) && !said.Own && stored.Heard && stored.Text != resolve(change.Text)
			// What the platform shows now beats any copy, whatever the times say.
			if stored.Edited.After(change.Edited) {
				change.Edited = stored.Edited
			}
		}
		if differs {
			changes = append(changes, change)
		}
	}
	return changes
}
