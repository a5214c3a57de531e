// Package engine answers one turn and commits it. The bots, the terminal, REST and
// the Go API all go through it.
package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/parley/parley/internal/engine/reference"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/feedback"
	"github.com/parley/parley/internal/session/finder"
	"github.com/parley/parley/internal/session/forget"
	"github.com/parley/parley/internal/session/manage"
	"github.com/parley/parley/internal/session/names"
	"github.com/parley/parley/internal/session/state"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/lease"
	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/internal/usage"
)

// Engine is safe for concurrent use.
type Engine struct {
	Sessions *session.Store
	// Manage has the operations on sessions other than a turn.
	Manage  manage.Manager
	Library *library.Library
	Leases  *lease.Keeper
	Queue   queue.Queue
	Usage   *usage.Ledger
	// Forgotten says whose earlier messages are not to be read from chat.
	Forgotten *forget.Register
	Votes     *feedback.Book
	Names     *names.Directory
	Schema    *state.Schema
	Observer  Observer

	config Config
	models []*model
	// changes tells the lists of sessions what this engine has written.
	changes *finder.Changes
	// The two parts of the budget for files; see room.go.
	sharedFiles, reservedFiles *semaphore.Weighted
	// fileReads bounds the stored texts that read_file and summaries have in memory.
	fileReads *semaphore.Weighted
	// references has the files of contexts.
	references *reference.Cache

	// Summaries are written in the background, until closing.
	background sync.WaitGroup
	// lookups ask servers for their windows. Closing does not wait for their answers.
	lookups sync.WaitGroup
	alive   context.Context
	abandon context.CancelFunc
}

// New returns an engine, which the caller must close. It opens no connection.
func New(config Config) (e *Engine, err error) {
	if config.Lease <= 0 || config.Timeout <= 0 || config.ToolTimeout <= 0 || config.ToolRounds < 1 || len(config.Models) == 0 {
		return nil, errors.New("engine: it needs a model, and a lease, timeouts and rounds above zero")
	}
	if err := CheckTools(config.Tools); err != nil {
		return nil, err
	}
	changes := finder.NewChanges(config.Backend.Meters(), config.Logger)
	e = &Engine{
		Sessions:      session.NewStore(changes.Watch(config.Backend)),
		Library:       config.Library,
		Leases:        lease.NewKeeper(config.Backend.Queue(), config.Lease),
		Queue:         config.Backend.Queue(),
		Usage:         usage.NewLedger(config.Backend.Meters(), config.Limits, config.Logger),
		Schema:        config.Schema,
		Observer:      cmp.Or[Observer](config.Observer, unobserved{}),
		config:        config,
		changes:       changes,
		sharedFiles:   semaphore.NewWeighted(sharedFileBytes),
		reservedFiles: semaphore.NewWeighted(reservedFileBytes),
		fileReads:     semaphore.NewWeighted(maxFileReads),
		references:    reference.NewCache(),
	}
	if e.Schema == nil {
		if e.Schema, err = state.Parse([]byte(state.DefaultSchema)); err != nil {
			return nil, err
		}
	}
	e.Usage.Currency = config.Currency
	e.Sessions.Schema = e.Schema
	_, e.Sessions.LoadsWhole = config.Backend.Sessions().(store.Exporter)
	e.Forgotten = forget.NewRegister(config.Backend.Records())
	e.Votes = &feedback.Book{Records: config.Backend.Records(), Sessions: e.Sessions, Library: e.Library, Forgotten: e.Forgotten}
	e.Sessions.Votes = e.Votes
	e.Names = names.New(config.Backend.Records())
	e.Manage = manage.Manager{Sessions: e.Sessions, Library: e.Library, Forgotten: e.Forgotten, Votes: e.Votes, Directory: e.Names, Queue: e.Queue, Hold: e.Hold}
	e.Manage.Index = finder.NewIndex(e.Sessions, e.Names, changes)
	for _, described := range config.Models {
		m, err := e.newModel(described)
		if err != nil {
			return nil, err
		}
		e.models = append(e.models, m)
	}
	e.alive, e.abandon = context.WithCancel(context.Background())
	return e, nil
}

// Close waits for summaries that are being written until ctx ends, and stores the
// last counts. No turn may be running.
func (e *Engine) Close(ctx context.Context) {
	defer context.AfterFunc(ctx, e.abandon)()
	e.background.Wait()
	e.abandon()
	e.lookups.Wait()
	e.Usage.Close()
	e.changes.Flush()
	_ = e.references.Close() // nothing is written, so nothing can be lost
	for _, m := range e.models {
		m.close()
	}
}

// Read returns as much of a thread as a turn needs.
func (e *Engine) Read(ctx context.Context, at session.Address) (session.View, error) {
	return e.Sessions.Read(ctx, at, e.tailLength())
}

func (e *Engine) tailLength() int {
	// An answered turn has at least two messages. The spare turns keep failures and
	// retries from shortening the window, and let a commit find its own turn.
	const spare = 10
	return e.config.Budget.Messages/2 + spare
}

// StateOf returns a session's state.
func (e *Engine) StateOf(head session.Head) json.RawMessage {
	if len(head.State) == 0 {
		return e.config.InitialState
	}
	return head.State
}

// Hold runs do while no turn runs in a session, waiting for one that does. Any
// change to a state or a whole history needs this, or a turn could undo it.
func (e *Engine) Hold(ctx context.Context, id string, do func(ctx context.Context) error) error {
	if err := (session.Address{Session: id, Thread: session.MainThread}).Check(); err != nil {
		return err
	}
	return e.Leases.Hold(ctx, id, func(held *lease.Lease) error { return do(held.Context()) })
}

// Logger is where the engine logs.
func (e *Engine) Logger() *slog.Logger { return e.config.Logger }

// Timeout is the longest that the model's part of a turn can take.
func (e *Engine) Timeout() time.Duration { return e.config.Timeout }
