// Package mcp is a strict MCP server for tests, on the official SDK's server. It checks the
// token and each call's arguments, and records every run of a tool.
package mcp

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parley/parley/internal/test/fakes"
)

// Options picks the kind of server. The zero value keeps sessions, and answers in event streams.
type Options struct {
	// Stateless speaks the revision that has no sessions.
	Stateless bool
	// PlainJSON answers without event streams.
	PlainJSON bool
	// OldSSE speaks the transport that came before Streamable HTTP.
	OldSSE bool
}

// Server serves MCP over HTTP on loopback, with the tools Lookup and Write to begin with.
type Server struct {
	// URL and Token are the settings mcp.<id>.url and mcp.<id>.token.
	URL, Token string

	t       testing.TB
	options Options
	http    *httptest.Server
	changed fakes.Notifier

	mu      sync.Mutex
	tools   map[string]Tool
	sdk     *sdk.Server
	handler http.Handler // nil while it is stopped
	calls   []Call
	next    []func() // what the coming calls do after their effect
}

// New starts a server, which ends with the test.
func New(t testing.TB, options Options) *Server {
	s := &Server{Token: "mcp-" + rand.Text(), t: t, options: options, tools: map[string]Tool{}}
	s.Start()
	s.Add(standardTools()...)
	s.http = httptest.NewServer(s)
	s.URL = s.http.URL + "/mcp"
	t.Cleanup(func() {
		s.Stop()
		s.http.Close()
	})
	return s
}

// Environ returns the variables that set the server up in Parley under a name in upper case.
func (s *Server) Environ(name string) []string {
	return []string{"PARLEY_MCP_" + name + "_URL=" + s.URL, "PARLEY_MCP_" + name + "_TOKEN=" + s.Token}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	handler := s.handler
	s.mu.Unlock()
	switch {
	case handler == nil:
		panic(http.ErrAbortHandler)
	case r.Header.Get("Authorization") != "Bearer "+s.Token:
		http.Error(w, "wrong token", http.StatusUnauthorized)
	case r.URL.Path != "/mcp":
		http.NotFound(w, r)
	default:
		handler.ServeHTTP(w, r)
	}
}

// Start serves again after Stop, with the same tools and record of calls, and no sessions.
func (s *Server) Start() {
	s.mu.Lock()
	defer s.mu.Unlock()
	server := sdk.NewServer(&sdk.Implementation{Name: "fake", Version: "1"}, &sdk.ServerOptions{
		PageSize:     50,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: true}},
	})
	s.sdk = server
	for _, tool := range s.tools {
		s.register(tool)
	}
	serverFor := func(*http.Request) *sdk.Server { return server }
	if s.options.OldSSE {
		s.handler = sdk.NewSSEHandler(serverFor, nil)
		return
	}
	s.handler = sdk.NewStreamableHTTPHandler(serverFor, &sdk.StreamableHTTPOptions{Stateless: s.options.Stateless, JSONResponse: s.options.PlainJSON})
}

// Stop breaks every connection, and each new one until Start. The port stays the server's.
func (s *Server) Stop() {
	s.mu.Lock()
	s.handler = nil
	server := s.sdk
	s.mu.Unlock()
	s.http.CloseClientConnections()
	for session := range server.Sessions() {
		go func() { _ = session.Close() }() // which waits for held calls
	}
}
