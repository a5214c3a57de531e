package slack

import "sync"

// Past these limits a delivery goes unacknowledged, and Slack sends it again.
const (
	maxLanes       = 512
	maxLaneWaiting = 1024
	maxWaiting     = 4096
)

// lanes runs the jobs of one key in order, and those of different keys at once.
// A key has a goroutine only while it has jobs.
type lanes struct {
	mu      sync.Mutex
	queues  map[string][]func()
	waiting int
	running sync.WaitGroup
}

func newLanes() *lanes { return &lanes{queues: map[string][]func(){}} }

// add never blocks. It is false if there is no room for the job.
func (l *lanes) add(key string, job func()) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	queue, open := l.queues[key]
	if l.waiting >= maxWaiting || len(queue) >= maxLaneWaiting || (!open && len(l.queues) >= maxLanes) {
		return false
	}
	l.queues[key] = append(queue, job)
	l.waiting++
	if !open {
		l.running.Go(func() {
			for job := l.next(key); job != nil; job = l.next(key) {
				job()
			}
		})
	}
	return true
}

// next closes the lane when it is empty.
func (l *lanes) next(key string) func() {
	l.mu.Lock()
	defer l.mu.Unlock()
	queue := l.queues[key]
	if len(queue) == 0 {
		delete(l.queues, key)
		return nil
	}
	job := queue[0]
	queue[0] = nil
	l.queues[key] = queue[1:]
	l.waiting--
	return job
}

func (l *lanes) wait() { l.running.Wait() }
