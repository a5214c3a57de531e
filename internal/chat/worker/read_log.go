package worker

import (
	"context"
	"slices"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/history"
	"github.com/parley/parley/internal/health/panics"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/heard"
	"github.com/parley/parley/internal/session/locate"
)

// This file keeps what a read has brought in the thread's log.

func (r *threadReader) reloadLog(ctx context.Context) (err error) {
	if r.thread.use == useUnseen {
		r.thread.log, err = r.worker.Engine.Sessions.Heard().Get(ctx, r.worker.History.LogName(r.at))
	}
	return err
}

// openFirstLog begins the log of a thread that the question opens, unless an earlier attempt has. The
// turn goes on meanwhile. A failure loses nothing: the next turn finds no log, and reads the platform.
func (r *threadReader) openFirstLog(ctx context.Context, question adapters.Message) {
	if !r.thread.log.Opened.IsZero() {
		return
	}
	if time.Since(question.Sent) < freshAge {
		r.thread.log = heard.Log{Read: time.Now().UTC(), Through: question.ID, ThroughSent: question.Sent}
	}
	logs, name, log := r.worker.Engine.Sessions.Heard(), r.worker.History.LogName(r.at), r.thread.log
	opened := make(chan error, 1)
	r.thread.opened = opened
	go func() { opened <- panics.Catch(func() error { return logs.Open(ctx, name, log) }) }()
}

// takeListing puts what was read in the thread's log, so that an attempt that starts over
// needs no second read.
func (r *threadReader) takeListing(ctx context.Context, view session.View, listing platform.Listing, began time.Time) error {
	r.thread.listed = true
	if r.thread.use != useUnseen {
		r.thread.listing = listing
		return nil
	}
	messages, err := r.toKeep(ctx, view, listing)
	if err != nil {
		return err
	}
	newest := r.batch[len(r.batch)-1].Message
	if n := len(listing.Messages); n > 0 && !listing.Messages[n-1].Sent.Before(newest.Sent) {
		newest = listing.Messages[n-1].Message
	}
	r.thread.log, err = r.worker.Engine.Sessions.Heard().Update(ctx, r.worker.History.LogName(r.at), func(log *heard.Log) {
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
func (r *threadReader) toKeep(ctx context.Context, view session.View, listing platform.Listing) (messages []heard.Message, err error) {
	reset, stored := lastReset(view, listing.Messages), messageIDs(view.Tail)
	fresh := slices.DeleteFunc(slices.Clone(listing.Messages), func(said platform.Said) bool {
		isAnswer := said.Own && said.ID != r.at.Place.Thread
		return isAnswer || said.Sent.Before(reset) || stored[locate.MessageID(r.at.Platform, r.at.Place, said.ID)]
	})
	waiting := r.thread.log.WaitingIDs()
	for _, said := range listing.Present { // a waiting message may be from before the span
		if slices.Contains(waiting, said.ID) && !slices.ContainsFunc(fresh, func(other platform.Said) bool { return other.ID == said.ID }) {
			fresh = append(fresh, said)
		}
	}
	kept, err := history.WithoutForgotten(ctx, r.worker.Engine, r.at, view, r.anchor.Message.Author.ID, fresh)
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
