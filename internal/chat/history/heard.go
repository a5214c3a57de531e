package history

import (
	"context"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/heard"
	"github.com/parley/parley/internal/session/locate"
)

// LogName names this installation's log of a thread.
func (e *Editor) LogName(at locate.Location) string {
	return heard.Name(at.Conversation(), e.Queue.OwnLane())
}

// Keep stores a message, or its edit, for its thread's next turn. A thread that has had
// no turn has no log, and nothing is stored.
func (e *Editor) Keep(ctx context.Context, said platform.Said) error {
	at := e.locateThread(said.Place, said.ID)
	logs := e.Engine.Sessions.Heard()
	log, err := logs.Get(ctx, e.LogName(at))
	if err != nil || log.Opened.IsZero() {
		return err
	}
	source := Source(at, said.Message)
	forgotten, err := e.Engine.Forgotten.Look(ctx, at, []session.Message{source})
	if err != nil {
		return err
	}
	message := heard.Message{Message: said.Message, Bot: said.Bot, State: heard.Waiting}
	if forgotten.Covers(source) {
		message.State = heard.Forgotten
	}
	_, err = logs.Update(ctx, e.LogName(at), func(log *heard.Log) { log.Put(message) })
	return err
}

// Unkeep takes a deleted message out of its thread's log.
func (e *Editor) Unkeep(ctx context.Context, place adapters.Place, id string) error {
	_, err := e.Engine.Sessions.Heard().Update(ctx, e.LogName(e.locateThread(place, id)), func(log *heard.Log) { log.Delete(id) })
	return err
}

// locateThread returns the thread that a message is in, or that may have been opened on it.
func (e *Editor) locateThread(place adapters.Place, id string) locate.Location {
	if place.Thread == "" {
		place.Thread = id
	}
	return e.Queue.Rules.Locate(e.Queue.Adapter.Name(), place, false)
}
