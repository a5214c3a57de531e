package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/state"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
)

// lastWritePatience bounds a write that goes ahead although the attempt has been cancelled.
const lastWritePatience = 10 * time.Second

const (
	noticeRecordGone     = "The session was reset while I was using tools, so I did not go on. Some may have run: check before you ask again."
	noticeSessionChanged = "The session was changed while I was using tools, so I did not go on."
	noticeInterrupted    = "The turn was interrupted."
)

var (
	errRecordMoved = refusal.New(refusal.Conflict, "Another process has gone on with this turn.")
	errTurnEnded   = errors.New("the turn was ended in the store")
)

// A write of the record is fenced or not. One that lets a call begin needs the lease. One that
// tells how a call ended is worth storing without it, as long as no successor has moved on.
const (
	needsLease = true
	evenIfLost = false
)

// save stores the turn so far. After an error the attempt cannot go on.
func (j *journal) save(fenced bool) error {
	if !j.started || j.turn.Lease == nil {
		return nil
	}
	for {
		_, j.failure = j.put(j.record(session.Running), fenced)
		// Only the first write has the question's files. See commitWhatFits.
		if !errors.Is(j.failure, store.ErrTooLarge) || j.stored != nil || !dropLargestFile(&j.opening.Turn) {
			return j.failure
		}
		j.omit(session.Omission{Key: "unkept:" + j.turn.ID, Text: noticeFilesNotKept})
	}
}

// announce tells the turn's caller of the record, once.
func (j *journal) announce() error {
	if j.turn.OnRecord != nil && j.turn.Lease != nil && !j.announced {
		j.announced = true
		j.failure = j.turn.OnRecord(j.turn.Lease.Context())
	}
	return j.failure
}

// conclude is step 5 for a turn that has a record, given what step 4 returned.
func (j *journal) conclude(ctx context.Context, draft Draft, err error) (Draft, error) {
	switch {
	case j.ended != nil:
		return Draft{Turn: *j.ended}, nil
	case err == nil:
		draft.Turn, err = j.commit(ctx, draft, needsLease)
		return draft, err
	case !j.turn.isWaitedFor:
		return draft, err
	}
	draft = j.opening
	draft.Turn.Outcome = session.Failed
	draft.Turn.Notice = noticeInterrupted
	draft = j.failed(draft)
	if _, err := j.commit(ctx, draft, evenIfLost); err != nil {
		j.engine.config.Logger.Warn("could not end a turn's record; the thread's next turn will", "ref", j.turn.ID, "error", err)
	}
	if session.ActionsNotice(draft.Turn.Actions) != "" {
		err = &Failure{Notice: draft.Turn.Notice, Cause: err}
	}
	return draft, err
}

// commit returns the turn that is stored.
func (j *journal) commit(ctx context.Context, draft Draft, fenced bool) (session.Turn, error) {
	if !draft.Turn.IsUnfinished() {
		ctx, cancel := detached(ctx)
		defer cancel()
		if err := j.engine.auditClosed(ctx, *j.live.Progress, j.live.Actions, draft.Turn.Actions); err != nil {
			return session.Turn{}, err
		}
		j.engine.countEnded(j.live.Actions, draft.Turn.Actions)
	}
	if j.turn.Lease == nil {
		return draft.Turn, nil
	}
	stored, err := j.put(draft, fenced)
	if errors.Is(err, errTurnEnded) {
		return *j.ended, nil
	}
	return stored, err
}

func detached(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), lastWritePatience)
}

// put writes a form of the turn, and waits for a store that is down while the lease lasts.
func (j *journal) put(draft Draft, fenced bool) (session.Turn, error) {
	if draft.Turn.Progress != nil {
		j.tried = NewRef()
		draft.Turn.Progress = new(*draft.Turn.Progress)
		draft.Turn.Progress.Stamp = j.tried
	}
	held := j.turn.Lease.Context()
	return backoff.Retry(held, func() (stored session.Turn, err error) {
		ctx, cancel := detached(held)
		defer cancel()
		err = store.Contend(ctx, func() error {
			stored, err = j.putOnce(ctx, draft, fenced)
			return err
		})
		isFinal := func(final error) bool { return errors.Is(err, final) }
		if slices.ContainsFunc([]error{queue.ErrLost, store.ErrTooLarge, ErrStateMoved, ErrErased, errRecordMoved, errTurnEnded}, isFinal) {
			err = backoff.Permanent(err)
		}
		return stored, err
	}, backoff.WithMaxElapsedTime(commitPatience))
}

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
