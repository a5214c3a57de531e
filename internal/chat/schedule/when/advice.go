package when

// advice says what to write in place of the next words, if they ask for something that
// no rule can do. Otherwise it is empty.
func (r *reader) advice() string {
	first, second := r.peek(0), r.peek(1)
	switch {
	case first == "except" || first == "excluding" || first == "but" && second == "not":
		return `A time cannot leave days or hours out. Name those that run, as in "Mon-Thu 09:00".`
	case first == "until" || first == "till" || first == "for" && startsWithDigit(second):
		return "A schedule has no end date. Remove it when it is no longer wanted."
	case first == "starting":
		return "A schedule has no start date. It starts with its next run."
	case first == "biweekly" || first == "bi-weekly":
		return `Write "every other Monday 09:00" for every two weeks, or "Mon and Thu 09:00" for twice a week.`
	case first == "quarterly":
		return "For each quarter, name the months in a cron line, as in 0 9 1 1,4,7,10 *."
	case first == "end" && second == "of":
		return `For the end of each month, write "last day of the month 17:00".`
	}
	return ""
}
