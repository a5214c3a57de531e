package worker

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/parley/parley/internal/chat/history"
	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/pause"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/heard"
	"github.com/parley/parley/internal/session/locate"
)

// This file decides whether a turn reads the platform, and makes that one read.

const (
	// One read brings a thread's first message, and its latest within both of these.
	readMessages, readBytes = 5000, 1 << 20
	// A check is given up sooner than a read that the turn needs.
	readTimeout, checkTimeout = 15 * time.Second, 2 * time.Second
	// settleTime is how long a question waits, if it gets no check, for the event of
	// something that was said just before it.
	settleTime = 300 * time.Millisecond
	// freshAge is how old a thread's first message can be while no reply is likely yet.
	freshAge = time.Second
)

// checkBudget leaves four fifths of Slack's 50 reads a minute to those that are needed.
var checkBudget = platform.Budget{Pool: "thread-checks", Uses: 10, Window: time.Minute}

// use is what a turn wants of its platform thread.
type use int

const (
	nothing use = iota
	talk        // what has been said there and is not in the session
	subject     // all of it, for a pattern
)

// threadRead is what a job has learnt of its platform thread.
type threadRead struct {
	use use
	// log serves for talk, and listing for a subject.
	log     heard.Log
	listing platform.Listing
	// listed is set if the platform was read, and failed if a read that was needed failed.
	listed, failed bool
	// dealtWith has the IDs of the log's messages that the request has, or has no use for.
	dealtWith map[string]bool
}

// readThread fills j.thread. It lists the platform at most once, for the thread and for
// missed edits together, and reports whether it wrote to the session.
func (j *job) readThread(ctx context.Context, view session.View) (wrote bool, err error) {
	adapter := j.worker.Queue.Adapter
	j.thread = threadRead{}
	if adapter.Historian == nil {
		return false, nil
	}
	span, needed, err := j.planRead(ctx, view)
	if err != nil {
		return false, err
	}
	began := time.Now().UTC()
	var stored copies
	rechecks := j.mayHaveMissed(view)
	if rechecks {
		if stored, err = j.knownMessages(ctx); err != nil {
			return false, err
		}
	}
	known, timeout := stored.ids(), readTimeout
	if needed = needed || rechecks; needed {
		known = append(known, j.thread.log.WaitingIDs()...)
	} else {
		timeout = checkTimeout
		if checks, err := j.checkOrSettle(ctx, view, span); !checks || err != nil {
			return false, err
		}
	}
	reading, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	listing, err := adapter.Historian.History(reading, j.at.Place, span, slices.Compact(slices.Sorted(slices.Values(known)))...)
	if err != nil {
		j.log.Warn("could not read the thread", "ref", j.reply.Ref, "needed", needed, "error", err)
		j.thread.failed = needed
		if !reply.IsRefused(err) { // so the next turn tries again
			return false, j.reloadLog(ctx)
		}
	} else if err := j.takeListing(ctx, view, listing, began); err != nil {
		return false, err
	}
	if !rechecks {
		return false, nil
	}
	return true, j.applyDifferences(ctx, stored, listing, began)
}

// planRead returns the span that a read would list, and whether the turn needs that read.
func (j *job) planRead(ctx context.Context, view session.View) (span platform.Span, needed bool, err error) {
	if j.at.Place.Thread == "" || j.attemptsPastCap() > 0 || j.progress.Request != nil {
		return span, false, nil
	}
	question, last := j.question(), j.batch[len(j.batch)-1].Message
	span = platform.Span{Limit: readMessages, Bytes: readBytes, KeepFirst: true}
	if question.Retry {
		asked, _ := view.LastAsked()
		if asked == nil || !asked.Task.OnThread {
			return platform.Span{}, false, nil
		}
		last.ID = locate.PlatformID(asked.Input()[0].ID)
	}
	if question.Retry || question.Task.OnThread {
		j.thread.use = subject
		span.Before = last.ID
		return span, true, nil
	}

	j.thread.use = talk
	if err := j.reloadLog(ctx); err != nil {
		return span, false, err
	}
	log := &j.thread.log
	opensThread := last.ID == j.at.Place.Thread
	if log.Opened.IsZero() {
		if opensThread && time.Since(last.Sent) < freshAge {
			*log = heard.Log{Read: time.Now().UTC(), Through: last.ID, ThroughSent: last.Sent}
		}
		// This comes before the read, so that what is said during the read is kept.
		if err := j.worker.Engine.Sessions.Heard().Open(ctx, j.worker.History.LogName(j.at), *log); err != nil {
			return span, false, err
		}
	}
	if opensThread {
		return platform.Span{}, false, nil
	}
	span.After = cmp.Or(log.Through, view.ThreadHead.Seen)
	rechecker := j.worker.Queue.Adapter.Rechecker
	return span, rechecker == nil || !log.IsWhole(rechecker.HeardSince()), nil
}

