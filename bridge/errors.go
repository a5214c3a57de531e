package bridge

import (
	"errors"

	"github.com/parley/parley/sessionstore"
)

// Test for these with errors.Is.
var (
	// ErrNotFound reports that no session has the ID.
	ErrNotFound = sessionstore.ErrNotFound
	// ErrExists reports that a session has the ID already.
	ErrExists = errors.New("the session exists already")
	// ErrStateMismatch reports stored state with a field that the Go type lacks, or
	// a value of another type. [Bridge.Migrate] mends it.
	ErrStateMismatch = errors.New("the stored state does not fit the Go type")
	// ErrNoAnswer reports that the model failed, timed out or said nothing.
	ErrNoAnswer = errors.New("no answer from the model")
	// ErrClosed reports a call that came after [Bridge.Close], or was cut short by it.
	ErrClosed = errors.New("the bridge is closed")
)
