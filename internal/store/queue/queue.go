// Package queue is the contract of the durable queue: entries wait in order per
// session, and one worker at a time holds a session under a lease.
//
// Times are the store's, never a worker's. Every call is atomic, and one that a
// client library resends has its effect, and gives its result, as if sent once.
package queue

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"
)

const (
	// Memory is how long an entry's ID is remembered after it was enqueued or
	// finished. It outlasts Slack's latest redelivery, at 24 hours.
	Memory = 72 * time.Hour
	// FollowMemory is how long a conversation stays followed without a message.
	FollowMemory = 180 * 24 * time.Hour
)

// The outcomes that the queue records by itself.
const (
	OutcomeQueued = "queued"
	OutcomeFull   = "queue full"
)

// ErrLost reports that the token no longer holds the session.
var ErrLost = errors.New("lease lost")

// Queue is safe for concurrent use by any number of processes.
//
// A lease that has run out still belongs to its token until someone else takes
// the session, so a late renewal succeeds exactly when nobody has.
type Queue interface {
	// Enqueue appends an entry to its session unless its ID is remembered. An
	// entry refused for depth is remembered too, with OutcomeFull.
	Enqueue(ctx context.Context, offer Offer) (Admission, error)
	// Claim leases sessions that have entries and are neither leased nor
	// delayed, longest due first. It does not block.
	Claim(ctx context.Context, claim Claim) ([]Lease, error)
	// EnqueueAndClaim is Enqueue and then, if the entry is accepted, Claim. It costs one
	// round trip or one write, and another call may come between the two.
	EnqueueAndClaim(ctx context.Context, offer Offer, claim Claim) (Admission, []Lease, error)
	// Acquire leases one session, with or without entries, unless a live lease
	// of another token has it. It counts no attempt and keeps the checkpoint
	// and any delay.
	Acquire(ctx context.Context, hold Hold, ttl time.Duration) (bool, error)
	// Renew extends many leases at once and returns a status for each.
	Renew(ctx context.Context, holds []Hold, ttl time.Duration) ([]Status, error)
	// Checkpoint renews one lease and stores what a successor needs to know.
	Checkpoint(ctx context.Context, hold Hold, ttl time.Duration, checkpoint json.RawMessage) error
	// Release ends the lease and keeps the entries, checkpoint and signal.
	Release(ctx context.Context, hold Hold, release Release) error
	// Finish removes the entries that outcomes names by ID and remembers the
	// outcome of each. It ends the lease and clears the attempts, checkpoint and
	// signal. It reports whether entries remain; they are due at once.
	Finish(ctx context.Context, hold Hold, outcomes map[string]string) (more bool, err error)
	// Signal leaves a note for whoever works on the session's entries, until the
	// next Finish. It does nothing, and reports false, if there are no entries.
	Signal(ctx context.Context, session, signal string) (bool, error)

	// Note records why a message is not to be enqueued. For Memory an offer of it
	// is a duplicate. A note does not hide the outcome of an entry.
	Note(ctx context.Context, id, outcome string) error
	// Outcome returns what is remembered of an ID, or "".
	Outcome(ctx context.Context, id string) (string, error)
	// Stats describes the whole queue. Its cost does not grow with the depth.
	Stats(ctx context.Context) (Stats, error)
	// Sessions returns, without leasing them, the sessions that have entries.
	Sessions(ctx context.Context) ([]Backlog, error)

	Follows
}

// Follows remembers the conversations in which the bot listens without a mention.
type Follows interface {
	// Followed returns the value kept for a conversation, or nil.
	Followed(ctx context.Context, key string) (json.RawMessage, error)
	// SetFollow stores a follow outside Enqueue. A nil Value removes it.
	SetFollow(ctx context.Context, follow Follow) error
	// RecentFollows pages through a lane's follows, the latest stored first.
	RecentFollows(ctx context.Context, lane string, offset, limit int) ([]Follow, error)
}

// Follow marks one conversation.
type Follow struct {
	Lane  string
	Key   string // unique across lanes
	Value json.RawMessage
}

// Entry is one waiting message.
type Entry struct {
	ID      string // the message's identity, unique across sessions
	Payload json.RawMessage
	Age     time.Duration // since the enqueue; set by the queue
}

// Offer asks for an entry to be enqueued.
type Offer struct {
	// Lane says which workers can serve the session. One that has entries already
	// stays in the lane that it is in.
	Lane         string
	Session      string
	Entry        Entry
	Follow       *Follow // stored with the entry, and only if that is accepted
	SessionDepth int     // refuse if the session already has this many entries
	TotalDepth   int     // refuse if the queue already has this many
	// Unless, if set, is the ID of a note. While there is one, a new entry is Withheld.
	Unless string
}

// Admission is the answer to an Offer.
type Admission int

// The possible admissions.
const (
	Accepted Admission = iota + 1
	Duplicate
	SessionFull
	QueueFull
	// Withheld leaves no trace, so the entry can be offered again.
	Withheld
)

// Claim asks for up to Max sessions.
type Claim struct {
	Lanes []string
	Token string // random, and new for each call
	TTL   time.Duration
	Max   int
}

// Hold is the proof of a lease.
type Hold struct{ Session, Token string }

// Backlog is a session's waiting entries, in the order they were enqueued.
type Backlog struct {
	Lane       string
	Session    string
	Entries    []Entry
	Checkpoint json.RawMessage // nil if none was stored since the last Finish
}

// Lease is a claimed session.
type Lease struct {
	Backlog
	Attempt int // claims since the last Finish, this one included, less those refunded
	Signal  string
}

// Status is the result of renewing one lease.
type Status struct {
	Held   bool
	Signal string
}

// Release says how a lease ends without finishing anything.
type Release struct {
	Delay  time.Duration // Claim passes the session over for this long, new entries or not
	Refund bool          // the claim does not count as an attempt
	Lane   string        // if set, a session with entries moves to this lane
}

// Stats is a reading of the whole queue.
type Stats struct {
	Entries  int
	Sessions int           // those with entries
	Oldest   time.Duration // the age of the oldest entry
}

// restoredMark opens a payload or a checkpoint that came back from a backup.
const restoredMark = `{"restored":true,`

// MarkRestored tells workers that an entry's payload, or a checkpoint, came back from
// a backup, so the work may have gone further than the store knows. Anything but a
// JSON object with fields is left as it is.
func MarkRestored(stored json.RawMessage) json.RawMessage {
	if IsRestored(stored) || !bytes.HasPrefix(stored, []byte(`{"`)) {
		return stored
	}
	return slices.Concat([]byte(restoredMark), stored[1:])
}

// IsRestored reports whether MarkRestored has marked a payload or a checkpoint.
func IsRestored(stored json.RawMessage) bool { return bytes.HasPrefix(stored, []byte(restoredMark)) }
