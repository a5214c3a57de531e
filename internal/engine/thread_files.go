package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/session"
)

// threadFiles finds the text files of one thread.
type threadFiles struct {
	sessions *session.Store
	view     session.View
	// recent are those of the view's tail and of the question, the oldest first.
	recent []session.File
}

func newThreadFiles(sessions *session.Store, view session.View, input []session.Message) threadFiles {
	t := threadFiles{sessions: sessions, view: view}
	for _, turn := range view.Tail {
		t.recent = append(t.recent, textFiles(turn.Messages)...)
	}
	t.recent = append(t.recent, textFiles(input)...)
	return t
}

func (t *threadFiles) isEmpty() bool { return len(t.recent) == 0 && !t.hasOlder() }

// areMissingFrom reports whether a prompt, with its files loaded, lacks any of the thread's text.
func (t *threadFiles) areMissingFrom(p prompt.Prompt) bool {
	missing := 0
	for _, file := range t.recent {
		missing += max(file.Size, len(file.Content))
	}
	for _, turn := range append(slices.Clip(p.History), session.Turn{Messages: p.Current}) {
		for _, file := range textFiles(turn.Messages) {
			missing -= cmp.Or(file.Shown, len(file.Content))
		}
	}
	return missing > 0 || t.hasOlder()
}

func (t *threadFiles) tailStart() int { return t.view.Length - len(t.view.Tail) }

func (t *threadFiles) hasOlder() bool {
	first := t.view.ThreadHead.FirstFileTurn
	return first > 0 && first <= t.tailStart()
}

// all adds the files of the turns before the view's tail to the recent ones.
func (t *threadFiles) all(ctx context.Context) (files []session.File, err error) {
	if !t.hasOlder() {
		return t.recent, nil
	}
	position := t.view.ThreadHead.FirstFileTurn - 1
	for turn, err := range t.sessions.Turns(ctx, t.view.Address, position) {
		if err != nil {
			return nil, err
		}
		files = append(files, textFiles(turn.Messages)...)
		position++
		if position == t.tailStart() {
			break
		}
	}
	return append(files, t.recent...), nil
}

// textFiles leaves out images, and files that are only named.
func textFiles(messages []session.Message) (files []session.File) {
	for _, message := range messages {
		for _, file := range message.Files {
			if !file.IsImage() && (file.Blob != "" || len(file.Content) > 0) {
				files = append(files, file)
			}
		}
	}
	return files
}

// noteFirstFile keeps the thread's FirstFileTurn true. It looks at the tail too, since
// format 1 did not record it.
func noteFirstFile(edit *session.Edit) {
	hasText := func(turn session.Turn) bool { return len(textFiles(turn.Messages)) > 0 }
	if edit.ThreadHead.FirstFileTurn > 0 {
		return
	}
	if at := slices.IndexFunc(edit.Tail, hasText); at >= 0 {
		edit.ThreadHead.FirstFileTurn = edit.Length - len(edit.Tail) + at + 1
	} else if at := slices.IndexFunc(edit.Append, hasText); at >= 0 {
		edit.ThreadHead.FirstFileTurn = edit.Length + at + 1
	}
}
