// Package app assembles the stock bot from its settings.
package app

import (
	"context"
	"io"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/parley/parley/internal/app/config"
	"github.com/parley/parley/internal/app/version"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/document"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/health"
	"github.com/parley/parley/internal/operator/metrics"
	"github.com/parley/parley/internal/operator/signin"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/dryrun"
	"github.com/parley/parley/internal/store/local"
	"github.com/parley/parley/internal/tools"
)

// summaryGrace is how long Close waits for a summary that is being written.
const summaryGrace = 20 * time.Second

// App is the store and the engine, which every subcommand shares.
type App struct {
	Config   config.Config
	Logger   *slog.Logger
	Backend  store.Backend
	Engine   *engine.Engine
	Commands *command.Runner
	Tools    *tools.Registry
	Teams    locate.Teams
	SignIns  *signin.SignIns
	// Terminal, if set before Serve, is shown a link that signs in to the console.
	Terminal io.Writer

	metrics          *metrics.Metrics
	files            *document.Reader
	servers          Servers
	dryRun           bool
	latestDurability atomic.Pointer[[]health.Finding]
}

// Open opens the configured store. The caller must close the app.
func Open(ctx context.Context, settings config.Config, logger *slog.Logger) (*App, error) {
	backend, err := OpenBackend(ctx, settings)
	if err != nil {
		return nil, err
	}
	return assemble(&App{Config: settings, Logger: logger, Backend: backend})
}

// assemble builds the rest of an app on its settings and its store, which it closes on a failure.
func assemble(a *App) (_ *App, err error) {
	backend := a.Backend
	a.Teams = a.Config.Teams
	a.SignIns = signin.New(backend.Records(), signin.NewKey(a.Config.APIKey.Reveal(), a.Logger), a.Logger)
	a.metrics = metrics.New(backend.Queue(), version.String())
	if err = a.addToolSets(); err == nil {
		a.Engine, err = a.newEngine()
	}
	if err != nil {
		_ = backend.Close()
		return nil, err
	}
	a.Commands = command.NewRunner(a.Engine, backend.Records(), a.Teams, a.Logger)
	a.Commands.Console = a.consoleLinks()
	return a, nil
}

// Close ends the MCP servers, finishes the engine's background work, and closes the store.
func (a *App) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), min(summaryGrace, a.Config.Turns.Drain))
	defer cancel()
	a.servers.Close()
	a.Engine.Close(ctx)
	return a.Backend.Close()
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

// OpenDry is Open for a dry run. Its store refuses every write, and its engine asks
// no model. An embedded store that does not exist yet reads as empty, and is not created.
func OpenDry(ctx context.Context, settings config.Config, logger *slog.Logger) (*App, error) {
	backend, err := openIfStored(store.ForInspection(ctx), settings)
	if err != nil {
		return nil, err
	}
	return assemble(&App{Config: settings, Logger: logger, Backend: dryrun.Of(backend), dryRun: true})
}

// OpenScratch is Open on an empty store in memory. The configured store is neither read nor created.
func OpenScratch(settings config.Config, logger *slog.Logger) (*App, error) {
	return assemble(&App{Config: settings, Logger: logger, Backend: local.New(nil)})
}
