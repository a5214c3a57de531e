package markdown

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

const (
	whiteSpace = " \t\n"
	// lineMarkers open a list item, quote or heading, and should not end a piece alone.
	lineMarkers = " \t>#-+*•◦.)0123456789"
)

// rank orders the places to cut, from the worst to the best.
type rank int

const (
	betweenRunes rank = iota
	betweenGraphemes
	betweenCodeWords
	betweenWords
	betweenLines
	betweenParagraphs
	ranks
)

type splitter struct {
	capacity
	text   string
	fences []fence
	glued  []bool // glued[i] forbids a cut before text[i]
}

// split cuts a document into pieces. A cut depends only on the text that could fit in its
// piece, so earlier pieces hold still while an answer grows.
func split(doc *document) []string {
	s := splitter{capacity: doc.capacity, text: strings.TrimRight(doc.text.String(), whiteSpace), fences: doc.fences}
	start := s.skipSpace(0)
	if rest := s.text[start:]; s.holds(rest) && !isBlank(rest) {
		return []string{rest}
	}
	s.glued = make([]bool, doc.text.Len()+1)
	for _, whole := range doc.whole {
		s.glue(whole.start+1, whole.end)
	}
	for _, f := range s.fences {
		s.glue(f.start+1, f.body.start+1)
		s.glue(f.body.end, f.end)
	}
	var pieces []string
	for start < len(s.text) {
		end := s.cut(start)
		if piece := s.piece(start, end); piece != "" {
			pieces = append(pieces, piece)
		}
		start = s.resume(end)
	}
	return pieces
}

// glue marks a range of bytes as one that a split should not part.
func (s *splitter) glue(start, end int) {
	for i := start; i < end; i++ {
		s.glued[i] = true
	}
}

// fencesFrom returns the code blocks that end after offset.
func (s *splitter) fencesFrom(offset int) []fence {
	return s.fences[sort.Search(len(s.fences), func(i int) bool { return s.fences[i].end > offset }):]
}

// fenceAround returns the code block that a cut at offset would part.
func (s *splitter) fenceAround(offset int) (fence, bool) {
	if rest := s.fencesFrom(offset); len(rest) > 0 && rest[0].start < offset {
		return rest[0], true
	}
	return fence{}, false
}

// cut returns where the piece that begins at start ends.
func (s *splitter) cut(start int) int {
	size := 0
	if f, ok := s.fenceAround(start); ok {
		size = f.body.start - f.start
	}
	// The window keeps one endless grapheme cluster from being read again for every piece.
	window := s.text[:min(len(s.text), start+(s.limit+1)*utf8.UTFMax)]
	fences := s.fencesFrom(start)
	var last [ranks]struct{ offset, size int } // the last cut of each rank or better
	clusterEnd, hasWords := start, false
	for i := start; size <= s.limit; {
		if i == len(s.text) {
			return i
		}
		if len(fences) > 0 && fences[0].end <= i {
			fences = fences[1:]
		}
		inCode := len(fences) > 0 && fences[0].start < i
		if i > start && !s.glued[i] && (!inCode || size+len(fenceCloser) <= s.limit) {
			best := betweenRunes
			if i == clusterEnd {
				best = s.rankAt(i, inCode, hasWords)
			}
			for r := range best + 1 {
				last[r].offset, last[r].size = i, size
			}
		}
		if i == clusterEnd {
			clusterEnd += clusterLength(window[i:])
		}
		r, width := utf8.DecodeRuneInString(s.text[i:])
		hasWords = r != '\n' && (hasWords || !strings.ContainsRune(lineMarkers, r))
		size += s.units(r)
		i += width
	}
	for r := betweenParagraphs; r > betweenRunes; r-- {
		// A better boundary is not worth a piece that is mostly empty.
		if last[r].offset > 0 && (r <= betweenWords || last[r].size >= s.limit/4) {
			return last[r].offset
		}
	}
	return last[betweenRunes].offset
}

// rankAt rates a cut at the grapheme boundary i. hasWords says that the line so far is more than markers.
func (s *splitter) rankAt(i int, inCode, hasWords bool) rank {
	rest := s.text[i:]
	switch {
	case !inCode && (strings.HasPrefix(rest, "\n\n") || strings.HasPrefix(rest, fenceCloser)):
		return betweenParagraphs
	case rest[0] == '\n':
		return betweenLines
	case !hasWords || (rest[0] != ' ' && s.text[i-1] != ' '):
		return betweenGraphemes
	case inCode:
		return betweenCodeWords
	}
	return betweenWords
}

// piece returns the text between two cuts with its fences made whole, or "" if it shows nothing.
func (s *splitter) piece(start, end int) string {
	text, shown := s.text[start:end], span{start, end}
	if f, ok := s.fenceAround(start); ok {
		text = s.text[f.start:f.body.start] + text
	}
	if f, ok := s.fenceAround(end); ok {
		text += fenceCloser
		if f.start == start {
			shown.start = f.body.start
		}
	}
	if isBlank(s.text[shown.start:shown.end]) {
		return ""
	}
	return strings.TrimRight(text, whiteSpace)
}

// resume returns where the piece after a cut begins. Code loses only the line break at the cut.
func (s *splitter) resume(cut int) int {
	f, inCode := s.fenceAround(cut)
	switch {
	case !inCode:
		return s.skipSpace(cut)
	case cut >= f.textEnd:
		return s.skipSpace(f.end)
	case s.text[cut] == '\n':
		return cut + 1
	}
	return cut
}

// skipSpace passes over white space, but not over the indentation of a new line.
func (s *splitter) skipSpace(offset int) int {
	end := len(s.text) - len(strings.TrimLeft(s.text[offset:], whiteSpace))
	if lineBreak := strings.LastIndexByte(s.text[offset:end], '\n'); lineBreak >= 0 {
		return offset + lineBreak + 1
	}
	if end > offset && clusterLength(s.text[end-1:min(len(s.text), end+utf8.UTFMax)]) > 1 {
		return end - 1 // the last space carries a combining mark
	}
	return end
}

func clusterLength(text string) int {
	if len(text) > 1 && text[0] < utf8.RuneSelf && text[1] < utf8.RuneSelf {
		return 1
	}
	cluster, _, _, _ := uniseg.FirstGraphemeClusterInString(text, -1)
	return len(cluster)
}
