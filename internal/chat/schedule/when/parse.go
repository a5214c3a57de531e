package when

import (
	"cmp"
	"slices"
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
		r.fail("I don't understand %s in that time. %s", text.Quote(r.typed(r.pos, len(r.words))), examples)
	}
	return r.found, cronLine, r.err
}

// readTime reads a cron line, which it returns, or else phrases.
func (r *reader) readTime() (cronLine string) {
	if cronLine = r.cronLine(); cronLine == "" {
		r.read()
	}
	return cronLine
}

// Cut parts a line into the time at its start and the prompt after it. The time
// needs quotes only where its end would be unclear. Parse checks the rest.
func Cut(line string) (typed, prompt string, err error) {
	line = strings.TrimSpace(line)
	if opener, width := utf8.DecodeRuneInString(line); strings.ContainsRune(quoteMarks, opener) {
		return cutQuoted(line[width:])
	}
	head := line[:min(len(line), utf8.UTFMax*MaxLength)]
	r := reader{line: head, words: splitWords(head), promptFollows: true}
	r.readTime()
	switch {
	case r.err != nil:
	case r.pos == 0:
		r.fail("The time comes first, and I don't understand %s as one. %s", text.Quote(line), examples)
	case r.pos < len(r.words) && !r.words[r.pos-1].closes && r.mayGoOn():
		r.doubtEnd(r.pos)
	}
	if r.err != nil {
		return "", "", r.err
	}
	end := r.words[r.pos-1].end
	return line[:end], trimPrompt(line[end:]), nil
}

func cutQuoted(inside string) (typed, prompt string, err error) {
	for i, mark := range inside {
		isApostrophe := strings.HasPrefix(plain(inside[i:min(len(inside), i+len("’clock"))]), "'clock")
		if strings.ContainsRune(quoteMarks, mark) && !isApostrophe {
			return inside[:i], trimPrompt(inside[i+utf8.RuneLen(mark):]), nil
		}
		if i > utf8.UTFMax*MaxLength {
			break
		}
	}
	return "", "", unclear("The quotes around the time are not closed. %s", useQuotes)
}

// trimPrompt drops the punctuation that only parts the time from the prompt.
func trimPrompt(rest string) string {
	rest = strings.TrimLeft(rest, " \t\u00a0")
	for _, mark := range []string{",", ": ", ":\n", "- ", "– ", "— "} {
		rest = strings.TrimPrefix(rest, mark)
	}
	return strings.TrimSpace(rest)
}

// mayGoOn reports whether the next word looks like more of the time, in a form
// that is not understood. To take it for the prompt would run at the wrong times.
func (r *reader) mayGoOn() bool {
	r.take(",")
	next, second := r.peek(0), r.peek(1)
	if next == "" {
		return false
	}
	typed := r.typed(r.pos, r.pos+1)
	isAbbreviation := len(typed) >= 3 && len(typed) <= 4 && strings.HasSuffix(typed, "T") && typed == strings.ToUpper(typed)
	_, _, beforeWeekday := weekdayNamed(second)
	leadsToTime := slices.Contains([]string{"for", "from", "to", "-", "at", "in", "on", "after", "before", "not"}, next) &&
		(startsWithDigit(second) || beforeWeekday || monthNamed(second) != 0 || r.peek(2) == "time")
	qualifies := slices.Contains([]string{"and", "or", "but", "except", "excluding", "until", "till", "starting", "only", "every", "each", "next"}, next)
	isZone := second == "time" || (strings.Contains(next, "/") && !strings.ContainsAny(next, ":<"))
	return startsWithDigit(next) || next == "*" || isAbbreviation || leadsToTime || qualifies || isZone
}
