// Package when reads times as people type them, and says when a rule runs next.
// What it cannot read for certain, it refuses in words that the person may be shown.
package when

import "time"

// Rule says when something runs: once, or again and again. It is stored as JSON.
type Rule struct {
	// Zone is an IANA name, or a fixed offset such as UTC+02:00.
	Zone string `json:"zone"`
	// At is the only run of a rule that does not repeat.
	At time.Time `json:"at,omitzero"`
	// Cron has the five-field lines of a rule that repeats. They differ only in minute and hour.
	Cron []string `json:"cron,omitempty"`
	// EveryDays, if set, keeps only the runs a multiple of so many days after FirstDay.
	EveryDays int `json:"every_days,omitempty"`
	// FirstDay is a date on the zone's calendar, kept as midnight in UTC.
	FirstDay time.Time `json:"first_day,omitzero"`
	// Words describe a rule that repeats, without its zone.
	Words string `json:"words,omitempty"`
}

// Run is one time at which a rule runs.
type Run struct {
	At time.Time
	// Key is the local date and time, such as 2027-01-05T14:00. No two runs of a rule share it.
	Key string
}

const (
	keyLayout = "2006-01-02T15:04"
	day       = 24 * time.Hour
)

// Repeats reports whether the rule runs more than once.
func (r Rule) Repeats() bool { return len(r.Cron) > 0 }

// Next returns the first run that is later than after, if there is one.
// A time that the clocks repeat runs the first time only. Times that they skip
// become one run, at the moment when the clocks have gone forward.
func (r Rule) Next(after time.Time) (Run, bool) {
	zone, err := loadZone(r.Zone)
	if err != nil {
		return Run{}, false
	}
	if !r.Repeats() {
		if !r.At.After(after) {
			return Run{}, false
		}
		return runAt(r.At, zone), true
	}
	calendar, err := r.calendar()
	if err != nil {
		return Run{}, false
	}
	for wall := calendar.next(wallTime(after, zone)); !wall.IsZero(); wall = calendar.next(wall) {
		if at := instantOf(wall, zone); at.After(after) {
			return runAt(at, zone), true
		}
	}
	return Run{}, false
}

func runAt(at time.Time, zone *time.Location) Run {
	return Run{At: at.UTC(), Key: at.In(zone).Format(keyLayout)}
}

// shownRuns is how many of the coming runs confirm that a time was read as it was meant.
const shownRuns = 3

// ComingTimes returns in words the next runs of a rule that repeats. The description of
// any other rule has its one time already.
func (r Rule) ComingTimes(after time.Time) (times []string) {
	if !r.Repeats() {
		return nil
	}
	for _, run := range r.Upcoming(after, shownRuns) {
		times = append(times, r.Format(run.At))
	}
	return times
}

// Upcoming returns the first runs that are later than after, at most count of them.
func (r Rule) Upcoming(after time.Time, count int) []Run {
	var runs []Run
	for range count {
		run, ok := r.Next(after)
		if !ok {
			break
		}
		runs = append(runs, run)
		after = run.At
	}
	return runs
}

// ShortestGap is the least time between two runs, leaving aside the nights when
// the clocks change. It is zero for a rule that does not repeat.
func (r Rule) ShortestGap() time.Duration {
	calendar, err := r.calendar()
	if err != nil || !r.Repeats() {
		return 0
	}
	return calendar.shortestGap()
}

// Describe is the rule in a sentence without its full stop, such as
// "Every weekday at 09:00 (Europe/Berlin)".
func (r Rule) Describe() string {
	if r.Repeats() {
		return r.Words + " (" + r.Zone + ")"
	}
	return "Once, on " + r.Format(r.At) + " (" + r.Zone + ")"
}

// Format writes an instant as the rule's zone has it, such as "Tue 5 Jan 2027 at 14:00".
func (r Rule) Format(at time.Time) string { return at.In(r.Location()).Format(shownLayout) }

// Location is the rule's zone. One that this program does not know has no runs, and gives UTC.
func (r Rule) Location() *time.Location {
	zone, err := loadZone(r.Zone)
	if err != nil {
		return time.UTC
	}
	return zone
}

const shownLayout = "Mon 2 Jan 2006 at 15:04"
