package worker

import (
	"slices"

	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/session"
)

// A file that a turn could not fetch is stored as pending. The later turn that fetches it
// stores it in a message of its own, so no stored turn changes, and a prompt keeps its beginning.

// maxFetches is how many turns try to fetch one file.
const maxFetches = 3

// earlierMessage is the stored message that shared a pending file, and the ID of its turn.
type earlierMessage struct {
	session.Message
	turn string
}

// withOnlyFiles returns a message with only some files of this one. It has the same identity
// and author, so whatever removes the original removes it too.
func (m earlierMessage) withOnlyFiles(files []session.File) session.Message {
	return session.Message{Role: session.User, ID: m.ID, Author: m.Author, Sent: m.Sent, Edited: m.Edited, Heard: true, Files: files}
}

// pending is the file by its name alone, for a later turn to fetch.
func (s sharedFile) pending(failures int) session.File {
	return session.File{ID: s.file.ID, Name: s.file.Name, Pending: &session.PendingFile{Source: s.file, Failures: failures}}
}

// pendingFiles lists the files that the thread's recent turns left pending, the oldest first,
// less those that the turn has itself. A pattern on the thread takes in none, nor does its retry.
func (b *requestBuilder) pendingFiles(own []sharedFile) (pending []sharedFile) {
	task := b.request.Task
	if last, _ := b.view.LastAsked(); b.request.Retry && last != nil {
		task = last.Task
	}
	if task.OnThread {
		return nil
	}
	drop := func(id string) {
		pending = slices.DeleteFunc(pending, func(shared sharedFile) bool { return shared.file.ID == id })
	}
	for _, stored := range b.view.Tail {
		turn, readable := prompt.Readable(stored, true)
		if !readable {
			continue
		}
		for _, message := range turn.Input() {
			for _, file := range message.Files {
				drop(file.ID) // the latest copy says how it stands
				if file.Pending == nil {
					continue
				}
				earlier := &earlierMessage{Message: message, turn: turn.ID}
				if file.Quoted && message.Quoted != nil {
					earlier.Message = *message.Quoted
				}
				pending = append(pending, sharedFile{file: file.Pending.Source, earlier: earlier, failures: file.Pending.Failures})
			}
		}
	}
	for _, shared := range own {
		drop(shared.file.ID)
	}
	return pending
}
