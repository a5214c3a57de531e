package prompt

import (
	"slices"

	"github.com/parley/parley/internal/session"
)

// Limits are what a prompt must keep to: its budget, and what a model has refused.
type Limits struct {
	Budget
	// From is the position of the first turn that the prompt may hold.
	From int
	// These leave out the summary, what others said since the last turn, and the
	// questions that got no answer.
	NoSummary, NoHeard, NoFailed bool
	// NoImages leaves out every image, and Plain the history's images and tool calls.
	NoImages, Plain bool
	// NoReference leaves out the context's files, which a content filter has refused.
	NoReference bool
}

// Thread is the stored history that a prompt draws on.
type Thread struct {
	session.View
	// Opening is the first turn, if the first message of it is what the thread is about.
	Opening *session.Turn
	// Above is a turn of another thread, which this one was opened on.
	Above *session.Turn
}

func (t *Thread) tailStart() int { return t.Length - len(t.Tail) }

func (t *Thread) turnAt(position int) session.Turn { return t.Tail[position-t.tailStart()] }

// Fitted is a prompt that is ready to send, with an account of what it lacks.
type Fitted struct {
	Prompt
	// Positions has the place in the thread of each turn of the history.
	Positions []int
	// Start is the position from which the history lacks no turn.
	Start int
	// InReach are the files that the prompt lacks all or part of, and that read_file can read.
	InReach []Reachable
}

// Reachable is a file that the model has to look up to know all of it.
type Reachable struct {
	session.File
	// Unread is what the asker is told if the model does not.
	Unread session.Omission
}

// fitter is one run of Fit.
type fitter struct {
	Fitted
	thread *Thread
	limits Limits
}

// Fit adds a thread's history to a prompt that has none, and takes out what is over the
// limits. Nothing else drops anything from a prompt. Each thing that it takes out is
// summarised, in reach, or added to the result's Omitted. It changes none of its arguments.
//
// The instructions, the state and the words of the questions always stay, even if they are
// over the budget alone. Outside chat the whole of the current turn does.
func Fit(whole Prompt, thread Thread, limits Limits) Fitted {
	f := fitter{Fitted: Fitted{Prompt: whole}, thread: &thread, limits: limits}
	f.Omitted = slices.Clone(whole.Omitted)
	f.Current = session.Turn{Messages: whole.Current}.Clone().Messages
	f.Summary = thread.ThreadHead.Summary.Text
	f.NoImages = limits.NoImages
	f.Plain = limits.Plain
	f.fitReference()
	f.History = slices.Grow(f.History, min(len(thread.Tail), limits.Messages/2))
	if f.Chat {
		f.fitChat()
	} else {
		f.fitWholeTurns()
	}
	if limits.NoSummary || f.Start == 0 {
		f.Summary = ""
	}
	f.listMissingTurns()
	f.listMissingAnswers()
	if f.Chat {
		f.Gaps = gapsLine(f.Omitted, gapsTokens(limits.Tokens))
	}
	return f.Fitted
}

// fitWholeTurns is the rule outside chat, where programs rely on it: the latest answered
// turns that fit, whole. A turn that fits only without its files has them by name alone.
func (f *fitter) fitWholeTurns() {
	left := Budget{Messages: f.limits.Messages, Tokens: f.limits.Tokens - f.Tokens() - f.Reference.spare}
	images := 0
	for position := f.thread.Length - 1; position >= max(f.thread.tailStart(), f.limits.From); position-- {
		turn, readable := f.readable(f.thread.turnAt(position))
		if !readable {
			continue
		}
		words, files := messageTokens(turn.Messages)
		left.Messages -= countMessages(turn.Messages)
		left.Tokens -= words
		if left.Messages < 0 || left.Tokens < 0 {
			break
		}
		turn = turn.Clone()
		attached := attachments(position, turn.Messages)
		for _, file := range attached {
			if file.IsImage() {
				images++
			}
		}
		for _, file := range attached {
			switch {
			case files > left.Tokens:
				f.leaveOut(file, noRoom)
			case file.IsImage() && images > maxEarlierImages:
				f.leaveOut(file, tooManyImages)
			case file.IsImage() && (f.NoImages || f.Plain):
				f.listFile(file, imageRefused) // it keeps its room, so that a refusal brings in no older turn
			}
		}
		_, files = messageTokens(turn.Messages)
		left.Tokens -= files
		f.addOlder(position, turn)
	}
	f.putHistoryInOrder()
	f.findStart()
	f.dropRefusedRemarks()
	for _, file := range attachments(f.thread.Length, f.Current) {
		if file.IsImage() && f.NoImages {
			f.listFile(file, imageRefused)
		}
	}
}

// addOlder adds a turn to a history that is gathered newest first.
func (f *fitter) addOlder(position int, turn session.Turn) {
	f.History = append(f.History, turn)
	f.Positions = append(f.Positions, position)
}

func (f *fitter) putHistoryInOrder() {
	slices.Reverse(f.History)
	slices.Reverse(f.Positions)
}

func (f *fitter) dropRefusedRemarks() {
	if f.limits.NoHeard && slices.ContainsFunc(f.Current, isHeard) {
		f.Current = slices.DeleteFunc(f.Current, isHeard)
		f.omit(keyAt("remarks", f.thread.Length), "The model refused what others wrote here, so it was left out.")
	}
}

// findStart walks back from the thread's end for as long as the history lacks no turn.
func (f *fitter) findStart() {
	shown := len(f.Positions)
	for f.Start = f.thread.Length; f.Start > f.thread.tailStart(); f.Start-- {
		if shown > 0 && f.Positions[shown-1] == f.Start-1 {
			shown--
		} else if _, readable := f.readable(f.thread.turnAt(f.Start - 1)); readable {
			return
		}
	}
}

func (f *fitter) readable(turn session.Turn) (session.Turn, bool) {
	if f.limits.NoFailed && turn.Outcome != session.Answered {
		return turn, false
	}
	return Readable(turn, f.Chat)
}

func isHeard(m session.Message) bool { return m.Heard }
