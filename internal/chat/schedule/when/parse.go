package when

import (
	"cmp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/parley/parley/internal/text"
)

// MaxLength is the most characters in a time.
const MaxLength = 200

const (
	examples   = `Write a time such as "weekdays 09:00", "tomorrow 2pm", "every 2 hours" or "in 20 minutes", or a cron line.`
	useQuotes  = `Put the time in quotes, as in "weekdays 09:00" Summarise yesterday.`
	quoteMarks = "\"“”„«»'‘’‚`"
)

// Parse reads a time. It is in defaultZone, or else UTC, unless it names its own.
// The rule has a run later than now. Every error is a refusal.
func Parse(typed string, now time.Time, defaultZone string) (Rule, error) {
	found, cronLine, err := readWhole(typed)
	if err != nil {
		return Rule{}, err
	}
	zoneName, err := Zone(cmp.Or(found.zone, strings.TrimSpace(defaultZone), "UTC"))
	if err != nil {
		return Rule{}, err
	}
	zone, err := loadZone(zoneName)
	if err != nil {
		return Rule{}, unknownZone(zoneName)
	}
	var rule Rule
	switch {
	case cronLine != "":
		rule, err = cronRule(cronLine)
	case found.repeats:
		rule, err = found.repeatingRule(wallTime(now, zone))
	default:
		rule.At, err = found.onlyRun(now, zone)
	}
	if err != nil {
		return Rule{}, err
	}
	rule.Zone = zoneName
	if _, ok := rule.Next(now); ok {
		return rule, nil
	}
	if rule.Repeats() {
		return Rule{}, unclear("That would never run: no such day exists.")
	}
	return Rule{}, unclear("%s is in the past. In %s it is now %s.", rule.Format(rule.At), zoneName, rule.Format(now))
}

// NamesZone reports whether a time names its own zone.
func NamesZone(typed string) bool {
	found, _, err := readWhole(typed)
	return err == nil && found.zone != ""
}

func readWhole(typed string) (found parts, cronLine string, err error) {
	if utf8.RuneCountInString(typed) > MaxLength {
		return parts{}, "", unclear("A time can have at most %d characters.", MaxLength)
	}
	typed = strings.TrimFunc(typed, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(quoteMarks, r) })
	if typed == "" {
		return parts{}, "", unclear("The time is missing. %s", examples)
	}
	r := reader{line: typed, words: splitWords(typed)}
	cronLine = r.readTime()
	for r.take(",", ".") {
		continue
	}
	if r.err == nil && r.pos < len(r.words) {
		r.fail("I don't understand %s in that time. %s", text.Quote(r.typed(r.pos, len(r.words))), cmp.Or(r.advice(), examples))
	}
	return r.found, cronLine, r.err
}

// readTime reads a cron line, which it returns, or else phrases.
func (r *reader) readTime() (cronLine string) {
	cronLine = r.cronLine()
	if cronLine == "" {
		r.read()
	}
	return cronLine
}
