package markdown

import (
	"strings"

	"github.com/yuin/goldmark/util"
)

// Escape returns Markdown that shows text literally. Indentation becomes no-break spaces.
func Escape(text string) string {
	var out strings.Builder
	for line := range strings.Lines(normalize(text)) {
		rest := strings.TrimLeft(line, " \t")
		if !isBlank(rest) {
			indent := strings.ReplaceAll(line[:len(line)-len(rest)], "\t", "    ")
			out.WriteString(strings.Repeat("\u00a0", len(indent)))
		}
		digits := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		for i := range len(rest) {
			if isMarkup(rest, i, digits) {
				out.WriteByte('\\')
			}
			out.WriteByte(rest[i])
		}
	}
	return out.String()
}

// isMarkup reports whether line[i] could have a meaning. The line starts with that many digits.
// It spares "]", with which "\[" would enclose a formula, and what else it can,
// since people also read Markdown unrendered in a terminal.
func isMarkup(line string, i, digits int) bool {
	after := line[i+1:]
	switch line[i] {
	case '\\', '`', '*', '~', '[', '<', '>', '&', '#', '|':
		return true
	case '_':
		return i == 0 || after == "" || !util.IsAlphaNumeric(line[i-1]) || !util.IsAlphaNumeric(after[0])
	case '-', '+', '=':
		return i == 0
	case '$': // it could end a formula, unless it starts a price
		return after == "" || !util.IsNumeric(after[0])
	case ':':
		// After a lone letter, the next character's escape would look like the root of a drive.
		isDrive := i > 0 && util.IsAlphaNumeric(line[i-1]) && (i == 1 || !util.IsAlphaNumeric(line[i-2]))
		return i == 0 || strings.HasPrefix(after, "//") || isDrive && after != "" && after[0] != '\\' && isMarkup(line, i+1, digits)
	case '.', ')':
		if line[i] == '.' && strings.HasPrefix(after, "_") {
			return true // or the underscore's escape would look like a relative path
		}
		return i > 0 && i == digits && (after == "" || util.IsSpace(after[0]))
	}
	return false
}

// Code returns an inline code span that holds text. Line breaks become spaces.
func Code(text string) string {
	text = strings.ReplaceAll(normalize(text), "\n", " ")
	if text == "" {
		text = " "
	}
	// A parser strips one space from each end when both ends have one.
	spaced := text[0] == ' ' && text[len(text)-1] == ' ' && strings.Trim(text, " \t") != ""
	if spaced || text[0] == '`' || text[len(text)-1] == '`' {
		text = " " + text + " "
	}
	ticks := strings.Repeat("`", longestTicks(text)+1)
	return ticks + text + ticks
}

// Fence returns a fenced code block that holds text. It must stand on lines of its own.
func Fence(text string) string {
	text = strings.TrimSuffix(normalize(text), "\n")
	ticks := strings.Repeat("`", max(len(fenceTicks), longestTicks(text)+1))
	return ticks + "\n" + text + "\n" + ticks
}

func longestTicks(text string) int {
	longest, run := 0, 0
	for i := range len(text) {
		run++
		if text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

// Close ends a fenced code block that markdown leaves open at the margin, so
// that what is added after it is not taken for code. A block inside a list or a
// quote ends with its container.
func Close(markdown string) string {
	open := ""
	for line := range strings.Lines(markdown) {
		line = strings.TrimRight(line, " \t\r\n")
		if open != "" {
			line = strings.TrimLeft(line, " ")
			if strings.HasPrefix(line, open) && strings.Trim(line, open[:1]) == "" {
				open = ""
			}
		} else if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
			if info := strings.TrimLeft(line, line[:1]); line[0] == '~' || !strings.Contains(info, "`") {
				open = line[:len(line)-len(info)]
			}
		}
	}
	if open == "" {
		return markdown
	}
	return strings.TrimSuffix(markdown, "\n") + "\n" + open
}

// Plain readies Parley's own Markdown for a terminal. It undoes Escape and Fence
// and drops bold marks; the rest reads well as it is.
func Plain(markdown string) string {
	var out strings.Builder
	fence := ""
	for line := range strings.Lines(markdown) {
		bare := strings.TrimSuffix(line, "\n")
		switch {
		case fence != "" && bare == fence:
			fence = ""
		case fence != "":
			out.WriteString(line)
		case len(bare) >= len(fenceTicks) && strings.Trim(bare, "`") == "":
			fence = bare
		default:
			out.Write(util.UnescapePunctuations([]byte(strings.ReplaceAll(line, "**", ""))))
		}
	}
	return out.String()
}
