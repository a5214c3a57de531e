// Package schedule keeps the prompts that run at set times, and has one function for each
// operation on them. Each takes the actor, checks their right and writes the audit line.
//
// A run is two entries of the queue. entry.Runs queues the first when it is due. Its job, in
// worker/schedule.go, checks the author's rights and posts a heading in the channel. It queues
// that post as the author's question, which from there is an ordinary turn. The answer is added
// to the heading, or goes in its thread if it is long or the budget of edits is short.
package schedule

import (
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/schedule/when"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session/locate"
)

// The limits.
const (
	MaxPerChannel   = 50
	MaxPerWorkspace = 10_000
	MaxTextBytes    = 8 << 10
	// MinGap is the least time between two runs of a schedule.
	MinGap = 15 * time.Minute
	// MakeUpWindow is how late a run may start. It is far below queue.Memory, so a run
	// whose ID the queue has forgotten is always too late.
	MakeUpWindow = 6 * time.Hour
	// MaxFailures is how many runs in a row fail before the schedule pauses.
	MaxFailures = 5
)

// Schedule is a prompt that runs at set times, as stored.
type Schedule struct {
	// ID is what people type. No two schedules have the same.
	ID string `json:"id"`
	// Origin is a digest of the request that added it.
	Origin string `json:"origin"`
	// Home is the team that the workspace is by itself, so that joining teams moves no schedule.
	Home string `json:"home"`

	Platform string `json:"platform"`
	// Bot and BotWorkspace are the platform.Installation that posts the runs.
	Bot          string `json:"bot,omitempty"`
	BotWorkspace string `json:"bot_workspace,omitempty"`
	// Place is a channel or a direct conversation, and never a thread.
	Place   adapters.Place `json:"place"`
	InPlace bool           `json:"in_place,omitempty"`

	Author  adapters.Person `json:"author"`
	Text    string          `json:"text"`
	Rule    when.Rule       `json:"rule"`
	Created time.Time       `json:"created"`

	// Next is the earliest run that is not queued yet. It is zero if there is none, or in a pause.
	Next Run `json:"next,omitzero"`
	// Settled is the time up to which every run has been started or skipped.
	Settled time.Time `json:"settled"`
	// Advanced is the store's time when a run was last queued.
	Advanced time.Time `json:"advanced,omitzero"`
	// Rewinds counts how often the schedule was found far ahead of the clock, and RewoundFrom is the furthest.
	Rewinds     int       `json:"rewinds,omitempty"`
	RewoundFrom time.Time `json:"rewound_from,omitzero"`
	// Last is the latest run that has ended, and Outcome says how, in the words of package outcome.
	Last    Run    `json:"last,omitzero"`
	Outcome string `json:"outcome,omitempty"`
	// Failures counts the latest runs that failed, and Skipped all that were ever missed.
	Failures int `json:"failures,omitempty"`
	Skipped  int `json:"skipped,omitempty"`
	// Paused is nil while the schedule runs.
	Paused *Pause `json:"paused,omitempty"`

	// Withheld is set by List where it has left out Text, and an Author who is someone else, since the actor cannot read the place.
	Withheld bool `json:"-"`
}

// Run is one time at which a schedule runs.
type Run struct {
	At time.Time `json:"at"`
	// Key is the local date and time, which names the run whatever the clocks do.
	Key string `json:"key"`
}

// Pause says why a schedule does not run.
type Pause struct {
	// Reason is plain text, in whole sentences.
	Reason string `json:"reason"`
	// Run is the one that found it.
	Run Run `json:"run"`
}

// Channel is the key of the schedule's place, as in locate.Location.
func (s Schedule) Channel() string {
	return locate.Channel{Platform: s.Platform, Workspace: s.Place.Workspace, ID: s.Place.Channel}.Key()
}

// Installation is the bot that posts the runs.
func (s Schedule) Installation() platform.Installation {
	return platform.Installation{ID: s.Bot, Workspace: s.BotWorkspace}
}
