package local

import (
	"cmp"
	"container/list"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/parley/parley/internal/store/queue"
)

type memoryQueue struct {
	mu       sync.Mutex
	backlogs map[string]*backlog
	arrivals list.List // when each waiting entry came, as a time.Time, oldest first
	waiting  int       // backlogs that have entries
	outcomes expiringMap[string, outcome]
	follows  expiringMap[string, storedFollow]
	sequence int64 // orders what happens at one reading of the clock
}

// backlog is a session that has entries, a lease, a delay or a checkpoint.
type backlog struct {
	lane, session string
	entries       []entry
	leased        bool
	token         string
	due           time.Time // when the lease ends, or else when it may be claimed
	sequence      int64     // breaks ties of due
	notBefore     time.Time // the end of a delay, which outlasts an acquired lease
	attempts      int
	refundable    bool // the lease came from a claim
	signal        string
	checkpoint    json.RawMessage
}

type entry struct {
	id       string
	payload  json.RawMessage
	enqueued time.Time
	arrival  *list.Element
}

type outcome struct {
	text   string
	isNote bool // a later note replaces it
}

func (q *memoryQueue) Enqueue(_ context.Context, offer queue.Offer) (queue.Admission, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	id := offer.Entry.ID
	if _, known := q.outcomes.get(id); known {
		return queue.Duplicate, nil
	}
	if unless, _ := q.outcomes.get(offer.Unless); unless.isNote && offer.Unless != "" {
		return queue.Withheld, nil
	}
	b := q.backlog(offer.Session)
	if len(b.entries) >= offer.SessionDepth {
		q.remember(id, queue.OutcomeFull)
		return queue.SessionFull, nil
	}
	if q.arrivals.Len() >= offer.TotalDepth {
		q.remember(id, queue.OutcomeFull)
		return queue.QueueFull, nil
	}

	q.remember(id, queue.OutcomeQueued)
	now := time.Now()
	if len(b.entries) == 0 {
		q.waiting++
		b.lane = offer.Lane
		q.schedule(b, later(b.due, now))
	}
	b.entries = append(b.entries, entry{id, slices.Clone(offer.Entry.Payload), now, q.arrivals.PushBack(now)})
	if offer.Follow != nil {
		q.setFollow(*offer.Follow)
	}
	return queue.Accepted, nil
}

// backlog returns the session's own, or a new one that schedule will keep.
func (q *memoryQueue) backlog(session string) *backlog {
	if b := q.backlogs[session]; b != nil {
		return b
	}
	return &backlog{session: session}
}

func (q *memoryQueue) schedule(b *backlog, due time.Time) {
	q.sequence++
	b.due = due
	b.sequence = q.sequence
	q.backlogs[b.session] = b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (q *memoryQueue) remember(id, text string) {
	q.outcomes.set(id, outcome{text: text}, queue.Memory)
}

func (q *memoryQueue) Note(_ context.Context, id, text string) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if known, found := q.outcomes.get(id); !found || known.isNote {
		q.outcomes.set(id, outcome{text: text, isNote: true}, queue.Memory)
	}
	return nil
}

func (q *memoryQueue) Outcome(_ context.Context, id string) (string, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	known, _ := q.outcomes.get(id)
	return known.text, nil
}

func (q *memoryQueue) Signal(_ context.Context, session, signal string) (bool, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	b := q.backlog(session)
	if len(b.entries) == 0 {
		return false, nil
	}
	b.signal = signal
	return true, nil
}

func (q *memoryQueue) Stats(context.Context) (queue.Stats, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	stats := queue.Stats{Entries: q.arrivals.Len(), Sessions: q.waiting}
	if oldest := q.arrivals.Front(); oldest != nil {
		stats.Oldest = time.Since(oldest.Value.(time.Time))
	}
	return stats, nil
}

func (q *memoryQueue) Sessions(context.Context) (backlogs []queue.Backlog, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, b := range q.backlogs {
		if len(b.entries) > 0 {
			backlogs = append(backlogs, b.copy())
		}
	}
	return backlogs, nil
}

func (b *backlog) copy() queue.Backlog {
	now := time.Now()
	entries := make([]queue.Entry, len(b.entries))
	for i, e := range b.entries {
		entries[i] = queue.Entry{ID: e.id, Payload: slices.Clone(e.payload), Age: now.Sub(e.enqueued)}
	}
	return queue.Backlog{Lane: b.lane, Session: b.session, Entries: entries, Checkpoint: slices.Clone(b.checkpoint)}
}

type storedFollow struct {
	queue.Follow
	sequence int64
}

func (q *memoryQueue) Followed(_ context.Context, key string) (json.RawMessage, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	stored, _ := q.follows.get(key)
	return slices.Clone(stored.Value), nil
}

func (q *memoryQueue) SetFollow(_ context.Context, follow queue.Follow) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.setFollow(follow)
	return nil
}

func (q *memoryQueue) setFollow(follow queue.Follow) {
	if follow.Value == nil {
		q.follows.remove(follow.Key)
		return
	}
	q.sequence++
	follow.Value = slices.Clone(follow.Value)
	q.follows.set(follow.Key, storedFollow{follow, q.sequence}, queue.FollowMemory)
}

func (q *memoryQueue) RecentFollows(_ context.Context, lane string, offset, limit int) (page []queue.Follow, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	var inLane []storedFollow
	for key := range q.follows.items {
		if stored, live := q.follows.get(key); live && stored.Lane == lane {
			inLane = append(inLane, stored)
		}
	}
	slices.SortFunc(inLane, func(a, b storedFollow) int { return cmp.Compare(b.sequence, a.sequence) })
	for _, stored := range window(inLane, offset, limit) {
		page = append(page, queue.Follow{Lane: lane, Key: stored.Key, Value: slices.Clone(stored.Value)})
	}
	return page, nil
}
