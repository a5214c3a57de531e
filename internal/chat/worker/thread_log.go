package worker

import (
	"context"
	"maps"
	"slices"

	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/heard"
	"github.com/parley/parley/internal/session/locate"
)

// This file has what a job does with its thread's log once the model has been asked.

const noticeLateMessage = "A message from just before yours reached me too late for this answer. I will read it with your next question."

// missedLateMessage reports whether something that was said before the question arrived
// only while the model wrote. A failed lookup does not cost the answer.
func (j *job) missedLateMessage(ctx context.Context, b *requestBuilder) bool {
	if j.thread.use != useUnseen || j.thread.listed || j.at.Place.Direct || j.anchor.Message.ID == j.at.Place.Thread {
		return false
	}
	var late []platform.Said
	err := j.newThreadReader().reloadLog(ctx)
	if err == nil {
		late, err = b.takeUnseen(ctx, j.thread.log, maps.Clone(j.thread.dealtWith))
	}
	if err != nil {
		j.log.Warn("could not look for late messages", "ref", j.reply.Ref, "error", err)
	}
	return slices.ContainsFunc(late, isRemark)
}

// awaitLog waits for a log that is being opened, so that the write cannot land after a later turn's.
func (j *job) awaitLog() {
	if j.thread.opened == nil {
		return
	}
	if err := <-j.thread.opened; err != nil {
		j.log.Warn("could not begin to keep a thread; its next turn will read it", "ref", j.reply.Ref, "error", err)
	}
	j.thread.opened = nil
}

// dropAnsweredFromLog drops from the log what an answered turn has dealt with. A successor knows
// only what is stored, and so leaves the rest to the next turn.
func (j *job) dropAnsweredFromLog(ctx context.Context, turn session.Turn) error {
	if turn.Outcome != session.Answered || len(j.thread.dealtWith) == 0 && !j.thread.log.Cut && !hasHeard([]session.Turn{turn}) {
		return nil
	}
	stored := messageIDs([]session.Turn{turn})
	_, err := j.worker.Engine.Sessions.Heard().Update(ctx, j.worker.History.LogName(j.at), func(log *heard.Log) {
		log.Close(func(id string) bool {
			return j.thread.dealtWith[id] || stored[locate.MessageID(j.at.Platform, j.at.Place, id)]
		})
		log.Cut = log.Cut && !j.thread.log.Cut
	})
	return err
}

// keepUnanswered keeps a message that gets no turn, since it stays on screen in its thread.
func (j *job) keepUnanswered(ctx context.Context) error {
	if j.anchor.Kind != entry.KindMessage || j.anchor.Withdrawn || j.anchor.Message.Place.Thread == "" {
		return nil
	}
	return j.worker.History.Keep(ctx, platform.Said{Message: j.anchor.Message})
}
