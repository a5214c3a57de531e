package chat

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/parley/parley/internal/chat/budgets"
	"github.com/parley/parley/internal/chat/catchup"
	"github.com/parley/parley/internal/chat/intake"
	"github.com/parley/parley/internal/chat/worker"
	"github.com/parley/parley/internal/health/panics"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/pause"
)

const (
	tokenCheckInterval = 10 * time.Second
	// The pauses before an adapter that was denied runs again. They grow long because
	// each try can spend one of the 1,000 logins that Discord allows in a day.
	firstRerun, longestRerun = 30 * time.Second, 10 * time.Minute
)

// connection keeps one adapter running, and knows whether its platform accepts the bot.
type connection struct {
	adapter *platform.Adapter
	intake  *intake.Intake
	worker  *worker.Worker
	catchUp *catchup.Watcher
	budgets *budgets.Watcher
	log     *slog.Logger

	failure      atomic.Pointer[error]                // nil unless the adapter has stopped
	tokenRefusal atomic.Pointer[platform.DeniedError] // nil unless the token is refused
	worked       atomic.Bool                          // the platform has worked in this process
}

// keepListening runs the adapter, and runs it again whenever the platform has denied
// it. It calls stopped each time that the adapter returns.
func (c *connection) keepListening(ctx context.Context, stopped func()) {
	wait := firstRerun
	for {
		began := time.Now()
		err := panics.Catch(func() error { return c.adapter.Run(ctx, c.intake) })
		if err != nil && ctx.Err() == nil {
			c.log.Error("platform stopped", "error", err)
			c.failure.Store(new(c.named(err)))
		}
		stopped()
		if time.Since(began) >= longestRerun {
			wait = firstRerun
		}
		if !isDenied(c.failed()) || !pause.For(ctx, wait) {
			return
		}
		wait = min(2*wait, longestRerun)
		c.failure.Store(nil)
	}
}

// named makes an error begin with the adapter's label, as those of the built-in adapters do already.
func (c *connection) named(err error) error {
	if strings.HasPrefix(err.Error(), c.adapter.Label()+": ") {
		return err
	}
	return fmt.Errorf("%s: %w", c.adapter.Label(), err)
}

// failed returns the error that stopped the adapter, if one did.
func (c *connection) failed() error {
	if err := c.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (c *connection) canDeliver() bool { return c.failed() == nil && c.tokenRefusal.Load() == nil }

// watchToken notices a refusal, and its end, with no traffic. It returns when ctx ends.
func (c *connection) watchToken(ctx context.Context) {
	for pause.For(ctx, tokenCheckInterval) {
		c.checkToken(ctx)
		if c.health().Cause == "" {
			c.worked.Store(true)
		}
	}
}

func (c *connection) checkToken(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, tokenCheckInterval)
	defer cancel()
	err := c.adapter.CheckToken(ctx)
	denied, isDenied := errors.AsType[platform.DeniedError](err)
	switch {
	case isDenied:
		if previous := c.tokenRefusal.Swap(&denied); previous == nil {
			c.log.Error("the platform refuses the token; messages wait", "error", err)
		}
	case err == nil:
		if previous := c.tokenRefusal.Swap(nil); previous != nil {
			c.log.Info("the platform accepts the token again")
		}
	default:
		c.log.Debug("could not check the token", "error", err)
	}
}

func (c *connection) health() Part {
	cause, trouble := c.trouble()
	return Part{Name: c.adapter.Label(), Platform: c.adapter.Name(), Cause: cause, Trouble: trouble}
}

func (c *connection) trouble() (Cause, string) {
	if denied := c.tokenRefusal.Load(); denied != nil {
		return Refused, denied.Error()
	}
	failure := c.failed()
	if denied, ok := errors.AsType[platform.DeniedError](failure); ok {
		return Refused, denied.Error()
	}
	if failure != nil {
		return Stopped, "stopped; see the log"
	}
	if err := c.adapter.Ready(); err != nil {
		return Disconnected, err.Error()
	}
	return "", ""
}

func isDenied(err error) bool {
	_, denied := errors.AsType[platform.DeniedError](err)
	return denied
}
