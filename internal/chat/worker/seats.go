package worker

import (
	"context"
	"sync"
)

// seats bounds a pool's jobs. A claim takes its seats before it asks the store, so that claims
// which run at once cannot exceed the bound together. It is safe for concurrent use.
type seats struct {
	total int
	// onRoom is called when a seat is freed after someone found none. It must not block.
	onRoom func()

	mu sync.Mutex
	// Seats are given out while running is set and has not ended. work is the context of the jobs.
	running, work context.Context
	taken         int
	refused       bool
	freed         *sync.Cond
}

// open gives out seats from now on, until running ends.
func (s *seats) open(running, work context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running = running
	s.work = work
	s.freed = sync.NewCond(&s.mu)
}

// take takes up to so many seats, and returns the context for their jobs. The caller must free each.
func (s *seats) take(most int) (work context.Context, count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running == nil || s.running.Err() != nil {
		return nil, 0
	}
	count = min(most, s.total-s.taken)
	s.refused = s.refused || count == 0
	s.taken += count
	return s.work, count
}

func (s *seats) free(count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.taken -= count
	s.freed.Broadcast()
	if s.refused && count > 0 {
		s.refused = false
		s.onRoom()
	}
}

func (s *seats) countTaken() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.taken
}

// waitUntilFree returns once every seat is free. It is for after the end of running, when none is given out.
func (s *seats) waitUntilFree() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.taken > 0 {
		s.freed.Wait()
	}
}
