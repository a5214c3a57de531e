package worker

import (
	"context"
	"fmt"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/session/names"
	"github.com/parley/parley/internal/text"
)

// This file tells an author what became of their schedule.

func (j *job) tellOfPause(ctx context.Context, s schedule.Schedule) error {
	j.log.Warn("a schedule is paused", "schedule", s.ID, "reason", s.Paused.Reason)
	return j.tellAuthor(ctx, s, "paused", "is paused. "+markdown.Escape(s.Paused.Reason)+
		" To go on, mention me with "+markdown.Code("!schedule resume "+s.ID)+
		", or to end it, with "+markdown.Code("!schedule remove "+s.ID)+".")
}

func (j *job) skippedNotice(s schedule.Schedule) string {
	missed := j.missedRuns(s, s.MissedBefore(j.anchor.Run.Run)+1)
	return "did not run. " + markdown.Escape(missed) + fmt.Sprintf(" I make up a run only within %.0f hours.", schedule.MakeUpWindow.Hours())
}

// tellAuthor sends a direct message that goes on from the schedule's name with news, in Markdown.
// If the author is gone or cannot be reached, the channel is told. If that is gone too, the list
// of schedules still shows it. topic tells the notices of one job apart.
func (j *job) tellAuthor(ctx context.Context, s schedule.Schedule, topic, news string) error {
	ref := entry.Ref(j.anchor.ID + "/" + topic)
	name := "schedule " + markdown.Code(s.ID)
	direct, err := j.worker.directPlaceOf(ctx, s)
	if err == nil {
		err = j.postNotice(ctx, direct, ref, "Your "+name+j.inChannelOf(ctx, s)+" ("+markdown.Escape(text.Quote(s.Text))+") "+news)
	}
	if reply.IsRefused(err) {
		err = j.postNotice(ctx, s.Place, ref, "The "+name+" "+news)
	}
	if j.shouldStopDelivering(err, j.anchor.Age-schedule.MakeUpWindow) {
		j.log.Warn("could not tell anyone about a schedule", "schedule", s.ID, "topic", topic, "error", err)
		return nil
	}
	return err
}

// inChannelOf tells an author where their schedule runs. It has the name that was last seen, since
// the platform may no longer show the channel.
func (j *job) inChannelOf(ctx context.Context, s schedule.Schedule) string {
	if s.Place.Direct {
		return ""
	}
	known, _ := j.worker.Engine.Names.Look(ctx, names.Wanted{Channels: []string{s.Channel()}}) // the ID will do
	return " in " + markdown.Escape(known.Place(s.Channel()))
}

// postNotice posts beside the job's own reply. A successor finds the post by its key.
func (j *job) postNotice(ctx context.Context, place adapters.Place, ref, notice string) error {
	if err := j.Save(ctx); err != nil {
		return err
	}
	post := j.worker.Replies.New(place, ref, adapters.Message{Place: place, Author: j.anchor.Message.Author})
	post.BelongTo(j, reply.Posted{}, j.begun || j.anchor.Restored)
	return post.Deliver(ctx, notice)
}
