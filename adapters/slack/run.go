package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/parley/parley/adapters"
)

const longestRetry = 30 * time.Second

// identity is the installation that the bot token belongs to.
type identity struct {
	workspace  string
	enterprise string // the Enterprise Grid organisation, if any
	user       string
	bot        string
}

func (a *adapter) Run(ctx context.Context, inbox adapters.Inbox) error {
	if !a.running.CompareAndSwap(false, true) {
		return errors.New("slack: the adapter is already running")
	}
	defer a.running.Store(false)
	defer a.client.CloseIdleConnections()

	self, err := a.signIn(ctx)
	if self == nil {
		return err
	}
	dispatch := newDispatcher(a, inbox, *self)
	a.dispatch.Store(dispatch)
	defer func() {
		a.dispatch.Store(nil)
		dispatch.close()
	}()
	a.log.Info("signed in to Slack", "workspace", self.workspace, "user", self.user, "socket_mode", a.socketMode)

	if a.socketMode {
		return a.runSockets(ctx, dispatch)
	}
	<-ctx.Done()
	return nil
}

func (a *adapter) Ready() error {
	switch {
	case !a.running.Load():
		return errors.New("not listening to Slack")
	case a.dispatch.Load() == nil:
		return errors.New("not signed in to Slack")
	case a.socketMode && a.sockets.Load() == 0:
		return errors.New("no Socket Mode connection to Slack")
	}
	return nil
}

// signIn waits out an outage. It returns neither value if ctx ends first.
func (a *adapter) signIn(ctx context.Context) (*identity, error) {
	retry := a.newBackoff()
	for {
		self, err := a.identify(ctx)
		switch {
		case err == nil:
			return self, nil
		case isBadToken(err):
			return nil, fmt.Errorf("slack: the bot token was refused (%s): %s", errorCode(err), botTokenFix)
		case !a.pause(ctx, retry, "cannot sign in to Slack", err):
			return nil, nil
		}
	}
}

func (a *adapter) identify(ctx context.Context) (*identity, error) {
	if self := a.self.Load(); self != nil {
		return self, nil
	}
	reply, err := a.api.AuthTestContext(ctx)
	if err == nil && reply.UserID == "" {
		err = errIncompleteReply
	}
	if err != nil {
		return nil, translate("auth.test", err)
	}
	self := &identity{workspace: cmp.Or(reply.TeamID, reply.EnterpriseID), enterprise: reply.EnterpriseID, user: reply.UserID, bot: reply.BotID}
	a.self.Store(self)
	return self, nil
}

func (a *adapter) newBackoff() *backoff.ExponentialBackOff {
	retry := backoff.NewExponentialBackOff()
	retry.InitialInterval, retry.MaxInterval, retry.Multiplier = a.timing.firstRetry, longestRetry, 2
	return retry
}

// pause logs a failure and waits for the next try. It is false if ctx has ended.
func (a *adapter) pause(ctx context.Context, retry backoff.BackOff, problem string, cause error) bool {
	if ctx.Err() != nil {
		return false
	}
	wait := retry.NextBackOff()
	if limited, ok := errors.AsType[*adapters.RateLimitError](cause); ok {
		wait = max(wait, limited.RetryAfter)
	}
	a.log.Warn(problem, "error", cause, "retry_in", wait.Round(time.Millisecond))
	return sleep(ctx, wait)
}

func sleep(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
