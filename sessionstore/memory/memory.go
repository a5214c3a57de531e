// Package memory keeps sessions until the process ends.
package memory

import (
	"context"
	"slices"
	"sync"

	"github.com/parley/parley/sessionstore"
)

// New returns an empty store. It checks versions, so several users in one
// process can share it.
func New() sessionstore.Store { return &store{sessions: map[string]sessionstore.Snapshot{}} }

type store struct {
	mu       sync.Mutex
	sessions map[string]sessionstore.Snapshot
}

func (s *store) Get(_ context.Context, id string) (sessionstore.Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	snapshot, found := s.sessions[id]
	if !found {
		return sessionstore.Snapshot{}, sessionstore.ErrNotFound
	}
	snapshot.Data = slices.Clone(snapshot.Data)
	return snapshot, nil
}

func (s *store) Save(_ context.Context, snapshot sessionstore.Snapshot) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions[snapshot.ID].Version != snapshot.Version-1 {
		return sessionstore.ErrConflict
	}
	snapshot.Data = slices.Clone(snapshot.Data)
	s.sessions[snapshot.ID] = snapshot
	return nil
}
