package session

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"time"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/text"
)

func (t ThreadEdit) encode() (change store.ThreadChange, err error) {
	change = store.ThreadChange{Name: t.Name, Replace: map[int]json.RawMessage{}}
	for position, turn := range t.Replace {
		change.Replace[position], err = text.JSON(turn)
		if err != nil {
			return change, err
		}
	}
	change.Head, err = text.JSON(t.Head)
	return change, err
}

func (e *Edit) encode() (commit store.Commit, err error) {
	e.Head.Format = store.Format
	if !e.Upkeep {
		e.Head.Updated = time.Now().UTC()
	}
	for _, turn := range e.Append {
		e.Head.notePeople(turn.Messages)
		e.Head.notePeople(turn.Task.Sources)
	}
	if e.Head.Created.IsZero() {
		e.Head.Created = e.Head.Updated
	}
	commit = store.Commit{ID: e.Address.Session, Version: e.Version, Clear: e.ClearSession, KeepsText: e.KeepsText, Blobs: map[string][]byte{}}
	for _, name := range e.DropBlobs {
		commit.Blobs[name] = nil
	}
	next := e.nextEdition()
	e.edition = next.ID
	if commit.Head, err = text.JSON(storedHead{e.Head, next}); err != nil {
		return commit, err
	}
	own := ThreadEdit{Name: e.Address.Thread, Head: e.ThreadHead, Replace: e.Replace}
	for _, thread := range append([]ThreadEdit{own}, e.Others...) {
		change, err := thread.encode()
		if err != nil {
			return commit, err
		}
		commit.Threads = append(commit.Threads, change)
	}
	thread := &commit.Threads[0]
	thread.Remove = e.ClearThread
	thread.Append = make([]json.RawMessage, len(e.Append))
	e.Append = slices.Clone(e.Append) // the caller may try again with its own
	for i, turn := range e.Append {
		e.Append[i] = withBlobs(turn, commit.Blobs)
		if thread.Append[i], err = text.JSON(e.Append[i]); err != nil {
			return commit, err
		}
	}
	return commit, nil
}

// withBlobs moves the content of a turn's new files into blobs.
func withBlobs(turn Turn, blobs map[string][]byte) Turn {
	turn.Messages = slices.Clone(turn.Messages)
	for i := range turn.Messages {
		files := slices.Clone(turn.Messages[i].Files)
		for j, file := range files {
			if file.Blob == "" && len(file.Content) > 0 {
				files[j].Blob = rand.Text()
				files[j].Size = len(file.Content)
				files[j].Content = nil
				blobs[files[j].Blob] = file.Content
			}
		}
		turn.Messages[i].Files = files
	}
	return turn
}
