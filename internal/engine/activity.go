package engine

import (
	"sync"
	"time"
)

// patience is how long a model may give no text before the asker is shown that it is waited for.
const patience = 10 * time.Second

const (
	waitingForModel = "Waiting for the model"
	waitingAgain    = "The model has not answered, so I am asking once more"
	waitingForSpare = "The usual model is not available, so I am asking another"
	askingWithLess  = "The model could not read it all, so I am asking again with less"
)

// activity is the line that tells the asker what a turn is doing while no text comes.
// It is safe for concurrent use.
type activity struct {
	// onChange is Request.OnActivity, and may be nil.
	onChange func(line string)

	mu    sync.Mutex
	shown string
	// pending is the line that the timer will show at due, unless the next change comes first.
	// One timer serves the whole turn, since each piece of text puts the line off again.
	pending string
	due     time.Time
	timer   *time.Timer
}

// show replaces the line. An empty one removes it.
func (a *activity) show(line string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.set(line)
}

// showAfter shows a line after a delay, unless there is one already. So a quick step shows nothing.
func (a *activity) showAfter(delay time.Duration, line string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.onChange == nil || a.shown != "" {
		return
	}
	a.pending = line
	a.due = time.Now().Add(delay)
	if a.timer == nil {
		a.timer = time.AfterFunc(delay, a.showPending)
	} else {
		a.timer.Reset(delay)
	}
}

func (a *activity) showPending() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.pending != "" && !time.Now().Before(a.due) {
		a.set(a.pending)
	}
}

// showIfWaiting replaces a line that the asker is looking at, and otherwise shows nothing.
func (a *activity) showIfWaiting(line string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.shown != "" {
		a.set(line)
	}
}

// set needs the lock.
func (a *activity) set(line string) {
	if a.pending != "" {
		a.timer.Stop()
		a.pending = ""
	}
	if line != a.shown && a.onChange != nil {
		a.shown = line
		a.onChange(line)
	}
}
