package when

import "time"

// wallTime is what a clock in the zone shows at an instant. Wall times are kept
// as times in UTC, where every day has 24 hours.
func wallTime(at time.Time, zone *time.Location) time.Time {
	return at.UTC().Add(offsetAt(at, zone))
}

func offsetAt(at time.Time, zone *time.Location) time.Duration {
	_, seconds := at.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

// instantOf is the first instant at which the zone's clocks show wall or later.
// time.Date promises neither side of a change of the clocks.
func instantOf(wall time.Time, zone *time.Location) time.Time {
	byOldOffset := wall.Add(-offsetAt(wall.Add(-day), zone))
	byNewOffset := wall.Add(-offsetAt(wall.Add(day), zone))
	for _, at := range []time.Time{byOldOffset, byNewOffset} {
		if wallTime(at, zone).Equal(wall) {
			return at
		}
	}
	endOfGap, _ := byOldOffset.In(zone).ZoneBounds()
	return endOfGap.UTC()
}
