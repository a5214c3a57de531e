package slack

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/internal/content"
)

// isRemoval reports whether the event is the deletion of a file or of a channel.
func (e *event) isRemoval() bool {
	return slices.Contains([]string{"file_deleted", "channel_deleted", "group_deleted"}, e.Type)
}

// revise passes on an event that changes or deletes something.
func (d *dispatcher) revise(ctx context.Context, e *event) error {
	switch {
	case e.isRemoval() && e.FileID != "":
		return d.inbox.FileDeleted(ctx, d.self.workspace, e.FileID)
	case e.isRemoval() && e.Channel != "":
		return d.inbox.PlaceDeleted(ctx, e.place(d.self))
	}
	if place, id := e.deleted(d.self); id != "" {
		return d.inbox.Deleted(ctx, place, id)
	}
	if message, ok := e.edited(d.self); ok {
		return d.inbox.Edited(ctx, message)
	}
	return d.overhear(ctx, e)
}

// edited is false for all but a change that a person has made to their message.
func (e *event) edited(self identity) (adapters.Message, bool) {
	if e.Changed == nil || !e.Changed.byPerson(self) || e.Previous != nil && !e.Changed.isEditOf(e.Previous) {
		return adapters.Message{}, false
	}
	message, ok := e.Changed.read(self, e.place(self))
	// The message's own time of editing is in whole seconds, and stays when a file goes.
	if changed, _ := parseTimestamp(e.TS); changed.After(message.Edited) {
		message.Edited = changed
	}
	return message, ok
}

// deleted also knows the tombstone that Slack leaves of a message with replies.
func (e *event) deleted(self identity) (place adapters.Place, id string) {
	place = e.place(self)
	switch {
	case e.Subtype == "message_deleted" && e.Previous != nil:
		return e.Previous.within(place), e.DeletedTS
	case e.Subtype == "message_deleted":
		return place, e.DeletedTS
	case e.Changed != nil && e.Changed.Subtype == "tombstone":
		return place, e.Changed.TS
	}
	return place, ""
}

// isEditOf reports whether the author has changed a message since an earlier version.
// What Slack adds by itself, such as a preview or a transcript, is no edit, but a removed
// preview is. The earlier version may already show a file as deleted, so any deleted file counts.
func (m *message) isEditOf(previous *message) bool {
	if m.Text != previous.Text || slices.ContainsFunc(m.Files, file.isDeleted) || m.lostPreviewOf(previous) {
		return true
	}
	var before, after adapters.Message
	previous.fill(&before, "", true)
	m.fill(&after, "", true)
	if m.Edited != nil && (previous.Edited == nil || *m.Edited != *previous.Edited) {
		return after.Text != before.Text || len(after.Files) != len(before.Files)
	}
	return !strings.HasPrefix(after.Text, before.Text) || len(after.Files) < len(before.Files)
}

// lostPreviewOf reports whether a preview that an earlier version showed is gone.
func (m *message) lostPreviewOf(previous *message) bool {
	shown := m.previewCounts()
	for link, count := range previous.previewCounts() {
		if shown[link] < count {
			return true
		}
	}
	return false
}

// previewCounts counts a message's previews by the link that each is for.
func (m *message) previewCounts() map[string]int {
	counts := map[string]int{}
	for _, a := range content.Parse(m.Attachments).List() {
		if isPreview(a) {
			counts[cmp.Or(a.Text("original_url"), a.Text("from_url"), a.Text("app_unfurl_url"), a.Text("ts"))]++
		}
	}
	return counts
}
