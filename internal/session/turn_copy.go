package session

import (
	"slices"

	"github.com/parley/parley/internal/session/state"
)

// copyOf goes further than Clone, since a reader may change any part of a turn.
func copyOf(cached *Turn) Turn {
	turn := cached.Clone()
	turn.Omitted = slices.Clone(turn.Omitted)
	turn.Replies = slices.Clone(turn.Replies)
	turn.Basis = copyAt(turn.Basis)
	if turn.Change != nil {
		turn.Change = &state.Change{Before: slices.Clone(turn.Change.Before), After: slices.Clone(turn.Change.After)}
	}
	turn.Progress = copyAt(turn.Progress)
	if turn.Progress != nil {
		turn.Progress.Omitted = slices.Clone(turn.Progress.Omitted)
	}
	for i := range turn.Actions {
		action := &turn.Actions[i]
		action.Approvers = slices.Clone(action.Approvers)
		action.Decision = copyAt(action.Decision)
	}
	for i := range turn.Messages {
		copyInsideFiles(&turn.Messages[i])
	}
	for i, source := range turn.Task.Sources {
		turn.Task.Sources[i] = source.clone()
		copyInsideFiles(&turn.Task.Sources[i])
	}
	return turn
}

// copyInsideFiles takes a message that has been cloned.
func copyInsideFiles(message *Message) {
	for ; message != nil; message = message.Quoted {
		for i := range message.Files {
			file := &message.Files[i]
			file.PartStarts = slices.Clone(file.PartStarts)
			file.Pending = copyAt(file.Pending)
		}
	}
}

func copyAt[T Basis | Progress | Decision | PendingFile](value *T) *T {
	if value == nil {
		return nil
	}
	return new(*value)
}
