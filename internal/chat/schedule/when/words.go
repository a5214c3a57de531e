package when

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// word is one word of a time, or a comma.
type word struct {
	text       string // plain, without the punctuation around it
	start, end int    // where it was typed
	// closes is set if a colon or the end of the line comes after it.
	closes bool
}

// plain undoes what keyboards do to a word: capitals, wide digits and long dashes.
func plain(typed string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Pd, r), r == '−':
			return '-'
		case r == '’':
			return '\''
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(typed))
}

func splitWords(line string) []word {
	var words []word
	start := 0
	for i, r := range line + " " {
		if !unicode.IsSpace(r) && r != ',' {
			continue
		}
		if start < i {
			words = appendWord(words, line[start:i], start)
		}
		if r == ',' {
			words = append(words, word{text: ",", start: i, end: i + 1})
		}
		if r == '\n' && len(words) > 0 {
			words[len(words)-1].closes = true
		}
		start = i + len(string(r))
	}
	return words
}

func appendWord(words []word, typed string, start int) []word {
	lower := plain(typed)
	trimmed := strings.TrimRight(strings.TrimLeft(lower, "("), ".:;!)")
	if trimmed == "" {
		trimmed = typed
	}
	for _, piece := range pieces(trimmed) {
		words = append(words, word{text: piece, start: start, end: start + len(typed)})
	}
	words[len(words)-1].closes = strings.HasSuffix(lower, ":")
	return words
}

// pieces parts what is typed as one word and read as several: mon-fri, or 2027-01-05T14:00Z.
func pieces(lower string) []string {
	if i := strings.IndexAny(lower, "-/&+"); i > 0 && i+1 < len(lower) {
		rest := pieces(lower[i+1:])
		_, _, dayBefore := weekdayNamed(lower[:i])
		_, _, dayAfter := weekdayNamed(rest[0])
		if dayBefore && dayAfter {
			return append([]string{lower[:i], lower[i : i+1]}, rest...)
		}
	}
	date, timeOfDay, _ := strings.Cut(lower, "t")
	if len(date) != len("2027-01-05") || strings.Count(date, "-") != 2 || !startsWithDigit(date) || !startsWithDigit(timeOfDay) {
		return []string{lower}
	}
	if i := strings.IndexAny(timeOfDay, "z+-"); i > 0 {
		return []string{date, timeOfDay[:i], timeOfDay[i:]}
	}
	return []string{date, timeOfDay}
}

func startsWithDigit(s string) bool { return s != "" && s[0] >= '0' && s[0] <= '9' }

// digits reads a number of up to four digits, with no sign.
func digits(s string) (int, bool) {
	if !startsWithDigit(s) || len(s) > 4 {
		return 0, false
	}
	n, err := strconv.Atoi(s)
	return n, err == nil
}

// listed joins words as a sentence does: "a, b and c".
func listed(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}
