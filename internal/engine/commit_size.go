package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/store"
)

const noticeFilesNotKept = "The files were too large to store together, so I kept only the names of the largest. Attach one again to ask more about it."

// commitWhatFits is commit for a store that limits the size of a write, as some managed Redis
// plans do. It gives up the turn's largest files, one at a time, before it gives up the answer.
func (e *Engine) commitWhatFits(ctx context.Context, turn Turn, view *session.View, draft *Draft) error {
	for {
		err := e.commit(ctx, turn, view, draft)
		if !errors.Is(err, store.ErrTooLarge) || !dropLargestFile(&draft.Turn) {
			return err
		}
		if key := "unkept:" + turn.ID; !hasKey(draft.Turn.Omitted, key) {
			e.config.Logger.Warn("the store refused a turn for its size, so its largest files are not kept", "ref", turn.ID, "error", err)
			draft.Turn.Omitted = append(slices.Clip(draft.Turn.Omitted), session.Omission{Key: key, Text: noticeFilesNotKept})
			draft.Turn.Notice = joinNotices(draft.Turn.Notice, noticeFilesNotKept)
		}
	}
}

// dropLargestFile leaves only the name of the largest file that is still to be stored. It is
// false if there is none.
func dropLargestFile(turn *session.Turn) bool {
	var largest *session.File
	turn.Messages = slices.Clone(turn.Messages)
	for i := range turn.Messages {
		files := slices.Clone(turn.Messages[i].Files)
		turn.Messages[i].Files = files
		for j, file := range files {
			if len(file.Content) > 0 && (largest == nil || len(file.Content) > len(largest.Content)) {
				largest = &files[j]
			}
		}
	}
	if largest == nil {
		return false
	}
	*largest = session.File{ID: largest.ID, Name: largest.Name, Quoted: largest.Quoted}
	return true
}
