package schedule

import "time"

// maxCounted bounds the work of counting missed runs, as after a clock has jumped by years.
const maxCounted = 10_000

// After returns the first run later than a time. It is zero if there is none.
func (s Schedule) After(t time.Time) Run {
	next, exists := s.Rule.Next(t)
	if !exists {
		return Run{}
	}
	return Run{At: next.At.UTC(), Key: next.Key}
}

// IsZero reports whether there is no such run.
func (r Run) IsZero() bool { return r.Key == "" }

func (r Run) isDue(now time.Time) bool { return !r.IsZero() && !r.At.After(now) }

// latestDue returns the last run up to now, given that Next is due. It looks back ever
// further, so a long downtime costs little more than a short one.
func (s Schedule) latestDue(now time.Time) Run {
	const furthest = 100 * 365 * 24 * time.Hour
	latest := s.Next
	for back := MinGap; back < furthest && now.Add(-back).After(latest.At); back *= 2 {
		if recent := s.After(now.Add(-back)); recent.isDue(now) {
			latest = recent
			break
		}
	}
	for next := s.After(latest.At); next.isDue(now); next = s.After(next.At) {
		latest = next
	}
	return latest
}

// MissedBefore counts the runs before this one that were neither started nor reported.
func (s Schedule) MissedBefore(run Run) (count int) {
	for next := s.After(s.Settled); count < maxCounted && !next.IsZero() && next.At.Before(run.At); next = s.After(next.At) {
		count++
	}
	return count
}
