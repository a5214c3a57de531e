package history

import (
	"context"
	"sync"

	"github.com/parley/parley/internal/health/panics"
	"github.com/parley/parley/internal/session/heard"
	"github.com/parley/parley/internal/session/locate"
)

// openings are the logs that this instance is opening in the background. It is safe for concurrent use.
type openings struct {
	mu     sync.Mutex
	byName map[string]chan struct{}
}

// OpenLogMeanwhile stores a new thread's log while the caller goes on to the model, and returns what
// waits for the write. A failure loses nothing: the next turn finds no log, and reads the platform.
func (e *Editor) OpenLogMeanwhile(ctx context.Context, at locate.Location, log heard.Log) (wait func() error) {
	name := e.LogName(at)
	end := e.openings.begin(name)
	result := make(chan error, 1)
	go func() {
		defer end()
		result <- panics.Catch(func() error { return e.Engine.Sessions.Heard().Open(ctx, name, log) })
	}()
	return func() error { return <-result }
}

func (o *openings) begin(name string) (end func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byName == nil {
		o.byName = map[string]chan struct{}{}
	}
	ended := make(chan struct{})
	o.byName[name] = ended
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.byName, name)
		close(ended)
	}
}

// await returns once the log of that name is not being opened, or ctx has ended.
func (o *openings) await(ctx context.Context, name string) {
	o.mu.Lock()
	ended := o.byName[name]
	o.mu.Unlock()
	if ended == nil {
		return
	}
	select {
	case <-ended:
	case <-ctx.Done():
	}
}
