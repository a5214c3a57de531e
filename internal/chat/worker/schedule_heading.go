package worker

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/history"
	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/text"
)

// This file has the post that a scheduled run begins with.

// searchMargin allows for a difference between the store's clock and the platform's.
const searchMargin = 15 * time.Minute

// headingOf ends in the run's mark, so whatever follows that in the post is the answer.
func (j *job) headingOf(ctx context.Context, s schedule.Schedule) string {
	author := j.worker.authorOf(ctx, s)
	asked := history.Resolve(ctx, j.worker.Queue.Adapter, s.Place, s.Text)
	heading := "**Scheduled by " + markdown.Escape(cmp.Or(author.Name, author.ID)) + ":** " + markdown.Escape(text.Quote(asked))
	if missed := s.MissedBefore(j.anchor.Run.Run); missed > 0 {
		heading += " (" + markdown.Escape(j.missedRuns(s, missed)) + ")"
	}
	return heading + " " + markdown.Code(j.runMark())
}

// runMark names the run in its heading. Discord keeps no key with a post, and Slack's is
// searched for an hour only, so this is what a search goes by.
func (j *job) runMark() string { return path.Base(j.anchor.Run.Schedule) + " " + j.anchor.Run.Run.Key }

// missedRuns is a sentence about the first runs that are not settled.
func (j *job) missedRuns(s schedule.Schedule, count int) string {
	first := s.Rule.Format(s.After(s.Settled).At)
	if j.anchor.Restored {
		return fmt.Sprintf("A backup was restored, so I have no record of %s from %s on, and skipped that.", text.Count(count, "run"), first)
	}
	return fmt.Sprintf("I missed and skipped %s from %s on.", text.Count(count, "run"), first)
}

// findHeading returns the run's post, which has no ID if none is found. Where the channel cannot
// be listed, only the post's key keeps it from being doubled.
func (j *job) findHeading(ctx context.Context) (heading adapters.Message, err error) {
	adapter, due := j.worker.Queue.Adapter, j.anchor.Run.Run.At
	if ids := j.reply.MessageIDs(); j.isStartingRun() && len(ids) > 0 {
		return adapters.Message{ID: ids[0]}, nil
	}
	if adapter.Browser == nil || adapter.Historian == nil {
		return heading, nil
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	span := platform.Span{
		After: adapter.Browser.IDAt(due.Add(-searchMargin)), Before: adapter.Browser.IDAt(due.Add(schedule.MakeUpWindow + searchMargin)),
		Limit: readMessages,
	}
	listing, err := adapter.Historian.History(ctx, j.anchor.Message.Place, span)
	if err != nil && !reply.IsRefused(err) {
		return heading, postponedBy(fmt.Errorf("look for a scheduled run's post: %w", err))
	}
	for _, said := range listing.Messages {
		if said.Own && strings.Contains(said.Text, j.runMark()) {
			return said.Message, nil
		}
	}
	return heading, nil
}

// headingHasAnswer reports whether chat shows an answer in the run's heading.
func (j *job) headingHasAnswer(ctx context.Context) (bool, error) {
	heading, err := j.findHeading(ctx)
	if j.shouldStopDelivering(err, j.anchor.Age) {
		return false, nil
	}
	_, rest, _ := strings.Cut(heading.Text, j.runMark())
	return strings.Trim(rest, "` \n") != "", err
}
