package worker

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/pause"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/heard"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store/lease"
)

// This file decides whether a turn reads the platform, and makes that one read.

const (
	// One read brings a thread's first message, and its latest within both of these.
	readMessages, readBytes = 5000, 1 << 20
	// A check is given up sooner than a read that the turn needs.
	readTimeout, checkTimeout = 15 * time.Second, 2 * time.Second
	// lateEventWait is how long a question waits, if it gets no check, for the event of
	// something that was said just before it.
	lateEventWait = 300 * time.Millisecond
	// freshAge is how old a thread's first message can be while no reply is likely yet.
	freshAge = time.Second
)

// checkBudget leaves four fifths of Slack's 50 reads a minute to those that are needed.
var checkBudget = platform.Budget{Pool: "thread-checks", Uses: 10, Window: time.Minute}

// threadUse is what a turn wants of its platform thread.
type threadUse int

const (
	useNothing threadUse = iota
	useUnseen            // what has been said there and is not in the session
	useWhole             // all of it, for a pattern
)

// threadRead is what a job has learnt of its platform thread.
type threadRead struct {
	use threadUse
	// log is filled for useUnseen, and listing for useWhole.
	log     heard.Log
	listing platform.Listing
	// listed is set if the platform was read, and failed if a read that was needed failed.
	listed, failed bool
	// dealtWith has the IDs of the log's messages that the request has, or has no use for.
	dealtWith map[string]bool
	// opened gets the result of opening the log, while that goes on in the background.
	opened <-chan error
}

// threadReader makes one attempt's read of the platform, and leaves what it learns in thread.
type threadReader struct {
	worker *Worker
	held   *lease.Lease
	log    *slog.Logger
	// ref is the turn's, for the log.
	ref      string
	at       locate.Location
	anchor   *entry.Entry
	batch    []entry.Entry
	question command.Question
	// onlyRechecks is set if the attempt builds no new prompt, and so needs only missed edits and deletions.
	onlyRechecks bool
	thread       *threadRead
}

// read fills r.thread. It lists the platform at most once, for the thread and for
// missed edits together, and reports whether it wrote to the session.
func (r *threadReader) read(ctx context.Context, view session.View) (wrote bool, err error) {
	adapter := r.worker.Queue.Adapter
	if adapter.Historian == nil {
		return false, nil
	}
	span, needed, err := r.planRead(ctx, view)
	if err != nil {
		return false, err
	}
	began := time.Now().UTC()
	var stored copies
	rechecks := r.mayHaveMissed(view)
	if rechecks {
		if stored, err = r.knownMessages(ctx); err != nil {
			return false, err
		}
	}
	known, timeout := stored.ids(), readTimeout
	needed = needed || rechecks
	if needed {
		known = append(known, r.thread.log.WaitingIDs()...)
	} else {
		timeout = checkTimeout
		if checks, err := r.takeCheckOrWait(ctx, view, span); !checks || err != nil {
			return false, err
		}
	}
	reading, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	listing, err := adapter.Historian.History(reading, r.at.Place, span, slices.Compact(slices.Sorted(slices.Values(known)))...)
	if err != nil {
		r.log.Warn("could not read the thread", "ref", r.ref, "needed", needed, "error", err)
		r.thread.failed = needed
		if !reply.IsRefused(err) { // so the next turn tries again
			return false, r.reloadLog(ctx)
		}
	} else if err := r.takeListing(ctx, view, listing, began); err != nil {
		return false, err
	}
	if !rechecks {
		return false, nil
	}
	return true, r.applyDifferences(ctx, stored, listing, began)
}

// planRead returns the span that a read would list, and whether the turn needs that read.
func (r *threadReader) planRead(ctx context.Context, view session.View) (span platform.Span, needed bool, err error) {
	if r.at.Place.Thread == "" || r.onlyRechecks {
		return span, false, nil
	}
	question, last := r.question, r.batch[len(r.batch)-1].Message
	span = platform.Span{Limit: readMessages, Bytes: readBytes, KeepFirst: true}
	if question.Retry {
		asked, _ := view.LastAsked()
		if asked == nil || !asked.Task.OnThread {
			return platform.Span{}, false, nil
		}
		last.ID = locate.PlatformID(asked.Input()[0].ID)
	}
	if question.Retry || question.Task.OnThread {
		r.thread.use = useWhole
		span.Before = last.ID
		return span, true, nil
	}

	r.thread.use = useUnseen
	if err := r.reloadLog(ctx); err != nil {
		return span, false, err
	}
	log := &r.thread.log
	if opensThread := last.ID == r.at.Place.Thread; opensThread {
		r.openFirstLog(ctx, last)
		return platform.Span{}, false, nil
	}
	if log.Opened.IsZero() {
		// This comes before the read, so that what is said during the read is kept.
		if err := r.worker.Engine.Sessions.Heard().Open(ctx, r.worker.History.LogName(r.at), *log); err != nil {
			return span, false, err
		}
	}
	span.After = cmp.Or(log.Through, view.ThreadHead.Seen)
	rechecker := r.worker.Queue.Adapter.Rechecker
	return span, rechecker == nil || !log.IsWhole(rechecker.HeardSince()), nil
}

// takeCheckOrWait deals with events that are still on their way, perhaps to another
// instance. It reports whether the budget has room to check the platform for those. If it
// has none, a thread where others talk waits a moment.
func (r *threadReader) takeCheckOrWait(ctx context.Context, view session.View, span platform.Span) (checks bool, err error) {
	if span.Limit == 0 || r.at.Place.Direct {
		return false, nil
	}
	if checks, err = r.worker.takeCheck(ctx); checks || err != nil {
		return checks, err
	}
	wait := lateEventWait - r.batch[len(r.batch)-1].Age
	if wait <= 0 || len(r.thread.log.Messages) == 0 && !hasHeard(view.Tail) {
		return false, nil
	}
	if !pause.For(ctx, wait) {
		return false, context.Cause(ctx)
	}
	return false, r.reloadLog(ctx)
}

// takeCheck draws on checkBudget. Once refused, it does not ask the store until there can be room.
func (w *Worker) takeCheck(ctx context.Context) (granted bool, err error) {
	if until := w.noChecksUntil.Load(); until != nil && time.Now().Before(*until) {
		return false, nil
	}
	granted, wait, err := w.Queue.Take(ctx, checkBudget)
	if !granted && err == nil {
		w.noChecksUntil.Store(new(time.Now().Add(wait)))
	}
	return granted, err
}
