package discord

import "sync"

const maxBufferedBytes = 64 << 20

// lanes runs the jobs of one channel in order, and those of different channels at
// once. A channel has a goroutine only while it has jobs.
type lanes struct {
	limit int

	mu          sync.Mutex
	last        map[string]*laneJob
	jobs, bytes int // waiting or running
	running     sync.WaitGroup
}

type laneJob struct {
	work  func()
	bytes int
	next  *laneJob
}

// add never blocks. It is false if there is no room for a job that holds so many bytes.
func (l *lanes) add(channel string, bytes int, work func()) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.jobs >= l.limit || l.bytes+bytes > maxBufferedBytes {
		return false
	}
	l.jobs, l.bytes = l.jobs+1, l.bytes+bytes
	job := &laneJob{work: work, bytes: bytes}
	last := l.last[channel]
	l.last[channel] = job
	if last != nil {
		last.next = job
	} else {
		l.running.Go(func() {
			for ; job != nil; job = l.finish(channel, job) {
				job.work()
			}
		})
	}
	return true
}

func (l *lanes) finish(channel string, job *laneJob) (next *laneJob) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.jobs, l.bytes = l.jobs-1, l.bytes-job.bytes
	if job.next == nil {
		delete(l.last, channel)
	}
	return job.next
}

func (l *lanes) halfEmpty() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.jobs <= l.limit/2 && l.bytes <= maxBufferedBytes/2
}
