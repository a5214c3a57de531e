package extract

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Builder collects a file's content. The zero value is ready to use.
type Builder struct {
	// Unplaced leaves out of the notes where unread things are, for a reader that marks pages late.
	Unplaced bool

	text    strings.Builder
	content Content
	numbers map[Kind]int
	unread  []tally
	full    bool
}

type tally struct {
	thing  string
	count  int
	places []int
	kind   Kind
}

// Full reports that the text has reached MaxTextBytes, so that reading can stop.
func (b *Builder) Full() bool { return b.full }

// Line adds text and a line break, without control characters.
func (b *Builder) Line(line string) {
	if b.full || strings.TrimSpace(line) == "" {
		return
	}
	line = strings.Map(printable, line)
	if room := MaxTextBytes - b.text.Len() - 1; len(line) > room {
		line = strings.ToValidUTF8(line[:max(room, 0)], "")
		b.full = true
	}
	if line != "" {
		b.text.WriteString(line)
		b.text.WriteByte('\n')
	}
}

func printable(r rune) rune {
	if unicode.IsControl(r) && r != '\n' && r != '\t' {
		return -1
	}
	return r
}

// Begin marks the next page, sheet or slide.
func (b *Builder) Begin(kind Kind, title string) {
	title = OneLine(title)
	marker := fmt.Sprintf("[%s %d]", kind, b.numbers[kind]+1)
	if title != "" {
		marker = fmt.Sprintf("[%s %d: %s]", kind, b.numbers[kind]+1, title)
	}
	b.mark(kind, marker)
}

// Heading marks a heading as Markdown does.
func (b *Builder) Heading(level int, title string) {
	title = OneLine(title)
	if title != "" {
		b.mark(Heading, strings.Repeat("#", level)+" "+title)
	}
}

func (b *Builder) mark(kind Kind, marker string) {
	if b.full {
		return
	}
	if b.numbers == nil {
		b.numbers = map[Kind]int{}
	}
	b.numbers[kind]++
	b.content.Parts = append(b.content.Parts, Part{Kind: kind, Offset: b.text.Len()})
	b.Line(marker)
}

// Image adds a picture of a page.
func (b *Builder) Image(image Image) { b.content.Images = append(b.content.Images, image) }

// Note adds a sentence on what is missing or in doubt, unless it is there already.
func (b *Builder) Note(kind NoteKind, text string) { b.content.Notes.Add(kind, text) }

// Unread counts a thing, such as a "picture", that the current part holds and the text does not.
func (b *Builder) Unread(thing string) {
	i := slices.IndexFunc(b.unread, func(t tally) bool { return t.thing == thing })
	if i < 0 {
		i = len(b.unread)
		b.unread = append(b.unread, tally{thing: thing})
	}
	t := &b.unread[i]
	t.count++
	if b.Unplaced {
		return
	}
	for _, kind := range []Kind{Page, Sheet, Slide} {
		number := b.numbers[kind]
		if number > 0 && (len(t.places) == 0 || t.places[len(t.places)-1] != number) {
			t.kind = kind
			t.places = append(t.places, number)
		}
	}
}

// Content returns all that was added.
func (b *Builder) Content() Content {
	for _, t := range b.unread {
		b.Note(Loss, t.sentence())
	}
	if b.full {
		b.Note(Loss, fmt.Sprintf("Only the first %d MiB of its text were read.", MaxTextBytes>>20))
	}
	b.content.Text = b.text.String()
	return b.content
}
