// Package app assembles the stock bot from its settings.
package app

import (
	"context"
	"fmt"
	"io"
	"log/slog"

	"github.com/parley/parley/configs"
	"github.com/parley/parley/internal/command"
	"github.com/parley/parley/internal/config"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/storage"
	"github.com/parley/parley/sessionstore"
	"github.com/parley/parley/sessionstore/redis"
	"github.com/parley/parley/sessionstore/sqlite"
)

// App is the store and the engine, which every subcommand shares.
type App struct {
	Config   config.Config
	Logger   *slog.Logger
	Backend  storage.Backend
	Engine   *engine.Engine
	Commands *command.Runner
}

// Open opens the configured store. The caller must close the app.
func Open(ctx context.Context, settings config.Config, logger *slog.Logger) (*App, error) {
	backend, err := OpenBackend(ctx, settings)
	if err != nil {
		return nil, err
	}
	a := &App{Config: settings, Logger: logger, Backend: backend}
	if err := a.assemble(); err != nil {
		_ = backend.Close()
		return nil, err
	}
	return a, nil
}

// Close closes the store.
func (a *App) Close() error { return a.Backend.Close() }

func (a *App) assemble() error {
	shelves, err := library.New(a.Backend.Records(), configs.Starters())
	if err != nil {
		return err
	}
	a.Engine, err = engine.New(engine.Config{
		Backend:        a.Backend,
		Library:        shelves,
		Logger:         a.Logger,
		Model:          modelConfig(a.Config.Model),
		DefaultContext: a.Config.DefaultContext,
		MaxMessages:    a.Config.History.MaxMessages,
		Lease:          a.Config.Turns.Lease,
		Timeout:        a.Config.Turns.Timeout,
	})
	a.Commands = &command.Runner{Engine: a.Engine, Logger: a.Logger}
	return err
}

// OpenBackend opens Redis if its URL is set, and the embedded store if not.
func OpenBackend(ctx context.Context, settings config.Config) (storage.Backend, error) {
	if url := settings.Redis.URL.Reveal(); url != "" {
		store, err := redis.Open(ctx, redis.Config{URL: url, Prefix: settings.Redis.Prefix})
		return asBackend(store, err, "check REDIS_URL, and that Redis is running")
	}
	path, err := settings.DatabasePath()
	if err != nil {
		return nil, err
	}
	store, err := sqlite.Open(ctx, path)
	return asBackend(store, err, "PARLEY_HOME sets the folder")
}

func asBackend(store sessionstore.StoreCloser, err error, fix string) (storage.Backend, error) {
	if err != nil {
		return nil, fmt.Errorf("cannot open the store (%s): %w", fix, err)
	}
	return store.(storage.Backend), nil
}

func modelConfig(model config.Model) llm.Config {
	return llm.Config{
		BaseURL:         model.BaseURL,
		APIKey:          model.APIKey.Reveal(),
		Model:           model.Name,
		AzureAPIVersion: model.AzureAPIVersion,
		TokenField:      model.TokenField,
		Retries:         model.Retries,
		Stall:           model.StallTimeout,
		Options: llm.Options{
			Temperature: model.Temperature, TopP: model.TopP, MaxTokens: model.MaxTokens, ReasoningEffort: model.ReasoningEffort,
		},
	}
}

// NewLogger returns the logger that the settings describe.
func NewLogger(settings config.Log, out io.Writer) *slog.Logger {
	var level slog.Level
	_ = level.UnmarshalText([]byte(settings.Level)) // the settings allow only slog's own names
	options := &slog.HandlerOptions{Level: level}
	if settings.Format == "json" {
		return slog.New(slog.NewJSONHandler(out, options))
	}
	return slog.New(slog.NewTextHandler(out, options))
}
