package console

import (
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// word matches a word, or any other single character. Scripts that have no spaces go by character.
var word = regexp.MustCompile(`(?s)[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|(?:[^\PL\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\pN\pM])+|.`)

// maxMarkedBytes bounds the run of changed lines that is compared word by word.
const maxMarkedBytes = 256 << 10

// span is a part of a line.
type span struct {
	Text    string
	Changed bool
}

// markWords gives each line of a hunk its spans, with the words marked that differ
// between a run of removed lines and the added ones that follow it.
func markWords(lines []diffLine) {
	for i, line := range lines {
		lines[i].Spans = []span{{Text: line.Text}}
	}
	for start := 0; start < len(lines); {
		middle := start
		for middle < len(lines) && lines[middle].New == 0 {
			middle++
		}
		end := middle
		for end < len(lines) && lines[end].Old == 0 {
			end++
		}
		if start < middle && middle < end {
			markRun(lines[start:middle], lines[middle:end])
		}
		start = max(end, start+1)
	}
}

func markRun(removed, added []diffLine) {
	before, after := wordsOf(removed), wordsOf(added)
	if len(before)+len(after) > maxMarkedBytes {
		return
	}
	var old, fresh []span
	addAll := func(to *[]span, words string, changed bool) {
		for line := range strings.Lines(words) {
			*to = append(*to, span{strings.TrimSuffix(line, "\n"), changed})
		}
	}
	at := 0
	for _, edit := range udiff.Lines(before, after) {
		addAll(&old, before[at:edit.Start], false)
		addAll(&fresh, before[at:edit.Start], false)
		addAll(&old, before[edit.Start:edit.End], true)
		addAll(&fresh, edit.New, true)
		at = edit.End
	}
	addAll(&old, before[at:], false)
	addAll(&fresh, before[at:], false)
	assignSpans(old, removed)
	assignSpans(fresh, added)
}

// wordsOf puts each word on a line of its own, so that a diff of lines compares words.
// An empty line stands for a line's end.
func wordsOf(lines []diffLine) string {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(word.ReplaceAllString(line.Text, "$0\n") + "\n")
	}
	return out.String()
}

// assignSpans gives the words back to their lines, and joins neighbours that are marked alike.
func assignSpans(words []span, lines []diffLine) {
	for i := range lines {
		var spans []span
		start, end := 0, 0
		for ; words[0].Text != ""; words = words[1:] {
			end += len(words[0].Text)
			if words[1].Text == "" || words[1].Changed != words[0].Changed {
				spans = append(spans, span{lines[i].Text[start:end], words[0].Changed})
				start = end
			}
		}
		words = words[1:]
		lines[i].Spans = spans
	}
}
