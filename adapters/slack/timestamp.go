package slack

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// parseTimestamp reads "seconds.microseconds" exactly, which a float cannot.
func parseTimestamp(ts string) (time.Time, bool) {
	whole, fraction, found := strings.Cut(ts, ".")
	seconds, err := strconv.ParseUint(whole, 10, 37)
	if err != nil || !found {
		return time.Time{}, false
	}
	micros, err := strconv.ParseUint((fraction + "000000")[:6], 10, 32)
	if err != nil {
		return time.Time{}, false
	}
	return time.Unix(int64(seconds), int64(micros)*1000).UTC(), true
}

func compareTimestamps(a, b string) int {
	first, _ := parseTimestamp(a)
	second, _ := parseTimestamp(b)
	return first.Compare(second)
}

func isBetween(ts, after, before string) bool {
	at, _ := parseTimestamp(ts)
	from, _ := parseTimestamp(after)
	to, bounded := parseTimestamp(before)
	return at.After(from) && (!bounded || at.Before(to))
}

func (*adapter) IDAt(at time.Time) string {
	return fmt.Sprintf("%d.%06d", max(at.Unix(), 0), at.Nanosecond()/1000)
}
