package when

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// unit is a length of time that people count in.
type unit int

const (
	seconds unit = iota + 1
	minutes
	hours
	days
	weeks
	months
	years
)

func unitNamed(lower string) unit {
	switch lower {
	case "s", "sec", "secs", "second", "seconds":
		return seconds
	case "m", "min", "mins", "minute", "minutes":
		return minutes
	case "h", "hr", "hrs", "hour", "hours":
		return hours
	case "d", "day", "days":
		return days
	case "w", "week", "weeks":
		return weeks
	case "month", "months":
		return months
	case "year", "years":
		return years
	}
	return 0
}

// amount is either a duration, or a count of days or longer units, whose lengths vary.
type amount struct {
	duration time.Duration
	count    int
	unit     unit
}

func countNamed(lower string) (float64, bool) {
	if lower == "a" || lower == "an" {
		return 1, true
	}
	if i := slices.Index(strings.Fields("one two three four five six seven eight nine ten eleven twelve"), lower); i >= 0 {
		return float64(i + 1), true
	}
	count, err := strconv.ParseFloat(lower, 64)
	return count, err == nil && startsWithDigit(lower) && count < 100_000
}

// amount reads "20 minutes", "20min", "an hour", "1h30m" or "2 hours and 30 minutes".
func (r *reader) amount() (amount, bool) {
	if r.takeAll("half", "an", "hour") || r.takeAll("half", "hour") {
		return amount{duration: 30 * time.Minute, unit: minutes}, true
	}
	if duration, err := time.ParseDuration(r.peek(0)); err == nil && duration > 0 && strings.Contains(r.peek(0), "h") && strings.HasSuffix(r.peek(0), "m") {
		r.pos++
		return amount{duration: duration, unit: minutes}, true
	}
	whole, ok := r.countAndUnit()
	if ok && whole.unit == hours {
		r.first(func() bool {
			r.take("and")
			part, ok := r.countAndUnit()
			ok = ok && part.unit == minutes
			if ok {
				whole.duration += part.duration
			}
			return ok
		})
	}
	return whole, ok
}

func (r *reader) countAndUnit() (amount, bool) {
	countText, unitText, length := r.peek(0), r.peek(1), 2
	if letters := strings.TrimLeft(countText, "0123456789."); startsWithDigit(countText) && letters != "" {
		countText, unitText, length = strings.TrimSuffix(countText, letters), letters, 1
	}
	count, ok := countNamed(countText)
	a := amount{count: int(count), unit: unitNamed(unitText)}
	switch a.unit {
	case seconds:
		a.duration = time.Duration(count * float64(time.Second))
	case minutes:
		a.duration = time.Duration(count * float64(time.Minute))
	case hours:
		a.duration = time.Duration(count * float64(time.Hour))
	default:
		ok = ok && a.unit != 0 && float64(a.count) == count
	}
	if !ok || (a.duration == 0 && a.count == 0) {
		return amount{}, false
	}
	r.pos += length
	return a, true
}

// delay reads "in 20 minutes" or "in 3 days".
func (r *reader) delay() bool {
	start := r.pos
	if !r.take("in") {
		return false
	}
	a, ok := r.amount()
	switch {
	case !ok:
		return false
	case r.found.delay != 0 || r.found.daysAhead != nil:
		return r.secondDay(start)
	case a.unit == days:
		r.found.daysAhead = &daysAhead{count: a.count, keepsTime: true}
	case a.unit == weeks:
		r.found.daysAhead = &daysAhead{count: 7 * a.count, keepsTime: true}
	case a.unit > weeks:
		return r.fail("Months and years differ in length. In place of %s, write a date such as 2027-03-04.", r.quoteSince(start))
	default:
		r.found.delay = a.duration
	}
	return true
}

// every reads "hourly", "every 2 hours", "every other week" or "every Monday".
func (r *reader) every() bool {
	start := r.pos
	if named := adverbUnit(r.peek(0)); named != 0 {
		if r.peek(0) == "nightly" {
			r.found.half = night
		}
		r.pos++
		return r.repeatEvery(start, one(named))
	}
	if r.take("fortnightly") {
		return r.repeatEvery(start, amount{count: 2, unit: weeks})
	}
	if !r.take("every", "each") {
		return false
	}
	other := r.take("other")
	if named := unitNamed(r.peek(0)); named != 0 && r.peek(0) != "second" {
		r.pos++
		a := one(named)
		if other {
			a.count = 2
			a.duration = 2 * a.duration
		}
		return r.repeatEvery(start, a)
	}
	if other {
		return r.weekdayList() && r.repeatEvery(start, amount{count: 2, unit: weeks})
	}
	if a, ok := r.amount(); ok {
		return r.repeatEvery(start, a)
	}
	if r.first(r.partOfDay) {
		return r.repeatEvery(start, one(days))
	}
	if !r.first(r.calendarDate, r.daysOfMonth, r.weekdayList) {
		return false
	}
	r.found.repeats = true
	return true
}

func adverbUnit(lower string) unit {
	switch lower {
	case "hourly":
		return hours
	case "daily", "everyday", "nightly":
		return days
	case "weekly":
		return weeks
	case "monthly":
		return months
	case "yearly", "annually":
		return years
	}
	return 0
}

func one(u unit) amount {
	a := amount{count: 1, unit: u}
	switch u {
	case seconds:
		a.duration = time.Second
	case minutes:
		a.duration = time.Minute
	case hours:
		a.duration = time.Hour
	}
	return a
}

func (r *reader) repeatEvery(start int, a amount) bool {
	r.found.repeats = true
	switch {
	case a.unit <= hours && r.found.interval == 0:
		r.found.interval = a.duration
	case a.unit > hours && r.found.period == 0:
		r.found.period = a.unit
		r.found.periods = a.count
	default:
		return r.secondDay(start)
	}
	return true
}
