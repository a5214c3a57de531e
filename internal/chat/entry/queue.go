package entry

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"time"

	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
)

// urgentRoom is how far past its limits the queue takes revisions and stops.
const urgentRoom = 1000

// ErrNotSignedIn reports that an installation has no lane yet.
var ErrNotSignedIn = errors.New("the platform has not yet said who the bot is")

// Queue is the queue as one adapter uses it.
//
// A session waits in one of three lanes, from the narrowest:
//
//	slack:T1/U1, discord/123   for one installation
//	slack:T1                   for any installation in that workspace
//	slack, discord             for any adapter of that name
//
// New work goes in the first. Format 1 knew only the last, so every installation
// claims from that too, and passes on what is not its own.
type Queue struct {
	Store                    queue.Queue
	Meters                   store.Meters
	Adapter                  *platform.Adapter
	Rules                    locate.Rules
	SessionDepth, TotalDepth int
}

// Locate returns where an entry is dealt with under this instance's settings.
func (q *Queue) Locate(e Entry) locate.Location {
	if e.MayOpenThread() {
		return q.Rules.Answer(q.Adapter.Name(), e.Message)
	}
	return q.Rules.Locate(q.Adapter.Name(), e.Message.Place, e.Message.InPlace)
}

// Put adds an entry to a session, as Offer describes.
func (q *Queue) Put(ctx context.Context, at locate.Location, e Entry, urgent bool) (queue.Admission, error) {
	offer, err := q.Offer(at, e, urgent)
	if err != nil {
		return 0, err
	}
	return q.Store.Enqueue(ctx, offer)
}

// Offer asks for an entry to be added to a session. With one that may open a thread, the bot
// begins to follow its author there. An urgent entry is taken even if the queue is full.
func (q *Queue) Offer(at locate.Location, e Entry, urgent bool) (queue.Offer, error) {
	offer, err := q.offerOf(at, e)
	if urgent {
		offer.SessionDepth += urgentRoom
		offer.TotalDepth += urgentRoom
	}
	if e.MayOpenThread() && (at.Place.Thread != "" || at.Place.Direct) {
		offer.Follow = new(q.encodeFollow(at, e.Message.Author.ID, e.Message.ID))
	}
	return offer, err
}

// offerOf puts an entry in this installation's lane, unless it names another.
func (q *Queue) offerOf(at locate.Location, e Entry) (offer queue.Offer, err error) {
	e.Format = store.Format
	e.Thread = at.Thread
	e.Lane = cmp.Or(e.Lane, q.installationLane())
	offer = queue.Offer{Lane: cmp.Or(e.Lane, at.Platform), Session: at.Session, SessionDepth: q.SessionDepth, TotalDepth: q.TotalDepth}
	offer.Entry.ID = locate.MessageID(at.Platform, at.Place, e.Message.ID)
	offer.Entry.Payload, err = json.Marshal(e)
	return offer, err
}

// OwnLane is the adapter's narrowest lane. It is empty while that is not known.
func (q *Queue) OwnLane() string {
	if q.Adapter.Installed == nil {
		return q.Adapter.Name()
	}
	return q.installationLane()
}

// Lanes are those that the adapter claims from. It has none until it knows its own.
func (q *Queue) Lanes() []string {
	own := q.OwnLane()
	if own == "" {
		return nil
	}
	return []string{own, q.WorkspaceLane(q.Installation().Workspace), q.Adapter.Name()}
}

// WorkspaceLane is the lane of every installation in a workspace.
func (q *Queue) WorkspaceLane(workspace string) string {
	if workspace == "" {
		return q.Adapter.Name()
	}
	return q.Adapter.Name() + ":" + workspace
}

// IsOthers reports whether the lane named in an entry or a follow is another installation's.
func (q *Queue) IsOthers(lane string) bool { return lane != "" && lane != q.OwnLane() }

// Installation is zero until it is known, and for an adapter that does not tell.
func (q *Queue) Installation() platform.Installation {
	if q.Adapter.Installed == nil {
		return platform.Installation{}
	}
	return q.Adapter.Installed.Installation()
}

func (q *Queue) installationLane() string { return q.laneOf(q.Installation()) }

func (q *Queue) laneOf(self platform.Installation) string {
	if self.ID == "" {
		return ""
	}
	return q.WorkspaceLane(self.Workspace) + "/" + self.ID
}

// Take draws on an allowance that the instances of this installation share.
func (q *Queue) Take(ctx context.Context, allowance platform.Budget) (granted bool, wait time.Duration, err error) {
	own := q.OwnLane()
	if own == "" {
		return false, 0, ErrNotSignedIn
	}
	slot := store.Slot{Pool: "allowance/" + own + "/" + allowance.Pool, Holder: rand.Text(), Limit: allowance.Uses, TTL: allowance.Window}
	return q.Meters.Reserve(ctx, slot)
}
