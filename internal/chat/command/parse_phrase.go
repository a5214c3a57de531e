package command

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// asTyped quotes a name that would not be read back as it is.
func asTyped(name string) string {
	first, _ := utf8.DecodeRuneInString(name)
	if !strings.ContainsFunc(name, unicode.IsSpace) && !strings.ContainsRune(strings.Join(quoteMarks, ""), first) {
		return name
	}
	for _, marks := range quoteMarks {
		quoted := marks[:1] + name + marks[:1]
		if read, _ := cutPhrase(quoted); read == name {
			return quoted
		}
	}
	return name
}

func cutWord(s string) (word, rest string) {
	s = strings.TrimLeftFunc(s, unicode.IsSpace)
	if end := strings.IndexFunc(s, unicode.IsSpace); end >= 0 {
		return s[:end], s[end:]
	}
	return s, ""
}

// quoteMarks are interchangeable within a group, since keyboards and languages
// pair them in every way. Backticks come with a name copied from our own list.
var quoteMarks = []string{`"“”„«»`, `'‘’‚`, "`"}

// cutPhrase takes one word, or a phrase in quotes that ends a word.
func cutPhrase(s string) (phrase, rest string) {
	s = strings.TrimLeftFunc(s, unicode.IsSpace)
	opener, width := utf8.DecodeRuneInString(s)
	for _, marks := range quoteMarks {
		if !strings.ContainsRune(marks, opener) || strings.HasPrefix(s, "```") {
			continue
		}
		inside := s[width:]
		for i, mark := range inside {
			if !strings.ContainsRune(marks, mark) {
				continue
			}
			rest = inside[i+utf8.RuneLen(mark):]
			if next, _ := utf8.DecodeRuneInString(rest); rest == "" || unicode.IsSpace(next) {
				return strings.TrimSpace(inside[:i]), rest
			}
		}
	}
	return cutWord(s)
}

// wholePhrase takes all of s as one value, with or without quotes around it.
func wholePhrase(s string) string {
	if phrase, rest := cutPhrase(s); strings.TrimSpace(rest) == "" {
		return phrase
	}
	return strings.TrimSpace(s)
}

// trimText drops the gap before a text, and keeps the indentation of one that
// starts on a line of its own.
func trimText(s string) string {
	s = strings.TrimRightFunc(strings.ReplaceAll(s, "\r\n", "\n"), unicode.IsSpace)
	return strings.TrimLeft(strings.TrimLeft(s, " \t\u00a0"), "\n")
}
