// Package engine answers one turn and commits it. The bots, the terminal and the
// Go API all go through it.
package engine

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/parley/parley/internal/lease"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/storage"
)

// Config is what an engine needs.
type Config struct {
	Backend storage.Backend
	Library *library.Library
	Logger  *slog.Logger
	// Model may lack its BaseURL; then requests can be shown but not sent.
	Model llm.Config
	// Streamer, if set, answers in place of a client made from Model.
	Streamer       Streamer
	DefaultContext string
	// MaxMessages bounds the history in a prompt.
	MaxMessages int
	// Lease is how long a session stays held after the last renewal.
	Lease time.Duration
	// Timeout bounds the model's part of a turn.
	Timeout time.Duration
}

// Streamer asks a model, as llm.Client does.
type Streamer interface {
	Stream(ctx context.Context, request llm.Request, onText func(delta string)) (llm.Reply, error)
}

// Engine is safe for concurrent use.
type Engine struct {
	Sessions *session.Store
	Library  *library.Library
	Leases   *lease.Keeper

	config Config
	model  Streamer
}

// New returns an engine. It opens no connection.
func New(config Config) (*Engine, error) {
	if config.Lease <= 0 || config.Timeout <= 0 {
		return nil, errors.New("engine: the lease and the timeout must be above zero")
	}
	e := &Engine{
		Sessions: session.NewStore(config.Backend.Sessions()),
		Library:  config.Library,
		Leases:   lease.NewKeeper(config.Backend.Queue(), config.Lease),
		config:   config,
		model:    config.Streamer,
	}
	if e.model == nil && config.Model.BaseURL != "" {
		client, err := llm.New(config.Model)
		if err != nil {
			return nil, err
		}
		e.model = client
	}
	return e, nil
}

// Read returns as much of a thread as a turn needs.
func (e *Engine) Read(ctx context.Context, at session.Address) (session.View, error) {
	// An answered turn has at least two messages. One turn more keeps a failed
	// turn from shortening the window, and lets a commit find its own turn.
	return e.Sessions.Read(ctx, at, e.config.MaxMessages/2+1)
}

// Timeout is the longest that the model's part of a turn can take.
func (e *Engine) Timeout() time.Duration { return e.config.Timeout }
