package slack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/errgroup"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/internal/backlog"
	"github.com/parley/parley/adapters/internal/network"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/pause"
)

const longestRetry = 30 * time.Second

func (a *adapter) Run(ctx context.Context, inbox adapters.Inbox) error {
	if !a.running.CompareAndSwap(false, true) {
		return errors.New("slack: the adapter is already running")
	}
	defer a.running.Store(false)
	defer a.web.client.CloseIdleConnections()
	a.drops.CountIn(inbox)
	a.refusals.CountIn(inbox)

	self, err := a.signIn(ctx)
	if self == nil {
		return err
	}
	dispatch := newDispatcher(a, inbox, *self)
	a.dispatch.Store(dispatch)
	defer func() {
		a.dispatch.Store(nil)
		dispatch.work.Close()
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
		self, err := a.installation.identify(ctx)
		switch {
		case err == nil:
			return self, nil
		case isBadToken(err):
			return nil, a.tokenDenied("bot", err, a.credentials.botTokenFix())
		case !retry.After(ctx, "cannot sign in to Slack", err):
			return nil, nil
		}
	}
}

func (a *adapter) newBackoff() pause.Backoff {
	return pause.NewBackoff(a.log, a.timing.firstRetry, longestRetry)
}

const (
	// socketCount is two, so that one is open while Slack refreshes the other.
	socketCount = 2
	// steadyAge is how long a socket must last for its loss to count as routine.
	steadyAge = 30 * time.Second
)

var errSocketModeOff = errors.New("disconnected by Slack: link_disabled")

func (a *adapter) socketModeDenied() error {
	name := a.credentials.Settings.Name
	return fmt.Errorf("%s: %w", a.Label(), platform.DeniedError("Socket Mode is turned off for the app: "+
		"turn it on in the app's settings, or use "+name("signing_secret")+" in place of "+name("app_token")))
}

// runSockets reads the sockets itself. slack-go's socketmode client decodes each
// event several times, hides the loss of a connection until it redials, and drops
// queued acknowledgements when it stops.
func (a *adapter) runSockets(ctx context.Context, dispatch *dispatcher) error {
	group, ctx := errgroup.WithContext(ctx)
	// Past these limits a delivery goes unacknowledged, and Slack sends it again.
	waiting := backlog.New(backlog.Limits{Jobs: 4096, JobsPerKey: 1024, Keys: 512})
	defer waiting.Wait()
	for range socketCount {
		group.Go(func() error { return a.keepSocket(ctx, group, dispatch, waiting) })
	}
	return group.Wait()
}

// keepSocket keeps one connection open until ctx ends or a person must act.
func (a *adapter) keepSocket(ctx context.Context, group *errgroup.Group, dispatch *dispatcher, waiting *backlog.Backlog) error {
	retry := a.newBackoff()
	for ctx.Err() == nil {
		conn, err := a.dial(ctx)
		if isBadToken(err) {
			return a.tokenDenied("app", err, a.credentials.appTokenFix())
		} else if err != nil {
			retry.After(ctx, "cannot connect to Slack", err)
			continue
		}
		opened := time.Now()
		current := &socket{adapter: a, conn: conn, dispatch: dispatch, backlog: waiting, ending: make(chan error, 1)}
		group.Go(func() error {
			current.serve(ctx)
			return nil
		})
		cause := <-current.ending
		if errors.Is(cause, errSocketModeOff) {
			return a.socketModeDenied()
		}
		if time.Since(opened) >= steadyAge {
			retry.Reset()
		}
		if errors.Is(cause, errRefresh) {
			retry.Quietly(ctx)
		} else {
			retry.After(ctx, "lost a connection to Slack", cause)
		}
	}
	return nil
}

func (a *adapter) dial(ctx context.Context) (*websocket.Conn, error) {
	_, address, err := a.api.StartSocketModeContext(ctx)
	if err != nil {
		return nil, translate("apps.connections.open", err)
	}
	conn, err := network.DialSocket(ctx, address, http.Header{"Origin": {"https://api.slack.com"}}, callTimeout)
	return conn, translate("socket", err)
}
