package forget

import (
	"slices"

	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/state"
	"github.com/parley/parley/internal/store"
)

// save puts what has changed into the edit, and reports whether anything has.
func (h *history) save() bool {
	h.dropNoticesOfLostFiles()
	var neededRows []store.Key
	for _, l := range h.turns {
		h.endIfTouched(l)
		neededRows = append(neededRows, session.IndexRows(l.thread.at, l.turn)...)
		if !l.turn.Equal(l.stored) {
			h.saveTurn(l)
		}
	}
	h.edit.DropRows = session.Unneeded(h.edit.DropRows, neededRows)
	changed := !state.Equal(h.state, h.edit.Head.State)
	if changed {
		h.edit.Head.State = h.store.Schema.Mend(h.state, h.edit.Head.State)
	}
	for _, t := range h.threads {
		changed = changed || t.changed
		if t.at == h.edit.Address {
			h.edit.ThreadHead = t.edit.Head
			h.edit.Replace = t.edit.Replace
		} else if t.changed {
			h.edit.Others = append(h.edit.Others, t.edit)
		}
	}
	return changed
}

// endIfTouched ends an unfinished turn whose text has changed, so that nothing runs but what
// was asked for and shown. The wording of a remark that it only heard is neither.
//
// Reasoning cannot be searched, so none outlasts an erasure. After an edit the turn goes on
// without it, and any other erasure ends the turn.
func (h *history) endIfTouched(l *logged) {
	hasErased := !h.edit.Head.Erased.Equal(h.erased)
	isEdit := h.version != nil
	if !l.turn.IsUnfinished() || isEdit && h.version.Preview && !hasErased {
		return
	}
	if hasErased && isEdit {
		for i := range l.turn.Messages {
			l.turn.Messages[i].Echo = ""
		}
	}
	hasReasoning := slices.ContainsFunc(l.turn.Messages, func(m session.Message) bool { return m.Echo != "" })
	if withoutRemarks(l.turn) != withoutRemarks(l.stored) || hasReasoning && hasErased {
		l.turn = l.turn.Abandoned("A message was changed or deleted, so I did not go on.")
	}
}

// withoutRemarks is a turn's transcript, less the text of the messages that it only heard.
func withoutRemarks(turn session.Turn) string {
	turn.Messages = slices.Clone(turn.Messages)
	for i, message := range turn.Messages {
		if message.Heard {
			turn.Messages[i].Text = ""
		}
	}
	return turn.Transcript()
}

func (h *history) saveTurn(l *logged) {
	t := l.thread
	t.edit.Replace[l.position] = l.turn
	t.changed = true
	kept := session.Blobs(l.turn.Messages)
	lost := slices.DeleteFunc(session.Blobs(l.stored.Messages), func(name string) bool { return slices.Contains(kept, name) })
	h.edit.DropBlobs = append(h.edit.DropBlobs, lost...)
	h.edit.DropRows = append(h.edit.DropRows, session.IndexRows(t.at, l.stored)...)
	if l.turn.Transcript() != l.stored.Transcript() {
		t.edit.Head.Revision++
		if l.position < t.edit.Head.Summary.Through {
			t.edit.Head.Summary = session.Summary{}
		}
	}
}