// checkOrSettle deals with events that are still on their way, perhaps to another
// instance. It reports whether the budget has room to check the platform for those. If it
// has none, a thread where others talk waits a moment.
func (j *job) checkOrSettle(ctx context.Context, view session.View, span platform.Span) (checks bool, err error) {
	if span.Limit == 0 || j.at.Place.Direct {
		return false, nil
	}
	if checks, err = j.worker.takeCheck(ctx); checks || err != nil {
		return checks, err
	}
	wait := settleTime - j.batch[len(j.batch)-1].Age
	if wait <= 0 || len(j.thread.log.Messages) == 0 && !hasHeard(view.Tail) {
		return false, nil
	}
	if !pause.For(ctx, wait) {
		return false, context.Cause(ctx)
	}
	return false, j.reloadLog(ctx)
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

func (j *job) reloadLog(ctx context.Context) (err error) {
	if j.thread.use == talk {
		j.thread.log, err = j.worker.Engine.Sessions.Heard().Get(ctx, j.worker.History.LogName(j.at))
	}
	return err
}

// takeListing puts what was read in the thread's log, so that an attempt that starts over
// needs no second read.
func (j *job) takeListing(ctx context.Context, view session.View, listing platform.Listing, began time.Time) error {
	j.thread.listed = true
	if j.thread.use != talk {
		j.thread.listing = listing
		return nil
	}
	messages, err := j.toKeep(ctx, view, listing)
	if err != nil {
		return err
	}
	newest := j.batch[len(j.batch)-1].Message
	if n := len(listing.Messages); n > 0 && !listing.Messages[n-1].Sent.Before(newest.Sent) {
		newest = listing.Messages[n-1].Message
	}
	j.thread.log, err = j.worker.Engine.Sessions.Heard().Update(ctx, j.worker.History.LogName(j.at), func(log *heard.Log) {
		log.Merge(messages, began)
		log.Cut = log.Cut || listing.Cut
		if newest.Sent.After(log.ThroughSent) {
			log.Through = newest.ID
			log.ThroughSent = newest.Sent
		}
		log.Close(func(id string) bool { return slices.Contains(listing.Deleted, id) })
	})
	return err
}

// toKeep leaves out of a listing the bot's own answers, what the session has and what it
// was told to drop. What is forgotten loses its text.
func (j *job) toKeep(ctx context.Context, view session.View, listing platform.Listing) (messages []heard.Message, err error) {
	reset, stored := lastReset(view, listing.Messages), messageIDs(view.Tail)
	fresh := slices.DeleteFunc(slices.Clone(listing.Messages), func(said platform.Said) bool {
		isAnswer := said.Own && said.ID != j.at.Place.Thread
		return isAnswer || said.Sent.Before(reset) || stored[locate.MessageID(j.at.Platform, j.at.Place, said.ID)]
	})
	waiting := j.thread.log.WaitingIDs()
	for _, said := range listing.Present { // a waiting message may be from before the span
		if slices.Contains(waiting, said.ID) && !slices.ContainsFunc(fresh, func(other platform.Said) bool { return other.ID == said.ID }) {
			fresh = append(fresh, said)
		}
	}
	kept, err := history.WithoutForgotten(ctx, j.worker.Engine, j.at, view, j.anchor.Message.Author.ID, fresh)
	for _, said := range fresh {
		message := heard.Message{Message: said.Message, Bot: said.Bot, Own: said.Own, State: heard.Forgotten}
		if len(kept) > 0 && kept[0].ID == said.ID {
			message.State = heard.Waiting
			kept = kept[1:]
		}
		messages = append(messages, message)
	}
	return messages, err
}

// lastReset is when a thread was last told to forget. The reset of a wider session
// covers only the threads that the bot had spoken in.
func lastReset(view session.View, thread []platform.Said) time.Time {
	whole := view.Head.Reset
	if whole.After(view.ThreadHead.Reset) && slices.ContainsFunc(thread, func(said platform.Said) bool { return said.Own && said.Sent.Before(whole) }) {
		return whole
	}
	return view.ThreadHead.Reset
}
