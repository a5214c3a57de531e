package entry

import (
	"context"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/store/queue"
)

// NoRoomForChecks takes the place of the news that checks are running, if PutChecks had no room.
const NoRoomForChecks = "I have too much waiting, so I did not start the checks. Please try again in a few minutes."

// PutChecks queues the run of a context's checks that a message or a slash command asked for.
// It waits in a session of the person's own, so it holds up no conversation, and has one
// outcome as any entry does. Asking again with the same message adds nothing.
func (q *Queue) PutChecks(ctx context.Context, asked adapters.Message, of library.Ref) (taken bool, err error) {
	e := Entry{Kind: KindChecks, Checks: &of, Unposted: true, Message: adapters.Message{
		ID: asked.ID + "/checks", Place: asked.Place, InPlace: asked.InPlace, Author: asked.Author, Sent: time.Now(),
	}}
	at := q.Locate(e)
	at.Session = "checks/" + at.Platform + "/" + asked.Author.ID
	if q.Adapter.HasSiblings() { // an app that is down must not hold up the same person's checks in another workspace
		at.Session += "/" + asked.Place.Workspace
	}
	admission, err := q.Put(ctx, at, e, false)
	return err == nil && (admission == queue.Accepted || admission == queue.Duplicate), err
}
