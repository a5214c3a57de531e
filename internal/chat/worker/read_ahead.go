package worker

import (
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/history"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/forget"
	"github.com/parley/parley/internal/session/heard"
	"github.com/parley/parley/internal/store"
)

// keysToReadAhead names the records that a turn reads before it asks the model: what is forgotten, the
// thread's log and the library. It does so for a lone message only, since other entries may change those first.
func (j *job) keysToReadAhead() []store.Key {
	if len(j.waiting) > 1 || j.anchor.Kind != entry.KindMessage {
		return nil
	}
	message := j.anchor.Message
	keys := forget.KeysToLook(j.at, []session.Message{history.Source(j.at, message)})
	if j.at.Place.Thread != "" {
		keys = append(keys, heard.Key(j.worker.History.LogName(j.at)))
	}
	// If someone else began the thread, the library is read again for their pick.
	likely := library.Situation{Team: j.at.Team, Channel: j.at.Channel, Starter: message.Author.ID}
	return append(keys, j.worker.Engine.Library.KeysToChoose(likely)...)
}
