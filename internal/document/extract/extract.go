// Package extract holds what the readers of all formats share: the result that
// they build, and the words in which they refuse a file.
package extract

import (
	"strings"

	"github.com/parley/parley/internal/refusal"
)

// MaxTextBytes is the most text that is taken from one file.
const MaxTextBytes = 8 << 20

// Content is what was read from a file.
type Content struct {
	// Text is UTF-8, with a marker on a line of its own where each part begins.
	Text   string
	Parts  []Part
	Images []Image
	Notes  Notes
}

// Kind is a way in which a file is divided.
type Kind string

// The kinds of part.
const (
	Page    Kind = "Page"
	Sheet   Kind = "Sheet"
	Slide   Kind = "Slide"
	Heading Kind = "Heading"
)

// Part locates a marker. A file's own words can imitate a marker, but never add a Part.
type Part struct {
	Kind Kind
	// Offset is where the marker begins in the text, in bytes.
	Offset int
}

// NumberedParts returns what a citation calls a file's parts, such as "page", and where each
// begins. Headings are left out, since nobody cites one by its number.
func NumberedParts(parts []Part) (kind string, starts []int) {
	for _, part := range parts {
		if part.Kind != Heading {
			kind = strings.ToLower(string(part.Kind))
			starts = append(starts, part.Offset)
		}
	}
	return kind, starts
}

// Image is a picture in a format and size that providers take.
type Image struct {
	Type    string
	Content []byte
	// Page is the page that it shows, or 0 for a photo.
	Page int
}

// Damaged refuses a file that breaks the rules of its format.
func Damaged(cause string) error {
	return refusal.New(refusal.Invalid, "it is damaged (%s)", cause)
}

// TooLarge refuses a file that is past a limit, such as "2000 pages".
func TooLarge(limit int, unit string) error {
	return refusal.New(refusal.TooLarge, "it is over the limit of %d %s", limit, unit)
}

// Locked refuses a file that needs a password.
func Locked() error {
	return refusal.New(refusal.Invalid, "it is locked with a password; attach a copy without one")
}
