// Package slack is a strict loopback stand-in for Slack: its Web API, events and Socket Mode.
package slack

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/parley/parley/internal/test/fakes"
)

// The credentials and identity of the app that New installs.
const (
	BotToken      = "xoxb-fake-bot-token"
	AppToken      = "xapp-fake-app-token"
	SigningSecret = "fake-signing-secret"
	TeamID        = "T0HOME"
	AppID         = "A0PARLEY"
	BotID         = "B0PARLEY"
	BotUserID     = "U0PARLEY"
)

// Server is a loopback Slack: one workspace, its Web API, and event delivery by
// signed HTTP and Socket Mode. It is safe for concurrent use.
type Server struct {
	fakes.Faulty[string, slackAnswer]
	// App does not change.
	App App
	*slackNetwork
	client *http.Client
	// arrivals wakes only the events that wait for somewhere to go.
	arrivals fakes.Notifier

	// The rest is under the lock.
	channels    map[string]*slackConversation
	groups      map[string]Group
	downloads   int
	unannounced bool
	notAnAgent  bool
	scopes      []string
	hidden      hiddenHistory
	ephemerals  []Ephemeral
	mentions    []string
	commands    map[string]*Command
	triggers    map[string]*slackTrigger
	modals      map[string]*slackOpenView // by user
	homes       map[string]*slackOpenView // by user
	sessions    map[string]AgentSession

	methods map[string]*slackMethod
	lengths Lengths
	window  time.Duration

	timing     Timing
	targets    []Target
	sockets    []*Socket
	tickets    map[string]bool
	turn       int
	delivering int
}

// New starts a Slack with the real lengths and rates. It stops with the test.
func New(t testing.TB) *Server {
	t.Helper()
	return NewFor(t, Home())
}

// NewFor is New for an app of the test's choice.
func NewFor(t testing.TB, app App) *Server {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	s := newServer(app, &slackNetwork{users: map[string]User{}, files: map[string]*File{}})
	s.Begin(ctx, t)
	s.listen()
	s.install()
	t.Cleanup(func() {
		s.Locked(cancel)
		s.server.Close()
		s.Background.Wait()
		for _, each := range s.servers {
			each.client.CloseIdleConnections()
		}
	})
	return s
}

func newServer(app App, network *slackNetwork) *Server {
	return &Server{
		App: app, slackNetwork: network,
		client:   &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}},
		channels: map[string]*slackConversation{},
		groups:   map[string]Group{},
		scopes:   slackManifestScopes(),
		commands: map[string]*Command{},
		triggers: map[string]*slackTrigger{},
		modals:   map[string]*slackOpenView{},
		homes:    map[string]*slackOpenView{},
		sessions: map[string]AgentSession{},
		tickets:  map[string]bool{},
		methods:  slackMethods(app),
		lengths:  Lengths{Post: 40_000, Update: 4_000, Markdown: 12_000},
		window:   time.Minute,
		timing: Timing{
			Ack:     3 * time.Second,
			Ping:    time.Second,
			Retries: []time.Duration{0, 500 * time.Millisecond, 3 * time.Second},
		},
	}
}

func (s *Server) install() {
	s.Find = func(name string) *fakes.Endpoint[slackAnswer] { return &s.method(name).Endpoint }
	s.populate()
	s.Locked(func() { s.servers = append(s.servers, s) })
}

// listen serves s and its neighbours. A request that is no neighbour's is s's.
func (s *Server) listen() {
	mux := http.NewServeMux()
	mux.HandleFunc("/api/{method}", func(w http.ResponseWriter, r *http.Request) {
		s.serveMethod(w, r, r.PathValue("method"))
	})
	mux.HandleFunc("POST /respond/{command}", func(w http.ResponseWriter, r *http.Request) {
		s.serveMethod(w, r, ResponseURL)
	})
	mux.HandleFunc("GET /link/{ticket}", func(w http.ResponseWriter, r *http.Request) {
		s.ownerOf(func(each *Server) bool { return each.tickets[r.PathValue("ticket")] }).serveSocket(w, r)
	})
	serveFile := func(w http.ResponseWriter, r *http.Request) {
		s.ownerOf(func(each *Server) bool { return r.Header.Get("Authorization") == "Bearer "+each.App.BotToken }).serveFile(w, r)
	}
	mux.HandleFunc("GET /files-pri/{file}", serveFile)
	mux.HandleFunc("GET /files-pri/download/{file}", serveFile)
	mux.HandleFunc("POST /upload/{file}", s.serveUpload)
	mux.HandleFunc("GET /{$}", slackServeSignIn)
	s.server = httptest.NewServer(mux)
}

// APIURL is the Web API's address, ending in /api/.
func (s *Server) APIURL() string { return s.server.URL + "/api/" }

func (s *Server) newID(prefix string) string {
	return fmt.Sprintf("%s%08d", prefix, s.serial.Add(1))
}
