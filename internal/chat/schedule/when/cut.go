package when

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parley/parley/internal/text"
)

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
		r.fail("The time comes first, and I don't understand %s as one. %s", text.Quote(line), cmp.Or(r.advice(), examples))
	case r.pos < len(r.words) && !r.words[r.pos-1].closes && r.mayGoOn():
		r.doubtNext()
	case r.endsInShortZone():
		r.doubtEnd(r.pos - 1)
	}
	if r.err != nil {
		return "", "", r.err
	}
	end := r.words[r.pos-1].end
	return line[:end], trimPrompt(line[end:]), nil
}

// doubtNext refuses a next word that may be more of the time. Where quotes would only lead
// to a second refusal, it says so at once.
func (r *reader) doubtNext() {
	if advice := r.advice(); advice != "" {
		r.fail("%s If %s begins the prompt, put the time in quotes.", advice, text.Quote(r.typed(r.pos, r.pos+1)))
		return
	}
	r.doubtEnd(r.pos)
}

func cutQuoted(inside string) (typed, prompt string, err error) {
	for i, mark := range inside {
		isApostrophe := strings.HasPrefix(plain(inside[i:min(len(inside), i+len("’clock"))]), "'clock")
		if strings.ContainsRune(quoteMarks, mark) && !isApostrophe {
			typed, prompt = withZoneAfter(inside[:i], inside[i+utf8.RuneLen(mark):])
			return typed, trimPrompt(prompt), nil
		}
		if i > utf8.UTFMax*MaxLength {
			break
		}
	}
	return "", "", unclear("The quotes around the time are not closed. %s", useQuotes)
}

// withZoneAfter moves into a quoted time a zone that follows it on the same line, such as
// Europe/Berlin, UTC+2 or EST. Left in the prompt, it would have no effect on the runs.
func withZoneAfter(typed, rest string) (withZone, prompt string) {
	line, _, _ := strings.Cut(rest, "\n")
	words := splitWords(line[:min(len(line), MaxLength)])
	if len(words) == 0 || NamesZone(typed) {
		return typed, rest
	}
	first := words[0]
	asTyped := line[first.start:first.end]
	_, isNamed := namedZone(first.text)
	isAbbreviation := len(first.text) >= 3 && len(first.text) <= 4 && asTyped == strings.ToUpper(asTyped)
	if (isNamed || looksLikeZone(first.text)) && (isAbbreviation || strings.ContainsAny(strings.TrimLeft(first.text, "+-"), "/+-")) {
		return typed + " " + asTyped, rest[first.end:]
	}
	return typed, rest
}

// trimPrompt drops the punctuation that only parts the time from the prompt.
func trimPrompt(rest string) string {
	rest = strings.TrimLeft(rest, " \t\u00a0")
	for _, mark := range []string{",", ": ", ":\n", "- ", "– ", "— "} {
		rest = strings.TrimPrefix(rest, mark)
	}
	return strings.TrimSpace(rest)
}

// endsInShortZone reports whether the last word is a zone of one or two letters that may as well
// begin the prompt, as in "CT scan report". A prompt that begins with a capital stands apart from it.
func (r *reader) endsInShortZone() bool {
	last := r.words[r.pos-1]
	typed := r.line[last.start:last.end]
	next, _ := utf8.DecodeRuneInString(strings.TrimSpace(r.line[last.end:]))
	return len(typed) <= 2 && abbreviation(last.text) != "" && !last.closes && unicode.IsLower(next)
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
