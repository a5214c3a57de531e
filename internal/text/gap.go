package text

import (
	"bytes"
	"regexp"
	"strings"
)

// blanks are the spaces that chat editors put around a mention.
const blanks = " \u00a0"

// salutation is what sets off a mention that opens a message: the mark in
// "@parley: hello", but not that of ":wave:".
var salutation = regexp.MustCompile(`^(?:[,:](?:[ \x{a0}]+|\n|$))?[\r\n]*`)

// CloseGap takes the text on either side of a mention that was removed, and drops
// the spacing that only set it off. Indentation and line breaks within the text stay.
func CloseGap(before []byte, after string) ([]byte, string) {
	next := strings.TrimLeft(after, blanks)
	switch {
	case len(bytes.TrimSpace(before)) == 0:
		return before[:0], next[len(salutation.FindString(next)):]
	case next == "":
		return bytes.TrimRight(before, blanks+"\r\n"), ""
	case strings.ContainsAny(after[:1], ",.?!") || strings.ContainsAny(next[:1], "\r\n"):
		return bytes.TrimRight(before, blanks), next
	case len(bytes.TrimRight(before, blanks+"\n")) < len(before):
		return before, next
	}
	return before, after
}
