package worker

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/gate"
	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/store/lease"
)

// spareAttempts past the cap are for storing and delivering the failure.
const spareAttempts = 2

// job is one attempt at a turn, a command, a revision, a decision or a withdrawal.
type job struct {
	worker *Worker
	held   *lease.Lease
	log    *slog.Logger
	at     locate.Location
	// waiting is all that the claim brought. anchor is the entry that the job is about,
	// and batch has it with the messages that share its turn.
	waiting []entry.Entry
	anchor  entry.Entry
	batch   []entry.Entry
	// begun is set if an earlier attempt left a checkpoint for this anchor.
	begun    bool
	progress checkpoint
	reply    *reply.Reply
	thread   threadRead
	// written is the session as the turn's commit left it, if known. It spares the delivery a read.
	written *session.View
	// wholeBatch is the batch from before a restore narrowed it, if one did.
	wholeBatch []entry.Entry
	// endedTurn is the turn as endStoredTurn left it.
	endedTurn session.Turn
	// callsNotice is plain text on the turn's calls, for any notice that takes the place of its answer.
	callsNotice string
}

func (w *Worker) newJob(held *lease.Lease, log *slog.Logger, waiting []entry.Entry, anchor int, progress checkpoint) *job {
	entry.ApplyRevisions(waiting)
	j := &job{worker: w, held: held, log: log, waiting: waiting, anchor: waiting[anchor], progress: progress}
	j.begun = progress.Anchor == j.anchor.ID
	j.progress.Anchor = j.anchor.ID
	j.at = w.locate(held, j.anchor)
	j.batch = slices.DeleteFunc(batchAround(waiting, anchor), func(e entry.Entry) bool {
		// Past the cap the job may give up, so it leaves out the messages that no attempt has tried.
		spared := j.attemptsPastCap() > 0 && e.ID != j.anchor.ID && !slices.Contains(progress.Tried, e.ID)
		return spared || j.isForOtherBot(e)
	})
	j.reply = w.Replies.New(j.at.Place, entry.Ref(j.anchor.ID), j.anchor.ReplyTo())
	if progress.Request != nil {
		j.reply.Turn = progress.Request.Turn
	}
	j.reply.NoPreview = j.isAnsweringRun() // nobody waits for it
	j.resume()
	return j
}

// locate returns where an entry is dealt with: in the session and thread that intake chose.
func (w *Worker) locate(held *lease.Lease, e entry.Entry) locate.Location {
	at := w.Queue.Locate(e)
	at.Address = session.Address{Session: held.Claimed.Session, Thread: e.Thread}
	return at
}

// batchAround returns the plain messages of the anchor's thread that have nothing else
// between them, or any other kind of anchor alone.
func batchAround(waiting []entry.Entry, anchor int) (batch []entry.Entry) {
	joins := func(i int) bool {
		return i >= 0 && i < len(waiting) && waiting[i].Kind == entry.KindMessage && !waiting[i].Withdrawn
	}
	if !joins(anchor) {
		return []entry.Entry{waiting[anchor]}
	}
	first := anchor
	for joins(first - 1) {
		first--
	}
	for i := first; joins(i); i++ {
		if waiting[i].Thread == waiting[anchor].Thread {
			batch = append(batch, waiting[i])
		}
	}
	return batch
}

func (j *job) run(ctx context.Context) (ending, error) {
	switch {
	case j.anchor.Withdrawn && !j.begun: // a begun job may have left text in chat or in the store
		if j.isAnsweringRun() {
			return j.end(outcome.Withdrawn), j.endRun(ctx, outcome.Withdrawn)
		}
		return j.end(outcome.Withdrawn), nil
	case j.anchor.Kind == entry.KindRevision:
		if err := j.held.Check(ctx); err != nil {
			return ending{}, err
		}
		return j.end(outcome.Revised), j.revise(ctx)
	case j.anchor.Kind == entry.KindWithdrawal:
		return j.runWithdrawal(ctx)
	case j.anchor.Kind == entry.KindNotice:
		return j.notify(ctx)
	case j.isStartingRun():
		return j.startRun(ctx)
	}
	respond := j.respond
	if j.attemptsPastCap() > 0 {
		respond = j.respondPastCap
	}
	ended, err := respond(ctx)
	if err == nil && j.isAnsweringRun() {
		err = j.endRun(ctx, ended.record.Outcome)
	}
	return ended, err
}

// respond does a job that ends in a reply.
func (j *job) respond(ctx context.Context) (ended ending, err error) {
	switch {
	case j.progress.Result != nil:
		ended, err = j.showResult(ctx)
	case j.anchor.Kind == entry.KindMessage, j.anchor.Kind == entry.KindQuestion:
		ended, err = j.runTurn(ctx)
	case j.anchor.Kind == entry.KindDecision:
		ended, err = j.decide(ctx)
	case j.anchor.Kind == entry.KindChecks:
		ended, err = j.runChecks(ctx)
	default:
		ended, err = j.runCommand(ctx)
	}
	if denied, ok := errors.AsType[*gate.DeniedError](err); ok {
		return j.deny(ctx, denied)
	}
	return ended, err
}

// respondPastCap makes a spare attempt. Only one that has begun and not come through
// counts towards giving up: a slow or absent store uses up claims too, and giveUp
// would then put its notice in the place of a good answer.
func (j *job) respondPastCap(ctx context.Context) (ending, error) {
	// An attempt that was not the job's fault is not counted, and the next has the same number.
	if attempt := j.held.Claimed.Attempt; !slices.Contains(j.progress.Spares, attempt) {
		if len(j.progress.Spares) >= spareAttempts {
			return j.giveUpUnlessAsking(ctx)
		}
		j.progress.Spares = append(j.progress.Spares, attempt)
		if err := j.Save(ctx); err != nil {
			return ending{}, err
		}
	}
	ended, err := j.respond(ctx)
	if err == nil {
		j.progress.Spares = nil
		_ = j.Save(ctx) // matters only if the finish fails too
	}
	return ended, err
}

// end is the job's ending for its anchor and any other entries.
func (j *job) end(how string, entries ...string) ending {
	if !slices.Contains(entries, j.anchor.ID) {
		entries = append(entries, j.anchor.ID)
	}
	return ending{outcome.Record{Outcome: how, Ref: j.reply.Ref, Replies: j.reply.AllIDs()}, entries}
}

func (j *job) batchIDs() (ids []string) {
	for _, e := range j.batch {
		ids = append(ids, e.ID)
	}
	return ids
}

func (j *job) attemptsPastCap() int { return j.held.Claimed.Attempt - j.worker.Attempts }

func (j *job) isTooOld() bool { return j.anchor.Age >= j.worker.MaxAge }

// isForOtherBot reports whether an entry is for another bot that shares the session.
func (j *job) isForOtherBot(e entry.Entry) bool {
	return e.Lane != j.anchor.Lane && j.worker.Queue.IsOthers(e.Lane)
}

// Check fails unless the job still holds its session.
func (j *job) Check(ctx context.Context) error { return j.held.Check(ctx) }

// IsStopped reports whether someone has asked to stop this job's answer.
func (j *job) IsStopped() bool { return j.isStoppedBy(j.held.Signal()) }

func (j *job) isStoppedBy(signal string) bool {
	return signal != "" && command.Stops(signal, j.at.Thread, j.reply.Turn, j.anchor.Message.Sent)
}
