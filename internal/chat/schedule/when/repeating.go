package when

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	minutesPerDay = 24 * 60
	maxEveryDays  = 366
)

// repeatingRule makes cron lines of the parts: one for each minute past the hour.
func (p *parts) repeatingRule(wallNow time.Time) (Rule, error) {
	if p.delay != 0 || p.daysAhead != nil || p.next || (p.date != nil && p.date.year != 0) {
		return Rule{}, unclear("That names both one day and a time that repeats. Keep one of them: a schedule that repeats starts with its next run.")
	}
	chosen, err := p.repeatingDays()
	if err != nil {
		return Rule{}, err
	}
	times, words, err := p.repeatingTimes(chosen.words)
	if err != nil {
		return Rule{}, err
	}
	rule := Rule{Words: strings.ToUpper(words[:1]) + words[1:], EveryDays: chosen.everyDays}
	if chosen.everyDays != 0 {
		lastOfDay := time.Duration(times[len(times)-1]) * time.Minute
		rule.FirstDay = firstOn(p.weekdays, firstDayWith(lastOfDay, wallNow))
	}
	var hoursByMinute [60][]string
	for _, minuteOfDay := range times {
		hoursByMinute[minuteOfDay%60] = append(hoursByMinute[minuteOfDay%60], strconv.Itoa(minuteOfDay/60))
	}
	for minute, list := range hoursByMinute {
		switch len(list) {
		case 0:
		case 24:
			rule.Cron = append(rule.Cron, fmt.Sprintf("%d * %s", minute, chosen.fields))
		default:
			rule.Cron = append(rule.Cron, fmt.Sprintf("%d %s %s", minute, strings.Join(list, ","), chosen.fields))
		}
	}
	return rule, nil
}

// chosenDays are the days on which a rule runs.
type chosenDays struct {
	fields    string // the last three of a cron line
	everyDays int
	words     string
}

func (p *parts) repeatingDays() (chosenDays, error) {
	switch {
	case p.date != nil || p.period == years:
		return p.daysOfYear()
	case p.monthly != nil || p.period == months:
		return p.daysOfMonths()
	case p.period == weeks && p.weekdays == nil:
		return chosenDays{}, unclear(`That does not say which day of the week. Add one, as in "every Monday 09:00".`)
	case p.periods > 1:
		return p.daysApart()
	}
	field := "*"
	if p.weekdays != nil {
		numbers := make([]string, len(p.weekdays))
		for i, weekday := range p.weekdays {
			numbers[i] = strconv.Itoa(int(weekday))
		}
		field = strings.Join(numbers, ",")
	}
	return chosenDays{fields: "* * " + field, words: "every " + weekdaysText(p.weekdays)}, nil
}

func (p *parts) daysOfYear() (chosenDays, error) {
	switch {
	case p.date == nil:
		return chosenDays{}, unclear(`That does not say which day of the year. Add one, as in "every 5 January 09:00".`)
	case p.monthly != nil, p.weekdays != nil, p.periods > 1, p.period != years && (p.period != 0 || p.interval != 0):
		return chosenDays{}, mixedUp()
	}
	return chosenDays{fields: fmt.Sprintf("%d %d *", p.date.day, p.date.month), words: fmt.Sprintf("every %d %s", p.date.day, p.date.month)}, nil
}

func (p *parts) daysOfMonths() (chosenDays, error) {
	switch {
	case p.monthly == nil:
		return chosenDays{}, unclear(`That does not say which day of the month. Add one, as in "1st of the month 09:00".`)
	case p.weekdays != nil, p.period != 0 && p.period != months:
		return chosenDays{}, mixedUp()
	case p.periods > 1:
		return chosenDays{}, unclear("That does not say which months. Name them in a cron line, as in 0 9 1 1,4,7,10 *.")
	}
	words := "on " + p.monthly.words + " of every month"
	if p.monthly.rare {
		words += " that has one"
	}
	return chosenDays{fields: p.monthly.dayField + " * " + p.monthly.weekdayField, words: words}, nil
}

// daysApart is "every 3 days" or "every other Monday".
func (p *parts) daysApart() (chosenDays, error) {
	chosen := chosenDays{fields: "* * *", everyDays: p.periods, words: fmt.Sprintf("every %d days", p.periods)}
	switch {
	case p.period == weeks && len(p.weekdays) == 1:
		chosen.everyDays *= 7
		chosen.words = fmt.Sprintf("every %d weeks on %s", p.periods, p.weekdays[0])
	case p.period == weeks:
		return chosen, unclear("A schedule that skips weeks takes one day of the week. Add a schedule for each day.")
	case p.weekdays != nil:
		return chosen, mixedUp()
	}
	if chosen.everyDays > maxEveryDays {
		return chosen, unclear("Runs can be at most %d days apart.", maxEveryDays)
	}
	return chosen, nil
}

// repeatingTimes gives the minutes of the day that run, and the words for the whole rule.
func (p *parts) repeatingTimes(dayWords string) (times []int, words string, err error) {
	if p.interval != 0 {
		times, words, err = p.intervalTimes()
		if dayWords != "every day" {
			words += ", " + dayWords
		}
		return times, words, err
	}
	times, err = p.minutesOfDay()
	names := make([]string, len(times))
	for i, minuteOfDay := range times {
		names[i] = clockText(minuteOfDay)
	}
	return times, dayWords + " at " + listed(names), err
}

// intervalTimes counts from midnight, or from the start of the range of hours.
func (p *parts) intervalTimes() (times []int, words string, err error) {
	step := int(p.interval / time.Minute)
	first, last := 0, minutesPerDay-1
	words = "every " + intervalText(step)
	switch {
	case p.interval%time.Minute != 0:
		return nil, "", unclear("An interval is counted in whole minutes or hours.")
	case len(p.clocks) > 0 || p.half != 0:
		return nil, "", unclear(`An interval does not go with one time of day. Give it a range, as in "every 2 hours from 9am to 5pm".`)
	case p.hours != nil:
		if first, last, err = rangeOf(p.hours[0], p.hours[1]); err != nil {
			return nil, "", err
		}
		words += " from " + clockText(first) + " to " + clockText(last)
	case minutesPerDay%step != 0:
		return nil, "", unclear(`A day does not divide into steps of %s, so the times would shift. Pick a step that fits, or add a range such as "from 8am to 6pm".`, intervalText(step))
	}
	for minuteOfDay := first; minuteOfDay <= last; minuteOfDay += step {
		times = append(times, minuteOfDay)
	}
	return times, words, nil
}

func rangeOf(from, to clock) (first, last int, err error) {
	if first, err = from.minuteOfDay(0); err != nil {
		return 0, 0, err
	}
	if last, err = to.minuteOfDay(0); err != nil {
		return 0, 0, err
	}
	if last <= first {
		return 0, 0, unclear("The range from %s to %s must end later on the same day.", clockText(first), clockText(last))
	}
	return first, last, nil
}

func intervalText(step int) string {
	switch {
	case step == 1:
		return "minute"
	case step == 60:
		return "hour"
	case step%60 == 0:
		return fmt.Sprintf("%d hours", step/60)
	}
	return fmt.Sprintf("%d minutes", step)
}
