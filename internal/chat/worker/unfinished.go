package worker

import (
	"context"
	"strings"

	"github.com/parley/parley/internal/chat/consent"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/session"
)

// This file serves the jobs that fail after their turn has begun to call tools.

const noticeCallsUnknown = "Tools may have run for this question, so check before you ask again."

// noteRecorded saves that the turn has a record of its calls, so that no successor starts it over.
func (j *job) noteRecorded(ctx context.Context) error {
	j.progress.Recorded = true
	return j.Save(ctx)
}

// endStoredTurn ends the job's turn if it is stored and unfinished, so that none of its calls
// can run later. It leaves in j.callsNotice what the asker must be told of those before.
func (j *job) endStoredTurn(ctx context.Context, reason string) error {
	if !j.progress.Recorded && j.progress.Request == nil {
		return nil
	}
	j.callsNotice = noticeCallsUnknown
	turn, err := j.withdrawer().endTurn(ctx, j.at.Address, j.reply.Turn, reason)
	if err != nil {
		return err
	}
	j.endedTurn = turn
	if len(turn.Actions) > 0 {
		j.callsNotice = session.ActionsNotice(turn.Actions)
	}
	_, err = j.withdrawer().queueWithdrawals(ctx, j.at.Address, j.reply.Turn, consent.Lapsed)
	return err
}

// abandon ends the stored turn, and shows the reason in the place of its answer. Every message of
// the turn ends with it, since answering one again could repeat a call.
func (j *job) abandon(ctx context.Context, reason, how string) (ending, error) {
	if err := j.endStoredTurn(ctx, reason); err != nil {
		return ending{}, err
	}
	ended, err := j.endAfterDelivery(ctx, j.reply.Deliver(ctx, j.withCalls(reason)), how)
	return j.end(ended.record.Outcome, j.entriesIn(j.endedTurn)...), err
}

// withCalls returns a notice in Markdown, followed by what is known of the turn's calls.
func (j *job) withCalls(notice string) string {
	return strings.TrimSpace(notice + " " + markdown.Escape(j.callsNotice))
}

// entriesIn returns the IDs of the waiting entries that a turn answers.
func (j *job) entriesIn(turn session.Turn) (ids []string) {
	for _, e := range j.held.Claimed.Entries {
		if turn.Holds(e.ID) {
			ids = append(ids, e.ID)
		}
	}
	return ids
}
