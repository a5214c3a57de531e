package when

import (
	"slices"
	"strings"

	"github.com/parley/parley/internal/text"
)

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
	if c.bare && c.half == 0 && unitNamed(r.peek(0)) != 0 {
		r.pos++
		return r.fail(`%s is a length of time. Put "in" before it to run once, or "every" to repeat.`, r.quoteSince(start))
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
		to, okTo = r.clock()
		if !okFrom || !joined || !okTo {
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
	case r.take("afternoon", "afternoons"):
		r.found.half = afterNoon
	case r.take("evening", "evenings", "night", "nights"):
		r.found.half = night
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
