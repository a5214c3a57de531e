package llm

import "strings"

const (
	blanks       = " \t\r\n"
	loneClose    = "</think>"
	longestClose = len("</thinking>")
)

// thinkFilter takes reasoning in tags off the front of a streamed answer. What
// it gives does not depend on where the chunks were cut.
type thinkFilter struct {
	text      strings.Builder // all that was let through
	reasoning strings.Builder
	space     strings.Builder // blanks that no text has followed yet
	held      string          // perhaps the start of a tag
	closer    string          // the tag that ends the open block, if one is open
	tagged    bool            // the answer began with a tag
}

// write takes the next chunk and returns what may be shown now.
func (f *thinkFilter) write(chunk string) string {
	if f.text.Len() > 0 {
		f.text.WriteString(chunk)
		return chunk
	}
	rest := f.held + chunk
	f.held = ""
	for rest != "" {
		if f.closer != "" {
			rest = f.skipBlock(rest)
			continue
		}
		word := strings.TrimLeft(rest, blanks)
		f.space.WriteString(rest[:len(rest)-len(word)])
		tag, undecided := leadingTag(word)
		if tag == "" {
			f.held = word
			if undecided {
				return ""
			}
			return f.flush()
		}
		f.tagged = true
		rest = word[len(tag):]
		f.space.Reset()
		if tag != loneClose {
			f.closer = "</" + tag[1:]
		}
	}
	return ""
}

// skipBlock keeps reasoning up to the closing tag and returns what follows it.
func (f *thinkFilter) skipBlock(text string) string {
	thought, rest, closed := strings.Cut(text, f.closer)
	if closed {
		f.closer = ""
	} else {
		sure := max(0, len(text)-longestClose)
		thought = text[:sure]
		f.held = text[sure:]
	}
	f.reasoning.WriteString(thought)
	return rest
}

// leadingTag returns the tag that text starts with, or whether one may yet come.
func leadingTag(text string) (tag string, undecided bool) {
	for _, tag := range [...]string{"<think>", "<thinking>", "<thought>", loneClose} {
		if strings.HasPrefix(text, tag) {
			return tag, false
		}
		undecided = undecided || strings.HasPrefix(tag, text)
	}
	return "", undecided
}

// flush lets through what was held back and proved to be no tag.
func (f *thinkFilter) flush() string {
	if f.closer != "" || f.held == "" {
		return ""
	}
	first := trimOpening(f.space.String() + f.held)
	f.held = ""
	f.text.WriteString(first)
	return first
}

func (f *thinkFilter) result() (text, reasoning string) {
	text, reasoning = f.text.String(), f.reasoning.String()
	if f.closer != "" {
		reasoning += f.held
	}
	if !f.tagged {
		if at := findLoneClose(text); at >= 0 {
			text, reasoning = trimOpening(text[at+len(loneClose):]), text[:at]
		}
	}
	return text, strings.Trim(reasoning, blanks)
}

// trimOpening drops leading blanks, but not an indent that makes a code block.
func trimOpening(text string) string {
	word := strings.TrimLeft(text, blanks)
	line := text[strings.LastIndexAny(text[:len(text)-len(word)], "\r\n")+1:]
	if word != "" && isIndented(line) {
		return line
	}
	return word
}

func isIndented(line string) bool {
	return strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")
}

// findLoneClose returns where a closing tag ends reasoning whose opening tag was
// in the server's prompt template, or -1. A tag that is in code, is named within
// a sentence or follows an opening tag is part of the answer.
func findLoneClose(text string) int {
	if !strings.Contains(text, loneClose) {
		return -1
	}
	fence, start := "", 0
	for line := range strings.Lines(text) {
		bare := strings.Trim(line, blanks)
		switch opens := fenceOf(bare); {
		case fence != "":
			if opens == bare && strings.HasPrefix(opens, fence) {
				fence = ""
			}
		case opens != "":
			fence = opens
		case !isIndented(line):
			before, after, found := strings.Cut(line, loneClose)
			if found && !isQuotedTag(before, after) {
				if strings.Contains(text[:start+len(before)], "<think>") {
					return -1
				}
				return start + len(before)
			}
		}
		start += len(line)
	}
	return -1
}

// fenceOf returns the code fence that line starts with, if any.
func fenceOf(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	rest := strings.TrimLeft(line, line[:1])
	if strings.Contains(rest, "`") {
		return "" // inline code
	}
	return line[:len(line)-len(rest)]
}

func isQuotedTag(before, after string) bool {
	if strings.Contains(after, "`") && (strings.Count(before, "`")%2 == 1 || strings.Count(before, "``")%2 == 1) {
		return true
	}
	midLine := strings.Trim(before, blanks) != "" && strings.Trim(after, blanks) != ""
	return midLine && strings.TrimRight(before, ` "'“‘(*`) != before
}
