package when

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parley/parley/internal/text"
)

// half is the part of the day that a time is in.
type half int

const (
	beforeNoon half = iota + 1
	afterNoon
)

// clock is a time of day as it was typed.
type clock struct {
	typed        string
	hour, minute int
	half         half
	// bare is set for an hour such as "5", which may be morning or evening.
	bare bool
}

// clockNamed reads 9, 09:00, 9.30, 17h, 17h30, 0900, 9am or noon, without checking the range.
func clockNamed(lower string) (clock, bool) {
	c := clock{typed: lower}
	switch lower {
	case "noon", "midday":
		c.hour, c.half = 12, afterNoon
		return c, true
	case "midnight":
		c.hour, c.half = 12, beforeNoon
		return c, true
	}
	number := strings.TrimRight(lower, "apm.")
	if suffix := lower[len(number):]; suffix != "" {
		if c.half = halfNamed(suffix); c.half == 0 {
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
	switch {
	case hour > 23, c.minute > 59, c.half == beforeNoon && hour > 12, c.half == afterNoon && hour == 0:
		return 0, unclear("%s is not a time of day.", text.Quote(c.typed))
	case c.half == beforeNoon:
		hour %= 12
	case c.half == afterNoon, named == afterNoon && hour > 0 && hour != 12:
		hour = hour%12 + 12
	case c.bare && hour <= 12 && (named == 0 || hour == 12):
		return 0, unclear("%s could be %dam or %dpm. Write one of those.", text.Quote(c.typed), hour, hour)
	}
	return hour*60 + c.minute, nil
}

func clockText(minuteOfDay int) string {
	return fmt.Sprintf("%02d:%02d", minuteOfDay/60, minuteOfDay%60)
}

func (r *reader) clock() (clock, bool) {
	c, ok := clockNamed(r.peek(0))
	if !ok {
		return c, false
	}
	r.pos++
	if r.take("h", "hrs") {
		c.bare = false
	}
	r.take("o'clock", "oclock")
	if c.hour == 12 && r.take("noon") {
		c.half = afterNoon
	}
	if named := halfNamed(r.peek(0)); named != 0 && c.half == 0 {
		c.half = named
		c.typed += r.peek(0)
		r.pos++
	}
	return c, true
}

// clockList reads "9am" or "9:00, 13:00 and 17:00".
func (r *reader) clockList() bool {
	start := r.pos
	c, ok := r.clock()
	if !ok {
		return false
	}
	if len(r.found.clocks) > 0 {
		r.doubtEnd(start)
		return r.fail(`I can't tell how %s goes with the time before it. List times together, as in "weekdays 9am and 5pm".`, r.quoteSince(start))
	}
	r.found.clocks = []clock{c}
	for r.first(r.furtherClock) {
		continue
	}
	return true
}

func (r *reader) furtherClock() bool {
	if !r.takeAnd() {
		return false
	}
	r.take("at")
	start := r.pos
	c, ok := r.clock()
	if !ok || monthNamed(r.peek(0)) != 0 {
		return false
	}
	if c.bare && c.half == 0 {
		r.doubtEnd(start) // as in "daily 9am, 15 headlines"
	}
	r.found.clocks = append(r.found.clocks, c)
	return true
}

// hourRange reads "from 9am to 5pm", "between 9:00 and 17:00" or "9-17".
func (r *reader) hourRange() bool {
	between := r.take("between")
	r.take("from")
	fromText, toText, _ := strings.Cut(r.peek(0), "-")
	from, okFrom := clockNamed(fromText)
	to, okTo := clockNamed(toText)
	if okFrom && okTo {
		r.pos++
	} else {
		from, okFrom = r.clock()
		joined := r.take("-", "to", "until", "till") || (between && r.take("and"))
		if to, okTo = r.clock(); !okFrom || !joined || !okTo {
			return false
		}
	}
	if to.hour > 12 || to.half == afterNoon && from.hour > to.hour {
		from.bare = false // "9-17" and "9 to 5pm" start in the morning
	}
	if r.found.hours != nil {
		return r.fail("That has two ranges of hours. Add a schedule for each.")
	}
	r.found.hours = []clock{from, to}
	return true
}

// partOfDay reads "in the morning", and "evening" if the time is yet to come.
func (r *reader) partOfDay() bool {
	if !r.takeAll("in", "the") && len(r.found.clocks) > 0 {
		return false
	}
	switch {
	case r.take("morning", "mornings"):
		r.found.half = beforeNoon
	case r.take("afternoon", "afternoons", "evening", "evenings"):
		r.found.half = afterNoon
	default:
		return false
	}
	return true
}

// minutesOfDay settles the times of day, in order.
func (p *parts) minutesOfDay() ([]int, error) {
	if p.hours != nil {
		return nil, unclear(`%s is not one time. A range of hours needs an interval, as in "every hour from 9am to 5pm", and a date looks like 2027-03-04.`,
			text.Quote(p.hours[0].typed+"-"+p.hours[1].typed))
	}
	if len(p.clocks) == 0 {
		return nil, unclear("That says no time of day. Add one, such as 09:00 or 2pm.")
	}
	everyDay := p.period == days && p.periods == 1 && len(p.weekdays) == 0
	var times []int
	for _, c := range p.clocks {
		if c.typed == "midnight" && p.namesDays() && !everyDay {
			return nil, unclear("Midnight could be the start or the end of that day. Write 00:00 or 23:59.")
		}
		minute, err := c.minuteOfDay(p.half)
		if err != nil {
			return nil, err
		}
		times = append(times, minute)
	}
	slices.Sort(times)
	return slices.Compact(times), nil
}
