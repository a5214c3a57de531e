package when

import (
	"math"
	"time"

	cron "github.com/netresearch/go-cron"
)

// cronOptions give classic cron, where a day of the month and a weekday are
// alternatives. Extended adds the last day and the nth weekday of a month.
const cronOptions = cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow |
	cron.DowOrDom | cron.StepWildcard | cron.LenientSteps | cron.Extended

// searchYears is one whole cycle of weekdays and leap years.
const searchYears = 28

// calendar is the wall times of a rule that repeats. It knows nothing of zones.
type calendar struct {
	lines     []cron.Schedule
	everyDays int
	firstDay  time.Time
}

func (r Rule) calendar() (calendar, error) {
	c := calendar{everyDays: r.EveryDays, firstDay: r.FirstDay}
	parser := cron.MustNewParser(cronOptions).WithMaxSearchYears(searchYears)
	for _, line := range r.Cron {
		parsed, err := parser.Parse("TZ=UTC " + line)
		if err != nil {
			return calendar{}, err
		}
		c.lines = append(c.lines, parsed)
	}
	return c, nil
}

// next is the first wall time later than after, or the zero time.
func (c calendar) next(after time.Time) time.Time {
	wall := c.nextOfLines(after)
	if c.everyDays == 0 || wall.IsZero() {
		return wall
	}
	days := max(0, int(wall.Sub(c.firstDay)/day))
	periods := (days + c.everyDays - 1) / c.everyDays
	dueDay := c.firstDay.AddDate(0, 0, periods*c.everyDays)
	if wall.Before(dueDay) {
		return c.nextOfLines(dueDay.Add(-time.Second))
	}
	return wall
}

func (c calendar) nextOfLines(after time.Time) time.Time {
	var first time.Time
	for _, line := range c.lines {
		if wall := line.Next(after); !wall.IsZero() && (first.IsZero() || wall.Before(first)) {
			first = wall
		}
	}
	return first
}

// shortestGap relies on every day that runs having the same times. So it walks
// one day's runs, and then only from each day's last run to the next day's first.
func (c calendar) shortestGap() time.Duration {
	last := c.next(time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC).Add(-time.Second))
	if last.IsZero() {
		return 0
	}
	shortest := time.Duration(math.MaxInt64)
	firstDay := last.Truncate(day)
	for wall := c.next(last); wall.Truncate(day).Equal(firstDay); wall = c.next(wall) {
		shortest = min(shortest, wall.Sub(last))
		last = wall
	}
	lastOfDay := last.Sub(firstDay)
	for end := firstDay.AddDate(searchYears, 0, 0); last.Before(end); {
		wall := c.next(last)
		if wall.IsZero() {
			break
		}
		shortest = min(shortest, wall.Sub(last))
		if wall.Truncate(day).Sub(last.Truncate(day)) == day {
			break // no two days are closer
		}
		last = wall.Truncate(day).Add(lastOfDay)
	}
	return shortest
}
