// Package consent is chat's side of a tool call that waits for approval: where its request
// is shown, who may decide it, and what the request says. Whether a call runs is settled by
// its stored turn alone, never by a record here.
package consent

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/store"
)

const table = "consent"

// Request is a call whose Approve and Deny are in chat. It holds no text of a message or
// a call, so there is nothing in it to forget.
type Request struct {
	// ID is what its buttons carry.
	ID      string `json:"id"`
	Session string `json:"session"`
	Thread  string `json:"thread"`
	Turn    string `json:"turn"`
	// Action is the call as it was when it began to wait.
	Action session.Action `json:"action"`
	// Asker is whose rights and budgets the turn has.
	Asker   adapters.Person `json:"asker"`
	Expires time.Time       `json:"expires"`

	// Place and Lane say where it is shown, and by which installation.
	Place adapters.Place `json:"place"`
	Lane  string         `json:"lane,omitempty"`
	// Shown is zero until all of it is on screen.
	Shown Shown `json:"shown,omitzero"`
	// Replies and ReplyFile are as in session.Turn, for all that the turn has shown so far.
	Replies   []string `json:"replies,omitempty"`
	ReplyFile string   `json:"reply_file,omitempty"`
}

// Shown is the message that has a request's buttons.
type Shown struct {
	ID  string    `json:"id"`
	Key string    `json:"key"`
	At  time.Time `json:"at"`
	// Whole is set if the arguments are in this message, and not in those before it.
	Whole bool `json:"whole,omitempty"`
}

// Address is the thread of the request's turn.
func (r Request) Address() session.Address {
	return session.Address{Session: r.Session, Thread: r.Thread}
}

// Requests stores the requests whose messages still have their buttons. Only the holder
// of a session's lease changes those of that session.
type Requests struct{ Records store.Records }

func prefixOf(sessionID string) string { return url.QueryEscape(sessionID) + " " }

// Put stores a request, or replaces it.
func (s Requests) Put(ctx context.Context, r Request) error {
	value, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return s.Records.Write(ctx, table, store.Change{Name: prefixOf(r.Session) + r.ID, Version: store.AnyVersion, Value: value})
}

// Remove forgets a request.
func (s Requests) Remove(ctx context.Context, r Request) error {
	return s.Records.Write(ctx, table, store.Change{Name: prefixOf(r.Session) + r.ID, Version: store.AnyVersion})
}

// Get returns nil if the session has no such request.
func (s Requests) Get(ctx context.Context, sessionID, id string) (*Request, error) {
	r, _, err := store.Get[*Request](ctx, s.Records, table, prefixOf(sessionID)+id)
	return r, err
}

// InSession returns the requests in all threads of a session.
func (s Requests) InSession(ctx context.Context, sessionID string) ([]Request, error) {
	return s.list(ctx, prefixOf(sessionID), func(Request) bool { return true })
}

// InThread returns the requests of a thread. At most one of them has a call that still waits.
func (s Requests) InThread(ctx context.Context, at session.Address) ([]Request, error) {
	return s.list(ctx, prefixOf(at.Session), func(r Request) bool { return r.Thread == at.Thread })
}

// Latest returns the thread's newest request, or nil.
func (s Requests) Latest(ctx context.Context, at session.Address) (latest *Request, err error) {
	requests, err := s.InThread(ctx, at)
	for _, r := range requests {
		if latest == nil || r.Expires.After(latest.Expires) {
			latest = &r
		}
	}
	return latest, err
}

// AskedBy returns a person's requests in the scope of a forget.Order. It reads all of that scope's.
func (s Requests) AskedBy(ctx context.Context, scope, person string) ([]Request, error) {
	return s.list(ctx, url.QueryEscape(scope+":"), func(r Request) bool { return r.Asker.ID == person })
}

func (s Requests) list(ctx context.Context, prefix string, wanted func(Request) bool) (requests []Request, err error) {
	for record, err := range store.ScanAll(ctx, s.Records, table, prefix) {
		if err != nil {
			return nil, fmt.Errorf("list requests for approval: %w", err)
		}
		r, err := store.Decode[Request](record)
		if err != nil {
			return nil, err
		}
		if wanted(r) {
			requests = append(requests, r)
		}
	}
	return requests, nil
}
