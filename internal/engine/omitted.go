package engine

import (
	"slices"
	"strings"

	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/text"
)

// maxSentences keeps the line under an answer short. `status` has the whole list.
const maxSentences = 12

// omissionNotice is the line under an answer. It is empty if nothing is missing.
func omissionNotice(omitted []session.Omission) string {
	sentences := prompt.Sentences(omitted)
	if more := len(sentences) - maxSentences; more > 0 {
		sentences = append(sentences[:maxSentences], "The status command lists "+text.Count(more, "more omission")+".")
	}
	return joinNotices(sentences...)
}

// lastOmitted is what the thread's last answer lacked, all of which the asker has been told.
func lastOmitted(view session.View) []session.Omission {
	for _, turn := range slices.Backward(view.Tail) {
		if turn.Outcome == session.Answered {
			return turn.Omitted
		}
	}
	return nil
}

// stillUnread is what the recent turns lacked and stored the words for, oldest first.
func stillUnread(view session.View) (unread []session.Omission) {
	last := lastOmitted(view)
	for _, turn := range view.Tail {
		for _, omission := range turn.Omitted {
			if omission.Text != "" && (!omission.Passing || slices.Contains(last, omission)) {
				unread = append(unread, omission)
			}
		}
	}
	return unread
}

// statusOmissions is what the recent turns left out, and what the next prompt will lack.
// A cut thread has the count that its last answer gave, since the next is not known until
// there is a question.
func statusOmissions(view session.View, next prompt.Fitted) []session.Omission {
	omitted := stillUnread(view)
	isCounted := slices.ContainsFunc(omitted, countsThread)
	for _, omission := range next.Omitted {
		if !isCounted || !countsThread(omission) {
			omitted = append(omitted, omission)
		}
	}
	for _, file := range next.InReach {
		omitted = append(omitted, file.Unread)
	}
	return omitted
}

func countsThread(omission session.Omission) bool {
	return strings.HasPrefix(omission.Key, prompt.KeyHeard+":")
}

// lacked is what an answer was made without: what its prompt left out, and the files in
// reach that the model did not read to the end. A file that the asker has been told of stays
// on the list, so that they are not told again after a turn that read it.
func lacked(view session.View, calls *caller) []session.Omission {
	fitted := calls.sending.fitted
	omitted := slices.Concat(fitted.Omitted, calls.toolOmissions())
	for _, file := range fitted.InReach {
		if !calls.reader.read.completes(file.File) || hasKey(lastOmitted(view), file.Unread.Key) {
			omitted = append(omitted, file.Unread)
		}
	}
	return omitted
}

// untold is what an answer lacks that the last one did not. If the model has just
// refused history, that is news, whatever was missing before.
func untold(view session.View, calls *caller) []session.Omission {
	told := lastOmitted(view)
	return slices.DeleteFunc(lacked(view, calls), func(omission session.Omission) bool {
		isNews := calls.sending.dropped != nothing && strings.HasPrefix(omission.Key, prompt.KeyTurns)
		return !isNews && hasKey(told, omission.Key)
	})
}

// toStore keeps for `status` the words of the request's own omissions, and the count of a
// cut thread. For the others the key is enough, since fitting the prompt again gives their words.
func toStore(omitted []session.Omission, request *Request) []session.Omission {
	stored := slices.Clone(omitted)
	for i, omission := range stored {
		if countsThread(omission) {
			stored[i].Passing = true
		} else if !hasKey(request.Omitted, omission.Key) {
			stored[i].Text = ""
		}
	}
	return stored
}

func hasKey(omitted []session.Omission, key string) bool {
	return slices.ContainsFunc(omitted, func(omission session.Omission) bool { return omission.Key == key })
}
