package bridge

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
)

// Session is a handle on one stored session. It caches nothing and needs no closing.
type Session[S any] struct {
	bridge *Bridge[S]
	id     string
}

// Create stores a new session, or returns [ErrExists]. An ID is one line of at most
// 255 bytes, with no slash and not only dots. If id is empty, the session gets a random one.
func (b *Bridge[S]) Create(ctx context.Context, id string, initial S) (*Session[S], error) {
	if id == "" {
		id = rand.Text()
	}
	s := &Session[S]{b, id}
	err := b.call(ctx, s.operation("create"), func(ctx context.Context) (err error) {
		edit := session.Edit{View: session.View{Address: session.Main(s.id)}}
		if edit.Head.State, err = encodeState(initial); err != nil {
			return err
		}
		if err = b.engine.Sessions.Commit(ctx, edit); errors.Is(err, store.ErrConflict) {
			return ErrExists
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Load returns a stored session, or [ErrNotFound] or [ErrStateMismatch].
func (b *Bridge[S]) Load(ctx context.Context, id string) (*Session[S], error) {
	s := &Session[S]{b, id}
	if _, err := s.read(ctx, "load"); err != nil {
		return nil, err
	}
	return s, nil
}

// Migrate replaces a session's state with what convert makes of the stored JSON,
// whether or not that fits S. It is otherwise like [Session.Update].
func (b *Bridge[S]) Migrate(ctx context.Context, id string, convert func(stored json.RawMessage) (S, error)) error {
	return (&Session[S]{b, id}).rewrite(ctx, "migrate", convert)
}

// Delete removes a session with all its threads, once no turn is running in it. A
// missing session is no error.
func (b *Bridge[S]) Delete(ctx context.Context, id string) error {
	return b.call(ctx, (&Session[S]{b, id}).operation("delete"), func(ctx context.Context) error {
		return b.manager.Delete(ctx, programActor(), locate.Outside("", id, ""))
	})
}

// ID is what [Bridge.Load] takes.
func (s *Session[S]) ID() string { return s.id }

// State returns a copy of the state as last stored. It does not wait for a turn.
func (s *Session[S]) State(ctx context.Context) (S, error) { return s.read(ctx, "read") }

// Update changes the state, once no turn is running in the session. If change
// returns an error, nothing is stored. It may be run more than once, each time on a
// fresh copy, and must not itself update or send in the session.
func (s *Session[S]) Update(ctx context.Context, change func(state *S) error) error {
	return s.rewrite(ctx, "update", func(stored json.RawMessage) (S, error) {
		current, err := decodeState[S](stored)
		if err == nil {
			err = change(&current)
		}
		return current, err
	})
}

// Threads names "main" and the other threads that have had a turn, in byte order.
func (s *Session[S]) Threads(ctx context.Context) (names []string, err error) {
	err = s.bridge.call(ctx, s.operation("list the threads of"), func(ctx context.Context) error {
		if _, err := s.bridge.existing(ctx, session.Main(s.id)); err != nil {
			return err
		}
		names, err = s.bridge.engine.Sessions.Threads(ctx, s.id)
		return err
	})
	return names, err
}

func (s *Session[S]) rewrite(ctx context.Context, verb string, convert func(json.RawMessage) (S, error)) error {
	next := func(stored session.View) (json.RawMessage, error) {
		if stored.Version == 0 {
			return nil, ErrNotFound
		}
		converted, err := convert(slices.Clone(s.bridge.engine.StateOf(stored.Head)))
		if err != nil {
			// Kept apart, so that no error of the caller's is taken for a conflict.
			return nil, callerError{err}
		}
		return encodeState(converted)
	}
	return s.bridge.call(ctx, s.operation(verb), func(ctx context.Context) error {
		err := s.bridge.manager.SetState(ctx, programActor(), locate.Outside("", s.id, ""), next)
		if own, ok := errors.AsType[callerError](err); ok {
			return own.error
		}
		return err
	})
}

type callerError struct{ error }

func (s *Session[S]) read(ctx context.Context, verb string) (current S, err error) {
	err = s.bridge.call(ctx, s.operation(verb), func(ctx context.Context) error {
		head, err := s.bridge.existing(ctx, session.Main(s.id))
		if err == nil {
			current, err = decodeState[S](s.bridge.engine.StateOf(head))
		}
		return err
	})
	return current, err
}

// programActor is who the audit log names for every call.
func programActor() library.Actor { return library.OperatorVia("program") }

func (s *Session[S]) operation(verb string) string {
	return fmt.Sprintf("%s session %.80q", verb, s.id)
}

func (c *core) existing(ctx context.Context, at session.Address) (session.Head, error) {
	view, err := c.engine.Sessions.Read(ctx, at, 0)
	if err == nil && view.Version == 0 {
		err = ErrNotFound
	}
	return view.Head, err
}
