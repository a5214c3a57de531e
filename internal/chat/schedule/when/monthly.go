package when

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// monthDays are days that each month has: the 1st and 15th, or the last Friday.
type monthDays struct {
	dayField, weekdayField string // as cron has them
	words                  string
	// rare is set if some months lack one of the days.
	rare bool
}

const lastOfMonth = -1

// ordinal reads "1st", "second" or "last".
func (r *reader) ordinal() (int, bool) {
	lower := r.peek(0)
	n, ok := dayNumber(lower)
	_, isBare := digits(lower)
	switch i := slices.Index([]string{"first", "second", "third", "fourth", "fifth"}, lower); {
	case i >= 0:
		n = i + 1
	case lower == "last":
		n = lastOfMonth
	case !ok || isBare:
		return 0, false
	}
	r.pos++
	return n, true
}

// daysOfMonth reads "1st and 15th of the month", "last day of each month" or "first Monday of the month".
func (r *reader) daysOfMonth() bool {
	start := r.pos
	var ordinals []int
	for end := start; ; end = r.pos {
		if len(ordinals) > 0 && r.takeAnd() {
			r.take("the")
		}
		n, ok := r.ordinal()
		if !ok {
			r.pos = end
			break
		}
		ordinals = append(ordinals, n)
	}
	if len(ordinals) == 0 {
		return false
	}
	found, ok := r.whatIsCounted(ordinals)
	saysMonth := r.first(r.ofTheMonth)
	switch {
	case !saysMonth && r.found.period != months && !startsWithDigit(r.words[start].text):
		return false // as in "last week's tickets"
	case !ok:
		return r.fail("There is no such day of the month as %s.", r.quoteSince(start))
	case !saysMonth && r.found.period != months:
		return r.fail(`%s does not say which month. Add "of the month" to repeat it, or name the month.`, r.quoteSince(start))
	case r.found.monthly != nil:
		return r.secondDay(start)
	}
	r.found.monthly = &found
	r.found.repeats = true
	return true
}

func (r *reader) ofTheMonth() bool {
	r.take("of", "in")
	r.take("the", "every", "each")
	return r.take("month", "monthly")
}

// whatIsCounted reads the word after the ordinals: a weekday's name, "weekday", "day" or none.
func (r *reader) whatIsCounted(ordinals []int) (found monthDays, ok bool) {
	found = monthDays{dayField: "*", weekdayField: "*"}
	var numbers, names []string
	for _, n := range ordinals {
		if n == lastOfMonth {
			numbers, names = append(numbers, "L"), append(names, "last")
		} else {
			numbers, names = append(numbers, strconv.Itoa(n)), append(names, humanize.Ordinal(n))
		}
	}
	found.words = "the " + listed(names)
	highest := slices.Max(ordinals)
	weekday, _, isWeekday := weekdayNamed(r.peek(0))
	switch {
	case isWeekday:
		r.pos++
		prefix := strconv.Itoa(int(weekday)) + "#"
		found.weekdayField = prefix + strings.Join(numbers, ","+prefix)
		found.words += " " + weekday.String()
		found.rare = highest == 5
		ok = highest <= 5
	case r.takeWorkday():
		found.dayField = strings.Join(numbers, "W,") + "W"
		found.words += " weekday"
		ok = highest <= 1
	default:
		r.take("day")
		found.dayField = strings.Join(numbers, ",")
		found.words += " day"
		found.rare = highest > 28
		ok = highest <= 31
	}
	return found, ok && !slices.Contains(ordinals, 0)
}
