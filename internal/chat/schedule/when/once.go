package when

import "time"

// recentPast is how long after a date with no year it is taken as a slip, and not as next year's.
const recentPast = 31 * day

func mixedUp() error {
	return unclear("The parts of that time do not go together. %s", examples)
}

// onlyRun is the instant of a time that does not repeat.
func (p *parts) onlyRun(now time.Time, zone *time.Location) (time.Time, error) {
	hasTime := len(p.clocks) > 0 || p.hours != nil || p.half != 0
	if p.delay != 0 {
		if hasTime || p.namesDays() {
			return time.Time{}, mixedUp()
		}
		return now.Add(p.delay).Truncate(time.Second).UTC(), nil
	}
	if p.daysAhead != nil && (p.date != nil || p.weekdays != nil) {
		return time.Time{}, mixedUp()
	}
	wallNow := wallTime(now, zone)
	if p.daysAhead != nil && p.daysAhead.keepsTime && !hasTime {
		return instantOf(wallNow.AddDate(0, 0, p.daysAhead.count).Truncate(time.Second), zone), nil
	}
	times, err := p.minutesOfDay()
	if err != nil {
		return time.Time{}, err
	}
	if len(times) > 1 {
		return time.Time{}, unclear(`Several times of day need days that repeat, as in "weekdays 9am and 5pm". For one day, add a schedule for each time.`)
	}
	timeOfDay := time.Duration(times[0]) * time.Minute
	onDay, err := p.onlyDay(wallNow, timeOfDay)
	return instantOf(onDay.Add(timeOfDay), zone), err
}

func (p *parts) onlyDay(wallNow time.Time, timeOfDay time.Duration) (time.Time, error) {
	today := wallNow.Truncate(day)
	switch {
	case p.daysAhead != nil:
		return today.AddDate(0, 0, p.daysAhead.count), nil
	case p.date != nil:
		onDay := p.date.nextFrom(today.Add(-recentPast))
		if p.weekdays != nil && onDay.Weekday() != p.weekdays[0] {
			return onDay, unclear("%s is a %s, not a %s.", onDay.Format("2 January 2006"), onDay.Weekday(), p.weekdays[0])
		}
		return onDay, nil
	case p.next:
		onDay := firstOn(p.weekdays, today.Add(day))
		if sinceMonday(onDay.Weekday()) > sinceMonday(today.Weekday()) {
			return onDay, unclear(`"Next %s" could be %s or %s. Write the date.`, onDay.Weekday(), onDay.Format("2 January"), onDay.Add(7*day).Format("2 January"))
		}
		return onDay, nil
	}
	return firstOn(p.weekdays, firstDayWith(timeOfDay, wallNow)), nil
}

// nextFrom is the date in its own year, or else the first one from a day on.
func (d date) nextFrom(from time.Time) time.Time {
	if d.year != 0 {
		wall, _ := d.in(d.year)
		return wall
	}
	for year := from.Year(); ; year++ {
		if wall, exists := d.in(year); exists && !wall.Before(from) {
			return wall
		}
	}
}

// firstDayWith is today if a time of day is still to come, and else tomorrow.
func firstDayWith(timeOfDay time.Duration, wallNow time.Time) time.Time {
	return wallNow.Add(-timeOfDay).Truncate(day).Add(day)
}

// firstOn is the first day, from one on, that falls on the weekday, if one is given.
func firstOn(weekdays []time.Weekday, from time.Time) time.Time {
	for len(weekdays) > 0 && from.Weekday() != weekdays[0] {
		from = from.Add(day)
	}
	return from
}
