package when

import (
	"strings"
	"time"
)

// date is a day of the calendar. Its year is zero if none was typed.
type date struct {
	year  int
	month time.Month
	day   int
}

// in is the date in a year, if that year has it.
func (d date) in(year int) (time.Time, bool) {
	wall := time.Date(year, d.month, d.day, 0, 0, 0, 0, time.UTC)
	return wall, wall.Month() == d.month && wall.Day() == d.day
}

// daysAhead is "today", "tomorrow" or "in 3 days".
type daysAhead struct {
	count int
	// keepsTime is set if, with no time of day, it means the same time as now.
	keepsTime bool
}

func monthNamed(lower string) time.Month {
	for month := time.January; month <= time.December && len(lower) >= 3; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), lower) {
			return month
		}
	}
	return 0
}

// dayNumber reads 5 or 5th.
func dayNumber(lower string) (int, bool) {
	for _, suffix := range []string{"st", "nd", "rd", "th"} {
		lower = strings.TrimSuffix(lower, suffix)
	}
	n, ok := digits(lower)
	return n, ok && len(lower) <= 2
}

func (r *reader) relativeDay() bool {
	start, ahead := r.pos, daysAhead{}
	switch {
	case r.take("today"):
	case r.take("tonight"):
		r.found.half = night
	case r.take("tomorrow", "tmrw"):
		ahead.count = 1
	case r.takeAll("day", "after", "tomorrow"):
		ahead.count = 2
	case r.take("yesterday"):
		ahead.count = -1
	case r.take("this") && r.partOfDay():
	default:
		return false
	}
	if r.found.daysAhead != nil {
		return r.secondDay(start)
	}
	r.found.daysAhead = &ahead
	return true
}

// calendarDate reads "2027-01-05", "25/12", "5th of January 2027" or "Jan 5".
func (r *reader) calendarDate() bool {
	start := r.pos
	d, ok := r.numericDate()
	if !ok {
		d, ok = r.namedDate()
	}
	if !ok {
		return false
	}
	year := d.year
	if year == 0 {
		year = 2000 // a leap year, which has every date
	}
	if _, exists := d.in(year); !exists {
		return r.fail("There is no such date as %s.", r.quoteSince(start))
	}
	if r.found.date != nil {
		return r.secondDay(start)
	}
	r.found.date = &d
	return true
}

func (r *reader) namedDate() (d date, ok bool) {
	d.day, ok = dayNumber(r.peek(0))
	if ok {
		r.pos++
		r.take("of")
		d.month = monthNamed(r.peek(0))
	} else if month := monthNamed(r.peek(0)); month != 0 {
		d.month = month
		r.pos++
		r.take("the")
		d.day, ok = dayNumber(r.peek(0))
	}
	if !ok || d.month == 0 {
		return d, false
	}
	r.pos++
	r.first(func() bool {
		r.take(",")
		year, ok := digits(r.peek(0))
		ok = ok && year >= 1900
		if ok {
			d.year = year
			r.pos++
		}
		return ok
	})
	return d, true
}

func (r *reader) numericDate() (date, bool) {
	lower := r.peek(0)
	pieces := strings.FieldsFunc(lower, func(r rune) bool { return r == '-' || r == '/' || r == '.' })
	// With two numbers, 9.30 is a time and 9-17 a range of hours.
	if len(pieces) != 3 && (len(pieces) != 2 || !strings.Contains(lower, "/")) {
		return date{}, false
	}
	var numbers [3]int
	for i, piece := range pieces {
		var ok bool
		if numbers[i], ok = digits(piece); !ok {
			return date{}, false
		}
	}
	r.pos++
	if len(pieces[0]) == 4 {
		return date{year: numbers[0], month: time.Month(numbers[1]), day: numbers[2]}, true
	}
	first, second, year := numbers[0], numbers[1], numbers[2]
	switch {
	case len(pieces) == 3 && len(pieces[2]) != 4:
		r.fail("I can't tell which number in %s is the year. Write a date such as 2027-03-04.", r.quoteSince(r.pos-1))
	case first != second && min(first, second) >= 1 && max(first, second) <= 12:
		r.fail("%s could be %d %s or %d %s. Write the month's name, or a date such as 2027-03-04.",
			r.quoteSince(r.pos-1), first, time.Month(second), second, time.Month(first))
	}
	return date{year: year, month: time.Month(min(first, second)), day: max(first, second)}, true
}

// secondDay refuses a phrase that says again what an earlier one settled.
func (r *reader) secondDay(start int) bool {
	r.doubtEnd(start)
	return r.fail("%s does not go with the rest of that time. Name the days once, or add a schedule for each.", r.quoteSince(start))
}
