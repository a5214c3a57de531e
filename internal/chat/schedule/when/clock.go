package when

import (
	"fmt"
	"strings"

	"github.com/parley/parley/internal/text"
)

// half is the part of the day that a time is in.
type half int

const (
	beforeNoon half = iota + 1
	afterNoon
	// night is after noon from six o'clock on. A smaller hour may be past midnight.
	night
)

// clock is a time of day as it was typed.
type clock struct {
	typed        string
	hour, minute int
	half         half
	// bare is set for "9" or "5:30", which may be morning or evening. "9:30" and "05:30" are morning.
	bare bool
}

// clockNamed reads 9, 09:00, 9.30, 17h, 17h30, 0900, 9am or noon, without checking the range.
func clockNamed(lower string) (clock, bool) {
	c := clock{typed: lower}
	switch lower {
	case "noon", "midday":
		c.hour = 12
		c.half = afterNoon
		return c, true
	case "midnight":
		c.hour = 12
		c.half = beforeNoon
		return c, true
	}
	lower = strings.TrimPrefix(lower, "@")
	number := strings.TrimRight(lower, "apm.")
	if suffix := lower[len(number):]; suffix != "" {
		c.half = halfNamed(suffix)
		if c.half == 0 {
			return c, false
		}
	}
	if strings.Count(number, ":") == 2 {
		number = strings.TrimSuffix(number, ":00")
	}
	hour, minute := number, "00"
	switch i := strings.IndexAny(number, ":.h"); {
	case i == len(number)-1 && strings.HasSuffix(number, "h"):
		hour = number[:i]
	case i >= 0:
		hour, minute = number[:i], strings.TrimSuffix(number[i+1:], "h")
	case len(number) == 4, len(number) == 3 && c.half != 0:
		hour, minute = number[:len(number)-2], number[len(number)-2:]
	default:
		c.bare = !strings.HasPrefix(number, "0")
	}
	var okHour, okMinute bool
	c.hour, okHour = digits(hour)
	c.minute, okMinute = digits(minute)
	c.bare = c.bare || len(hour) == 1 && c.hour >= 1 && c.hour <= 6 && !strings.Contains(number, "h")
	return c, okHour && okMinute && len(hour) <= 2 && len(minute) == 2
}

func halfNamed(lower string) half {
	switch strings.ReplaceAll(lower, ".", "") {
	case "am":
		return beforeNoon
	case "pm":
		return afterNoon
	}
	return 0
}

// minuteOfDay settles the time, given the half of the day that other words named.
func (c clock) minuteOfDay(named half) (int, error) {
	hour := c.hour
	if named == night {
		named = 0
		if hour >= 6 && hour < 12 {
			named = afterNoon
		}
		c.bare = c.bare || hour == 12
	}
	switch {
	case hour > 23, c.minute > 59, c.half == beforeNoon && hour > 12, c.half == afterNoon && hour == 0:
		return 0, unclear("%s is not a time of day.", text.Quote(c.typed))
	case c.half == beforeNoon:
		hour %= 12
	case c.half == afterNoon, named == afterNoon && hour > 0 && hour != 12:
		hour = hour%12 + 12
	case c.bare && hour <= 12 && (named == 0 || hour == 12):
		shown := strings.TrimSuffix(fmt.Sprintf("%d:%02d", hour, c.minute), ":00")
		return 0, unclear("%s could be %sam or %spm. Write one of those.", text.Quote(c.typed), shown, shown)
	}
	return hour*60 + c.minute, nil
}

func clockText(minuteOfDay int) string {
	return fmt.Sprintf("%02d:%02d", minuteOfDay/60, minuteOfDay%60)
}
