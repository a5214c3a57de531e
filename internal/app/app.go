// Package app assembles the stock bot from its settings.
package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"github.com/parley/parley/internal/app/config"
	"github.com/parley/parley/internal/app/version"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/document"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/operator/metrics"
	"github.com/parley/parley/internal/operator/signin"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/dryrun"
	"github.com/parley/parley/internal/store/local"
	"github.com/parley/parley/internal/tools"
	"github.com/parley/parley/sessionstore"
	"github.com/parley/parley/sessionstore/redis"
	"github.com/parley/parley/sessionstore/sqlite"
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
	latestDurability atomic.Value // of []health.Finding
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

// OpenBackend opens Redis if its URL is set, and the embedded store if not. A caller
// that stores nothing passes a context from store.ForInspection, here or to Open.
func OpenBackend(ctx context.Context, settings config.Config) (store.Backend, error) {
	if url := settings.Redis.URL.Reveal(); url != "" {
		r := settings.Redis
		opened, err := redis.Open(ctx, redis.Config{
			URL: url, Prefix: r.Prefix, Cluster: r.Cluster, Addresses: r.Addresses,
			SentinelMaster: r.SentinelMaster, SentinelPassword: r.SentinelPassword.Reveal(),
			CAFile: r.CAFile, CertFile: r.CertFile, KeyFile: r.KeyFile,
		})
		return asBackend(opened, err, "check REDIS_URL, and that Redis is running")
	}
	path, err := settings.DatabasePath()
	if err != nil {
		return nil, err
	}
	opened, err := sqlite.Open(ctx, path)
	return asBackend(opened, err, "PARLEY_HOME sets the folder")
}

func asBackend(opened sessionstore.StoreCloser, err error, fix string) (store.Backend, error) {
	if err != nil {
		return nil, fmt.Errorf("cannot open the store (%s): %w", fix, err)
	}
	return opened.(store.Backend), nil
}

// NewModelClient returns a client of one model, which the caller must close.
func NewModelClient(model config.Model) (*llm.Client, error) { return llm.New(modelConfig(model)) }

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

func openIfStored(ctx context.Context, settings config.Config) (store.Backend, error) {
	if settings.Redis.URL == "" {
		path, _ := settings.DatabasePath() // OpenBackend reports its error
		if _, err := os.Stat(path); path != "" && errors.Is(err, fs.ErrNotExist) {
			return local.New(nil), nil
		}
	}
	return OpenBackend(ctx, settings)
}
