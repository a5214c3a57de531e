package when

import (
	"slices"
	"time"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

// parts is what the phrases of a time say, in whichever order they came.
type parts struct {
	zone    string
	repeats bool

	clocks []clock
	half   half    // from "in the morning"
	hours  []clock // the first and last time of a day, for an interval

	interval time.Duration // every so many minutes or hours
	period   unit          // every so many days, weeks, months or years,
	periods  int           // and how many
	delay    time.Duration // in so many minutes or hours

	// Only one of these three says which days are meant. A weekday may stand beside a date.
	daysAhead *daysAhead
	date      *date
	monthly   *monthDays

	weekdays []time.Weekday
	next     bool // as in "next Friday"
}

func (p *parts) namesDays() bool {
	return p.period != 0 || p.daysAhead != nil || p.date != nil || p.monthly != nil || len(p.weekdays) > 0
}

// reader takes phrases from the start of a line, for as long as it knows them.
// A method that reads a phrase reports whether it did. One that knows the phrase
// and finds it wrong sets err, and reports true.
type reader struct {
	line  string
	words []word
	pos   int
	// promptFollows is set if no quotes mark where the time ends.
	promptFollows bool
	found         parts
	err           error
}

func (r *reader) read() {
	dayBeforeClock := false
	for r.err == nil && r.pos < len(r.words) {
		start := r.pos
		for r.take(",", "at", "@", "on", "the", "and", "&") {
			continue
		}
		phraseStart, hadClock := r.pos, len(r.found.clocks) > 0
		wasWhole := hadClock && (dayBeforeClock || r.found.period == days)
		switch {
		case r.first(r.delay, r.partOfDay, r.zone):
		case r.first(r.dayPhrase):
			// In "Mondays 9am weekly report", the day and time were whole before "weekly".
			if wasWhole && start == phraseStart {
				r.doubtEnd(start)
			}
			dayBeforeClock = dayBeforeClock || !hadClock
		case r.first(r.hourRange, r.clockList):
		default:
			r.pos = start
			return
		}
		if r.promptFollows && r.pos > 0 && r.words[r.pos-1].closes {
			return
		}
	}
}

func (r *reader) dayPhrase() bool {
	return r.first(r.every, r.relativeDay, r.calendarDate, r.daysOfMonth, r.weekdayList)
}

// first reads the first of the phrases that fits, and nothing if none does.
func (r *reader) first(phrases ...func() bool) bool {
	start := r.pos
	for _, phrase := range phrases {
		if phrase() {
			return true
		}
		r.pos = start
	}
	return false
}

// peek is the word so many ahead, or "" past the end.
func (r *reader) peek(ahead int) string {
	if r.pos+ahead >= len(r.words) {
		return ""
	}
	return r.words[r.pos+ahead].text
}

// take moves past the next word if it is one of these.
func (r *reader) take(choices ...string) bool {
	if !slices.Contains(choices, r.peek(0)) {
		return false
	}
	r.pos++
	return true
}

// takeAll moves past these words if they all come next.
func (r *reader) takeAll(words ...string) bool {
	for i, word := range words {
		if r.peek(i) != word {
			return false
		}
	}
	r.pos += len(words)
	return true
}

// takeAnd moves past what joins the items of a list.
func (r *reader) takeAnd() bool {
	comma := r.take(",")
	return r.take("and", "&", "/", "+") || comma
}

// typed is the words from one position up to another, as they were typed.
func (r *reader) typed(from, to int) string {
	return r.line[r.words[from].start:r.words[to-1].end]
}

// quoteSince quotes what was read since a position.
func (r *reader) quoteSince(start int) string { return text.Quote(r.typed(start, r.pos)) }

func (r *reader) fail(format string, args ...any) bool { return r.refuse(unclear(format, args...)) }

func (r *reader) refuse(err error) bool {
	if r.err == nil {
		r.err = err
	}
	return true
}

// doubtEnd refuses a word that could end the time or begin the prompt.
func (r *reader) doubtEnd(position int) {
	if r.promptFollows {
		r.fail("I can't tell whether %s belongs to the time or to the prompt. %s", text.Quote(r.typed(position, position+1)), useQuotes)
	}
}

func unclear(format string, args ...any) error { return refusal.New(refusal.Invalid, format, args...) }
