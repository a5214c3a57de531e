package slack

import (
	"context"
	"slices"

	"github.com/parley/parley/adapters"
)

// overhear passes on another bot's message, a change to what that says, or anyone's late preview.
func (d *dispatcher) overhear(ctx context.Context, e *event) error {
	if e.Type != "message" {
		return nil
	}
	m, edited := &e.message, e.Changed != nil
	if edited {
		m = e.Changed
	}
	said, _ := m.said(d.self, e.place(d.self))
	switch {
	case said.ID == "" || said.Own:
		return nil
	case edited && e.Previous != nil && (!said.Bot || !m.isBotsEditOf(e.Previous)):
		return d.passPreview(ctx, e, said.Message)
	case !said.Bot:
		return nil
	}
	// The message's own time of editing is in whole seconds, and a bot's may have none.
	if changed, _ := parseTimestamp(e.TS); edited && changed.After(said.Edited) {
		said.Edited = changed
	}
	return d.inbox.Overheard(ctx, said, edited)
}

// passPreview leaves out a change that shows nothing new, such as a reply count.
func (d *dispatcher) passPreview(ctx context.Context, e *event, shown adapters.Message) error {
	before, _ := e.Previous.said(d.self, shown.Place)
	if before.Text == shown.Text && slices.Equal(before.Files, shown.Files) {
		return nil
	}
	return d.inbox.Previewed(ctx, shown)
}

// isBotsEditOf is isEditOf for a bot, whose edits may have no time.
func (m *message) isBotsEditOf(previous *message) bool {
	var before, after adapters.Message
	previous.fillAsBot(&before, true)
	m.fillAsBot(&after, true)
	return after.Text != before.Text || len(after.Files) != len(before.Files) || m.lostPreviewOf(previous)
}
