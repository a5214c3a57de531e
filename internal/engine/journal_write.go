package engine

import (
	"context"
	"slices"

	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/state"
)

// This file makes one try at writing the record, in the way that fits what the store holds now.

// putOnce repeats the turn's first three steps, and writes over the record only if that is
// still this attempt's own. So of two workers, one alone can mark a call as begun.
func (j *journal) putOnce(ctx context.Context, draft Draft, fenced bool) (session.Turn, error) {
	e := j.engine
	view, err := e.Read(ctx, j.turn.At)
	if err == nil && (fenced || j.stored == nil) {
		err = j.turn.Lease.Confirm(ctx)
	}
	if err != nil {
		return session.Turn{}, err
	}
	found, position, err := e.Sessions.Find(ctx, view, j.turn.ID)
	switch {
	case err != nil:
		return session.Turn{}, err
	case found == nil && j.stored == nil:
		return j.writeFirst(ctx, view, draft)
	case found == nil:
		return j.endWith(j.writeRemains(ctx, view, draft))
	case !found.IsUnfinished():
		return j.endWith(*found, nil)
	case !j.owns(*found):
		return session.Turn{}, errRecordMoved
	case j.checkStillValid(view.Head) != nil:
		return j.endWith(j.writeAbandoned(ctx, view, *found, position))
	}
	return j.writeOver(ctx, view, *found, position, draft)
}

func (j *journal) owns(record session.Turn) bool {
	stamp := record.Progress.Stamp
	return stamp == j.tried || j.stored != nil && stamp == j.stored.Progress.Stamp
}

func (j *journal) checkStillValid(now session.Head) error {
	if !now.Erased.Equal(j.erased) {
		return ErrErased
	}
	current := j.engine.StateOf(now)
	if !state.Equal(j.state, j.saved) && !state.Equal(current, j.saved) && !state.Equal(current, j.state) {
		return ErrStateMoved
	}
	return nil
}

func (j *journal) endWith(turn session.Turn, err error) (session.Turn, error) {
	if err != nil {
		return session.Turn{}, err
	}
	j.ended = &turn
	return turn, errTurnEnded
}

func (j *journal) noteWritten(turn session.Turn, err error) (session.Turn, error) {
	if err == nil {
		j.stored = &turn
		j.saved = j.state
	}
	return turn, err
}

// writeFirst appends the record. A retry takes the earlier answer's place in the same write.
func (j *journal) writeFirst(ctx context.Context, view session.View, draft Draft) (session.Turn, error) {
	if err := j.checkStillValid(view.Head); err != nil {
		return session.Turn{}, err
	}
	draft.effects = new(*j.opening.effects)
	if !state.Equal(j.state, j.before) {
		draft.effects.state = j.state
	}
	_, err := j.engine.write(ctx, &view, &draft)
	return j.noteWritten(draft.Turn, err)
}

// writeOver takes the question from the store, where its files have their names and an edit may have reached it.
func (j *journal) writeOver(ctx context.Context, view session.View, found session.Turn, position int, draft Draft) (session.Turn, error) {
	edit := session.Edit{View: view}
	input := slices.Clone(found.Input())
	if draft.effects != nil && !draft.Turn.IsUnfinished() {
		rest := *draft.effects
		rest.retry = nil
		rest.state = nil
		rest.applyTo(&edit)
		if rest.dropped == overheard {
			input = slices.DeleteFunc(input, isOverheard)
			edit.DropBlobs = slices.DeleteFunc(session.Blobs(found.Input()), func(name string) bool { return slices.Contains(session.Blobs(input), name) })
		}
	}
	if !state.Equal(j.state, j.saved) {
		edit.Head.State = j.state
	}
	turn := draft.Turn
	turn.Messages = slices.Concat(input, turn.Output())
	turn.Task = found.Task
	turn.Entry = found.Entry
	turn.Replaces = found.Replaces
	turn.Replies = found.Replies
	edit.Replace = map[int]session.Turn{position: turn}
	err := j.engine.Sessions.Commit(ctx, edit)
	if err == nil && draft.summary != nil {
		draft.summary.startIfDue(edit.ThreadHead)
	}
	return j.noteWritten(turn, err)
}

// writeAbandoned ends the record with no text from memory, since that may hold what has been
// removed from the session. It adds only how the calls ended.
func (j *journal) writeAbandoned(ctx context.Context, view session.View, found session.Turn, position int) (session.Turn, error) {
	found = found.Clone()
	for i, action := range found.Actions {
		if latest := j.live.Action(action.ID); latest != nil && !latest.IsOpen() {
			found.Actions[i] = *latest
		}
	}
	ended, err := j.engine.abandonTurn(ctx, found, noticeSessionChanged)
	if err != nil {
		return ended, err
	}
	return ended, j.engine.Sessions.Commit(ctx, session.Edit{View: view, Replace: map[int]session.Turn{position: ended}})
}

// writeRemains stands in for a record that was removed, with none of its text, so that the turn does not start over.
func (j *journal) writeRemains(ctx context.Context, view session.View, draft Draft) (session.Turn, error) {
	remains := session.Turn{ID: j.turn.ID, At: draft.Turn.At, Entry: draft.Turn.Entry, Actions: j.live.Actions}
	for _, message := range j.stored.Input() {
		if !message.Heard {
			remains.Messages = append(remains.Messages, message.Source())
		}
	}
	remains = remains.Abandoned(noticeSessionChanged)
	_, err := j.engine.write(ctx, &view, &Draft{Turn: remains, at: draft.at, asker: draft.asker})
	return remains, err
}
