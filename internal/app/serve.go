package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/parley/parley/internal/config"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
)

const shutdownGrace = 5 * time.Second

// Serve runs the bot and its listeners until ctx ends and the turns have drained.
func (a *App) Serve(ctx context.Context) error {
	b, err := a.newBot()
	if err != nil {
		return err
	}
	if err := a.checkDefaultContext(ctx); err != nil {
		return err
	}
	var upkeep sync.WaitGroup
	defer upkeep.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	upkeep.Go(func() { a.keepRetention(ctx) })
	closePublic, err := a.listen(ctx, "--listen", a.Config.ListenAddress(), b.Handler(), stop)
	if err != nil {
		return err
	}
	defer closePublic()

	if len(b.Adapters) == 0 {
		a.Logger.Warn(`no chat platform is set up: "parley slack manifest" is the first step, and "parley chat" works without one`)
	}
	a.Logger.Info("started", "store", a.storeName())
	if err := b.Run(ctx); err != nil {
		return err
	}
	if failure, ok := errors.AsType[*net.OpError](context.Cause(ctx)); ok {
		return failure
	}
	return nil
}

func (a *App) storeName() string {
	if a.Config.Redis.URL != "" {
		return "redis"
	}
	path, _ := a.Config.DatabasePath() // it is open, so it has one
	return path
}

// checkDefaultContext warns of a default that the global library lacks. That is
// no error, since each team can have its own context of that name.
func (a *App) checkDefaultContext(ctx context.Context) error {
	if a.Config.DefaultContext == "" {
		return nil
	}
	shelf, err := a.Engine.Library.Shelf(ctx, library.Global)
	if err == nil {
		_, err = shelf.Find(library.Context, a.Config.DefaultContext)
	}
	if refused, ok := refusal.From(err); ok {
		a.Logger.Warn("default_context applies only in teams that have a context of that name", "reason", refused.Message)
		return nil
	}
	return err
}

// listen serves handler at address, unless that is off, until the returned
// function is called. It calls fail if the listener breaks.
func (a *App) listen(ctx context.Context, flag, address string, handler http.Handler, fail func(error)) (func(), error) {
	if address == config.Off {
		return func() {}, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; give %s another address, or off", err, flag)
	}
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(a.Logger.Handler(), slog.LevelWarn),
	}
	a.Logger.Info("listening", "flag", flag, "address", listener.Addr().String())
	go func() { fail(server.Serve(listener)) }()
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
	}, nil
}
