package slack

import (
	"bytes"
	"strings"
)

// blanks are the spaces that Slack's editors put around a mention.
const blanks = " \u00a0"

// Slack escapes these three and no others, so html.UnescapeString would do harm.
var entities = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")

// typedText undoes Slack's escaping and linking, and takes out mentions of the
// user bot, reporting whether there were any. An empty bot takes out nothing.
func typedText(source, bot string) (text string, mentioned bool) {
	out := make([]byte, 0, len(source))
	for {
		before, rest, _ := strings.Cut(source, "<")
		sequence, after, closed := strings.Cut(rest, ">")
		if !closed {
			return string(append(out, entities.Replace(source)...)), mentioned
		}
		out, source = append(out, entities.Replace(before)...), after
		target, label, _ := strings.Cut(sequence, "|")
		isBot := bot != "" && target == "@"+bot
		mentioned = mentioned || isBot
		if isBot && !insideCommand(out, source) {
			out, source = closeGap(out, source)
		} else {
			out = append(out, entities.Replace(spellOut(sequence, target, label))...)
		}
	}
}

// insideCommand is true of a mention that is part of an argument, such as the text
// of a context, which must lose nothing.
func insideCommand(before []byte, after string) bool {
	return bytes.HasPrefix(before, []byte("!")) && strings.TrimSpace(after) != ""
}

// closeGap drops the spacing that only set a mention off from the text around it.
// Indentation and line breaks within the text stay.
func closeGap(before []byte, after string) ([]byte, string) {
	trimmed := strings.TrimLeft(after, blanks)
	switch {
	case len(bytes.TrimSpace(before)) == 0:
		return before[:0], strings.TrimLeft(trimSalutation(trimmed), "\r\n")
	case trimmed == "":
		return bytes.TrimRight(before, blanks+"\r\n"), ""
	case strings.ContainsRune("\r\n", rune(trimmed[0])), trimmed == after && strings.ContainsRune(",.?!", rune(after[0])):
		return bytes.TrimRight(before, blanks), trimmed
	case len(bytes.TrimRight(before, blanks+"\n")) < len(before):
		return before, trimmed
	}
	return before, after
}

// trimSalutation drops the mark in "@parley: hello", but not that of ":wave:".
func trimSalutation(text string) string {
	if text == "" || (text[0] != ':' && text[0] != ',') {
		return text
	}
	rest := strings.TrimLeft(text[1:], blanks)
	if len(rest) < len(text)-1 || strings.HasPrefix(rest, "\n") {
		return rest
	}
	return text
}

// spellOut gives what a person typed to get the sequence <target|label>.
func spellOut(sequence, target, label string) string {
	switch {
	case strings.HasPrefix(target, "@"):
		return "<" + target + ">"
	case strings.HasPrefix(target, "#"):
		if label == "" {
			return "<" + target + ">"
		}
		return "#" + label
	case strings.HasPrefix(target, "!subteam^"):
		return "<" + sequence + ">" // a grant needs the ID
	case target == "!here", target == "!channel", target == "!everyone":
		return "@" + target[1:]
	case strings.HasPrefix(target, "!") && label != "":
		return label
	}
	_, address, isLink := strings.Cut(target, ":")
	switch {
	case !isLink || strings.ContainsAny(target, " \n"):
		return "<" + sequence + ">"
	case label == "":
		return target
	case label == target, label == strings.TrimPrefix(address, "//"), strings.HasPrefix(target, "tel:"):
		return label
	}
	return "[" + label + "](" + target + ")"
}
