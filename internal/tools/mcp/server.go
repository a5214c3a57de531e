package mcp

import (
	"context"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/parley/parley/internal/health/panics"
	"github.com/parley/parley/internal/tools"
)

const (
	firstRedial = 250 * time.Millisecond
	lastRedial  = 30 * time.Second
	// steadyAfter is how long a connection must last for its end to count as a new fault,
	// so that a server which dies at once is not restarted four times a second.
	steadyAfter = 10 * time.Second
	// pollEvery finds a dead server over HTTP, and changes that it did not announce.
	pollEvery = 30 * time.Second
	// listPause spaces the readings of a list that keeps changing.
	listPause = 100 * time.Millisecond
)

// Server is a tools.Set. It does nothing until Start or Await, and must then be closed.
type Server struct {
	config  Config
	alive   context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	status  tools.Status
	link    *link         // nil unless the server is up
	changed chan struct{} // closed and replaced at each change of status
}

// New returns a server that is not yet dialled.
func New(config Config) *Server {
	s := &Server{
		config: config, changed: make(chan struct{}),
		status: tools.Status{Name: config.Name, Health: tools.Idle, Teams: config.Teams, EveryTeam: config.EveryTeam},
	}
	s.alive, s.end = context.WithCancel(context.Background())
	return s
}

// Name is the server's ID in the settings.
func (s *Server) Name() string { return s.config.Name }

// Status is the server as it is now.
func (s *Server) Status() tools.Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.status
}

// Start connects in the background, and goes on redialling until Close.
func (s *Server) Start() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.status.Health == tools.Idle && s.alive.Err() == nil {
		s.setHealth(tools.Connecting, "")
		s.running.Go(s.keepConnected)
	}
}

// Await starts the server, and blocks while it is connecting.
func (s *Server) Await(ctx context.Context) {
	s.Start()
	s.awaitStatus(ctx, func(status tools.Status) bool { return status.Health != tools.Connecting })
}

// Close ends the calls that are running, and returns once the server's program has ended.
func (s *Server) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.running.Wait()
}

// awaitStatus returns the link as of the first status that is wanted. That may be nil.
func (s *Server) awaitStatus(ctx context.Context, wanted func(tools.Status) bool) *link {
	for {
		s.mu.Lock()
		status, current, changed := s.status, s.link, s.changed
		s.mu.Unlock()
		if wanted(status) {
			return current
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil
		case <-s.alive.Done():
			return nil
		}
	}
}

func (s *Server) keepConnected() {
	if s.config.Problem != "" {
		s.markLost(tools.Down, s.config.Problem)
		return
	}
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval = firstRedial
	delays.MaxInterval = lastRedial
	for s.alive.Err() == nil {
		err := panics.Catch(func() error {
			if s.connectOnce() >= steadyAfter {
				delays.Reset()
			}
			return nil
		})
		if err != nil {
			s.config.Logger.Error("the MCP client panicked", "server", s.config.Name, "error", err)
			s.markLost(tools.Down, "Parley's client failed on what it sent")
		}
		s.pause(delays.NextBackOff())
	}
}

// connectOnce blocks for the life of one connection, and returns how long the server was up.
func (s *Server) connectOnce() time.Duration {
	l := newLink(s.alive, s.config)
	defer l.close()
	err := l.dial()
	if err == nil {
		err = s.readList(l)
	}
	if err != nil {
		s.markLost(tools.Down, l.explain(err))
		return 0
	}
	began := time.Now()
	err = s.follow(l)
	lasted := time.Since(began)
	if lasted >= steadyAfter {
		s.markLost(tools.Connecting, l.explain(err)) // so that turns wait for the first redial
	} else {
		s.markLost(tools.Down, l.explain(err))
	}
	return lasted
}

// follow keeps the list of tools current, until the link fails.
func (s *Server) follow(l *link) error {
	var poll <-chan time.Time
	if s.config.URL != "" { // a program's end needs no polling, and it may be too busy to answer
		ticker := time.NewTicker(pollEvery)
		defer ticker.Stop()
		poll = ticker.C
	}
	for {
		select {
		case <-l.ctx.Done():
			return context.Cause(l.ctx)
		case <-l.doubted:
		case <-poll:
		}
		if err := s.readList(l); err != nil {
			return err
		}
		s.pause(listPause)
	}
}

func (s *Server) readList(l *link) error {
	listed, err := l.listTools()
	if err != nil {
		return err
	}
	usable, unusable := s.describe(listed)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.status.Health != tools.Up {
		s.config.Logger.Info("an MCP server is up", "server", s.config.Name, "tools", len(usable), "unusable", len(unusable))
	}
	s.link = l
	s.status.Tools = usable
	s.status.Unusable = unusable
	s.setHealth(tools.Up, "")
	return nil
}

func (s *Server) markLost(health tools.Health, problem string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if problem != s.status.Problem && s.alive.Err() == nil {
		s.config.Logger.Warn("an MCP server is down", "server", s.config.Name, "reason", problem)
	}
	s.link = nil
	s.setHealth(health, problem)
}

// setHealth needs s.mu held.
func (s *Server) setHealth(health tools.Health, problem string) {
	if health != s.status.Health {
		s.status.Since = time.Now()
	}
	s.status.Health = health
	s.status.Problem = problem
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *Server) pause(length time.Duration) {
	select {
	case <-time.After(length):
	case <-s.alive.Done():
	}
}
