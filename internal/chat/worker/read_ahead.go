package worker

import (
	"cmp"
	"context"
	"fmt"

	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/history"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/forget"
	"github.com/parley/parley/internal/session/heard"
)

// readAhead makes one round trip of the three that come before the model: for what is forgotten,
// for the thread's log and for the library. It does so for a lone message only, since other
// entries may change those records first.
func (j *job) readAhead(ctx context.Context, view *session.View) error {
	if len(j.waiting) > 1 || j.anchor.Kind != entry.KindMessage {
		return nil
	}
	e, message := j.worker.Engine, j.anchor.Message
	keys := forget.KeysToLook(j.at, []session.Message{history.Source(j.at, message)})
	if j.at.Place.Thread != "" {
		keys = append(keys, heard.Key(j.worker.History.LogName(j.at)))
	}
	starter := cmp.Or(view.ThreadHead.Starter, message.Author.ID)
	keys = append(keys, e.Library.KeysToChoose(library.Situation{Team: j.at.Team, Channel: j.at.Channel, Starter: starter})...)
	if err := j.ahead.Read(ctx, e.Records(), keys...); err != nil {
		return fmt.Errorf("read what a turn needs: %w", err)
	}
	return nil
}
