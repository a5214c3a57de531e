package worker

import (
	"context"
	"testing"

	"github.com/parley/parley/internal/test/expect"
)

func TestSeatsAreGivenOutUpToTheTotalAndOnlyWhileRunning(t *testing.T) {
	calls := 0
	s := &seats{total: 3, onRoom: func() { calls++ }}
	take := func(most, want int) {
		t.Helper()
		_, got := s.take(most)
		expect.Equal(t, got, want)
	}
	take(1, 0)
	running, stop := context.WithCancel(t.Context())
	s.open(running, t.Context())
	take(2, 2)
	take(2, 1)
	s.free(1)
	expect.Equal(t, calls, 0) // nobody was refused
	take(1, 1)
	take(1, 0)
	s.free(0)
	expect.Equal(t, calls, 0)
	s.free(2)
	expect.Equal(t, calls, 1)
	stop()
	take(1, 0)
	s.free(1)
	s.waitUntilFree()
}
