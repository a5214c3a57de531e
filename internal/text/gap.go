package text

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// blanks are the spaces that chat editors put around a mention.
const blanks = " \u00a0"

// salutation is what sets off a mention that opens a message: the mark in
// "@parley: hello", but not that of ":wave:".
var salutation = regexp.MustCompile(`^(?:[,:](?:[ \x{a0}]+|\n|$))?[\r\n]*`)

// IsOwnWord reports whether a mention of the bot is part of what is said, so that the
// text would lose something without it: inside a command's arguments, between two
// words, or after an earlier mention. Any other only calls the bot.
func IsOwnWord(before []byte, after string, called bool) bool {
	last, _ := utf8.DecodeLastRune(bytes.TrimRight(before, blanks))
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, blanks))
	switch {
	case len(bytes.TrimSpace(before)) == 0:
		return false
	case before[0] == '!':
		return called || strings.TrimRight(strings.TrimSpace(after), ".!?") != ""
	}
	return unicode.IsLetter(last) && (called || unicode.IsLetter(next))
}

// CloseGap takes the text on either side of a mention that was removed, and drops
// the spacing that only set it off. Indentation and line breaks within the text stay.
func CloseGap(before []byte, after string) ([]byte, string) {
	next := strings.TrimLeft(after, blanks)
	switch {
	case len(bytes.TrimSpace(before)) == 0:
		return before[:0], next[len(salutation.FindString(next)):]
	case next == "":
		return bytes.TrimRight(before, blanks+"\r\n"), ""
	case strings.ContainsAny(after[:1], ",.?!"):
		return bytes.TrimRight(before, blanks+","), next
	case strings.ContainsAny(next[:1], "\r\n"):
		return bytes.TrimRight(before, blanks), next
	case len(bytes.TrimRight(before, blanks+"\n")) < len(before):
		return before, next
	}
	return before, after
}
