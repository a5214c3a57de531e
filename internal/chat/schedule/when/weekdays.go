package when

import (
	"slices"
	"strings"
	"time"
)

// weekdayNamed reads "mon", "tues", "friday" or "fridays".
func weekdayNamed(lower string) (weekday time.Weekday, plural, ok bool) {
	for weekday := time.Sunday; weekday <= time.Saturday; weekday++ {
		name := strings.ToLower(weekday.String())
		if lower == name+"s" {
			return weekday, true, true
		}
		if len(lower) >= 3 && strings.HasPrefix(name, lower) || lower == "weds" && weekday == time.Wednesday {
			return weekday, false, true
		}
	}
	return 0, false, false
}

func workdays() []time.Weekday {
	return []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday}
}

func weekend() []time.Weekday { return []time.Weekday{time.Saturday, time.Sunday} }

// sinceMonday is a weekday's place in a week that starts on Monday.
func sinceMonday(weekday time.Weekday) int { return (int(weekday) + 6) % 7 }

// weekdayList reads "Friday", "next Friday", "Mon, Wed and Fri", "mon-fri" or "weekdays".
func (r *reader) weekdayList() bool {
	start := r.pos
	next := r.take("next")
	oneWeek := next || r.take("this")
	list, plural := r.weekdayRange()
	if list == nil {
		return false
	}
	for {
		before := r.pos
		r.takeAnd()
		more, _ := r.weekdayRange()
		if more == nil {
			r.pos = before
			break
		}
		list = append(list, more...)
	}
	if r.found.weekdays != nil {
		return r.secondDay(start)
	}
	slices.SortFunc(list, func(a, b time.Weekday) int { return sinceMonday(a) - sinceMonday(b) })
	r.found.weekdays = slices.Compact(list)
	r.found.next = next
	if plural || len(list) > 1 {
		r.found.repeats = true
		if oneWeek {
			return r.fail("%s is more than one day. Name one day, or days that repeat each week.", r.quoteSince(start))
		}
	}
	return true
}

func (r *reader) weekdayRange() (list []time.Weekday, plural bool) {
	switch {
	case r.takeWorkday():
		return workdays(), true
	case r.take("weekend", "weekends"):
		return weekend(), true
	}
	first, plural, ok := weekdayNamed(r.peek(0))
	if !ok {
		return nil, false
	}
	r.pos++
	list = []time.Weekday{first}
	if last, _, ok := weekdayNamed(r.peek(1)); ok && r.take("-", "to", "through", "thru", "until", "till") {
		r.pos++
		for weekday := first; weekday != last; {
			weekday = (weekday + 1) % 7
			list = append(list, weekday)
		}
	}
	return list, plural
}

func (r *reader) takeWorkday() bool {
	isDay := r.peek(1) == "day" || r.peek(1) == "days"
	if isDay && r.take("week", "work", "working", "business") {
		r.pos++
		return true
	}
	return r.take("weekday", "weekdays", "workday", "workdays", "m-f")
}

func weekdaysText(list []time.Weekday) string {
	switch {
	case slices.Equal(list, workdays()):
		return "weekday"
	case len(list) == 0, len(list) == 7:
		return "day"
	}
	names := make([]string, len(list))
	for i, weekday := range list {
		names[i] = weekday.String()
	}
	return listed(names)
}
