package forget

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/state"
)

// history is a whole session in memory. Its threads share the state, so what one turn
// noted can have spread to any of them.
type history struct {
	store   *session.Store
	edit    *session.Edit
	state   json.RawMessage
	threads []*thread
	// erased is the head's Erased before any change.
	erased time.Time
	// version is the edit that is being applied. It is nil for any other change.
	version *Version
	// turns has those of every thread, oldest first.
	turns []*logged
}

type thread struct {
	at session.Address
	// edit has the thread's head as it is to be. It is written only if changed is set.
	edit    session.ThreadEdit
	changed bool
}

// logged is a turn with its place in the session.
type logged struct {
	thread   *thread
	position int
	order    time.Time // its time, but never before that of the turn that it follows
	stored   session.Turn
	turn     session.Turn // as it is to be
}

// updateHistory applies a change to a whole session, and stores what differs. The thread
// at the address must exist. The change may run several times.
func updateHistory(ctx context.Context, sessions *session.Store, at session.Address, change func(*history) error) error {
	return sessions.Update(ctx, at, 0, func(edit *session.Edit) error {
		h, err := loadHistory(ctx, sessions, edit)
		if err != nil {
			return err
		}
		if err := change(h); err != nil {
			return err
		}
		if !h.save() {
			return session.ErrUnchanged
		}
		edit.Upkeep = true
		return nil
	})
}

// loadHistory reads the session that an edit is of. If that changes meanwhile, the
// edit's commit fails.
func loadHistory(ctx context.Context, sessions *session.Store, edit *session.Edit) (*history, error) {
	names, err := sessions.Threads(ctx, edit.Address.Session)
	if err != nil {
		return nil, err
	}
	h := &history{store: sessions, edit: edit, state: edit.Head.State, erased: edit.Head.Erased}
	for _, name := range names {
		if err := h.loadThread(ctx, name); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(h.turns, func(a, b *logged) int { return a.order.Compare(b.order) })
	h.recoverChanges()
	return h, nil
}

func (h *history) loadThread(ctx context.Context, name string) error {
	at := session.Address{Session: h.edit.Address.Session, Thread: name}
	view, err := h.store.Read(ctx, at, 0)
	if err != nil {
		return err
	}
	t := &thread{at: at, edit: session.ThreadEdit{Name: name, Head: view.ThreadHead, Replace: map[int]session.Turn{}}}
	h.threads = append(h.threads, t)
	var latest time.Time
	position := 0
	for turn, err := range h.store.Turns(ctx, at, 0) {
		if err != nil {
			return err
		}
		if turn.At.After(latest) {
			latest = turn.At
		}
		h.turns = append(h.turns, &logged{thread: t, position: position, order: latest, stored: turn, turn: turn.Clone()})
		position++
	}
	return nil
}

// recoverChanges gives the turns of format 1 their changes to the state. That format
// kept the whole state around a thread's last turn. For the others there are only
// the model's calls, which are played through again.
func (h *history) recoverChanges() {
	var replayed json.RawMessage
	for _, l := range h.turns {
		if l.turn.Change != nil || l.turn.Outcome == session.Failed {
			continue
		}
		before := replayed
		for _, arguments := range l.turn.StateUpdates() {
			replayed = state.Merge(replayed, arguments)
		}
		if undo := l.thread.edit.Head.Undo; undo.After != nil && undo.Turn == l.turn.ID {
			before = undo.Before
			replayed = undo.After
		}
		if change := state.Diff(before, replayed); !change.IsEmpty() || len(l.turn.StateUpdates()) > 0 {
			l.turn.Change = &change
		}
	}
	for _, t := range h.threads {
		t.changed = t.edit.Head.Undo.After != nil
		t.edit.Head.Undo = session.Undo{}
	}
}

func (l *logged) change() state.Change {
	if l.turn.Change == nil {
		return state.Change{}
	}
	return *l.turn.Change
}

// dropChange leaves an empty change, so that none is recovered from the turn's calls.
func (l *logged) dropChange() {
	if l.turn.Change != nil && l.turn.Outcome != session.Removed {
		l.turn.Change = &state.Change{}
	} else {
		l.turn.Change = nil
	}
}

// undo takes back a change that the turn at an index made: in the state, and in the
// records and calls of the later turns that carried it on.
func (h *history) undo(index int, change state.Change) {
	for _, later := range h.turns[index+1:] {
		if change.IsEmpty() {
			return
		}
		if later.turn.Change == nil {
			continue
		}
		rebased, rest := change.Rebase(*later.turn.Change)
		later.turn.Change = &rebased
		change = rest
		for call := range later.turn.Calls() {
			if call.Name == session.StateTool {
				call.Arguments = argumentsOr(change.Additions().Revert(json.RawMessage(call.Arguments)))
			}
		}
	}
	h.state = change.Revert(h.state)
}

func argumentsOr(arguments json.RawMessage) string {
	if arguments == nil {
		return "{}"
	}
	return string(arguments)
}
