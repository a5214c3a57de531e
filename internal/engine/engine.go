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

	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/engine/reference"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/feedback"
	"github.com/parley/parley/internal/session/finder"
	"github.com/parley/parley/internal/session/forget"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/manage"
	"github.com/parley/parley/internal/session/names"
	"github.com/parley/parley/internal/session/state"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/lease"
	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/internal/tools"
	"github.com/parley/parley/internal/usage"
)

// Config is what an engine needs.
type Config struct {
	Backend store.Backend
	Library *library.Library
	Logger  *slog.Logger
	// Observer may be nil.
	Observer Observer
	// DryRun refuses every turn, so that no model is asked. Requests can still be shown.
	DryRun bool

	// Models has the default first. That one may lack its BaseURL or Model; then
	// requests can be shown but not sent.
	Models []ModelConfig
	// Fallback names the model that takes over when another is not available.
	Fallback string
	// ChannelModels lists, by the platform's channel ID, the only models allowed
	// there. The first is that channel's default.
	ChannelModels map[string][]string
	// DefaultContextSetting is what errors call Library.DefaultContext, if not default_context.
	DefaultContextSetting string
	// Teams leads from a chat session to the library that has its channel's settings.
	Teams locate.Teams

	// Schema is the type of the state; state.DefaultSchema if nil.
	Schema *state.Schema
	// InitialState stands for the state of a session that has none.
	InitialState json.RawMessage
	// Tools are offered in every turn that has a session.
	Tools []Tool
	// ToolSets are what a context can name in its list of tools. It may be nil.
	ToolSets *tools.Registry
	// ToolRounds bounds the model calls that may ask for tools in one turn, and
	// ToolTimeout each run of a tool.
	ToolRounds  int
	ToolTimeout time.Duration

	Budget prompt.Budget
	// Summaries folds the turns that leave the budget into a summary.
	Summaries bool
	Limits    usage.Limits
	Currency  usage.Currency
	// Lease is how long a session stays held after the last renewal.
	Lease time.Duration
	// Timeout bounds the model's part of a turn.
	Timeout time.Duration
}

// Observer is told what happens, for metrics. Its methods must not block.
type Observer interface {
	FirstToken(model string, after time.Duration)
	// Used is one call to a model.
	Used(model string, used usage.Amount, currency usage.Currency)
	Outcome(platform, outcome string)
	// Takeover is a turn that was begun again after a crash or a handover.
	Takeover(platform string)
	// Dropped is an event from a platform that was not handled.
	Dropped(platform, reason string)
	// ToolCall is a call that has ended. The set is empty for a Go program's tool.
	ToolCall(set string, ending session.ActionState)
}

type unobserved struct{}

func (unobserved) FirstToken(string, time.Duration)          {}
func (unobserved) Used(string, usage.Amount, usage.Currency) {}
func (unobserved) Outcome(string, string)                    {}
func (unobserved) Dropped(string, string)                    {}
func (unobserved) ToolCall(string, session.ActionState)      {}
func (unobserved) Takeover(string)                           {}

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

// Records returns the store's tables.
func (e *Engine) Records() store.Records { return e.config.Backend.Records() }

// Logger is where the engine logs.
func (e *Engine) Logger() *slog.Logger { return e.config.Logger }

// Timeout is the longest that the model's part of a turn can take.
func (e *Engine) Timeout() time.Duration { return e.config.Timeout }
