package prompt

import (
	"slices"
	"strings"

	"github.com/parley/parley/internal/session"
)

// Readable returns what a later prompt may hold of a stored turn, and whether there is any.
// In chat a question stays on screen when its answer fails, and so does a withdrawn
// request for approval. People refer to both, as in "no, use the other account".
// Anywhere, a turn with no answer stays with its calls if one may have changed something.
func Readable(turn session.Turn, chat bool) (session.Turn, bool) {
	if turn.Outcome == session.Answered {
		return turn, true
	}
	hasActed := slices.ContainsFunc(turn.Actions, session.Action.MayHaveChanged)
	if !hasActed && (!chat || turn.Refused) {
		return turn, false
	}
	// What was heard with the question is heard again by the next turn.
	messages := slices.DeleteFunc(slices.Clone(turn.Input()), isHeard)
	if hasActed || hasWithdrawnCall(turn) {
		messages = append(messages, callsOf(turn.Closed())...)
	}
	turn.Messages = messages
	return turn, len(messages) > 0
}

func hasWithdrawnCall(turn session.Turn) bool {
	return slices.ContainsFunc(turn.Actions, func(action session.Action) bool {
		_, isKept := turn.CallOf(action.ID)
		return isKept && action.State == session.ActionWithdrawn
	})
}

// callsOf returns a turn's calls and their results, without the words that nobody may have seen.
func callsOf(turn session.Turn) []session.Message {
	output := turn.Output()
	for i := range output {
		if output[i].Role == session.Assistant {
			output[i].Text = ""
		}
	}
	note := session.Message{Role: session.Assistant, Text: "(" + strings.TrimSpace("I gave no answer. "+session.ActionsNotice(turn.Actions)) + ")"}
	return append(slices.DeleteFunc(output, session.Message.IsEmptyAnswer), note)
}
