package slack

import (
	"net/http/httptest"
	"slices"
	"sync/atomic"
)

// slackNetwork is what the workspaces of one Slack have in common. As on Slack, a person or
// a file has one ID in all of them. All but server and serial is under their one lock.
type slackNetwork struct {
	server     *httptest.Server
	serial     atomic.Int64
	servers    []*Server
	users      map[string]User
	files      map[string]*File
	lastMicros int64
}

// Neighbour starts the Slack of another app, with tokens, rates and faults of its own. It has
// the same address, knows the same people, and stops with s. Its General and Random are its own.
func (s *Server) Neighbour(app App) *Server {
	other := newServer(app, s.slackNetwork)
	other.BeginBeside(&s.Faulty)
	other.install()
	return other
}

// ShareChannel adds one channel to s and to its neighbour, and returns the ID that it has in both.
// With Shared set it is a Slack Connect channel, and otherwise one of an Enterprise Grid.
// Each app gets events of its own for every post, edit and deletion there.
func (s *Server) ShareChannel(neighbour *Server, channel Channel) string {
	id := s.AddChannel(channel)
	s.Change(func() { neighbour.channels[id] = s.channels[id] })
	return id
}

// Heard returns this app's events of a message that a neighbour composed in a shared channel.
func (s *Server) Heard(said Said) Said { return said.elsewhere[s] }

// ownerOf returns the first of s and its neighbours that a request belongs to, or else s.
func (s *Server) ownerOf(belongs func(*Server) bool) *Server {
	s.Mu.Lock()
	defer s.Mu.Unlock()
	if at := slices.IndexFunc(s.servers, belongs); at >= 0 {
		return s.servers[at]
	}
	return s
}

// othersIn returns the other apps that are in a channel. The caller holds the lock.
func (s *Server) othersIn(c *slackConversation) (others []*Server) {
	for _, other := range s.servers {
		if other != s && other.channels[c.ID] == c {
			others = append(others, other)
		}
	}
	return others
}
