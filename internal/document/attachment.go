// Package document turns a person's file into something that a model can read.
package document

import (
	"context"
	"fmt"

	"github.com/parley/parley/internal/document/extract"
	"github.com/parley/parley/internal/session"
)

// Limits on the attachments of one turn.
const (
	MaxFiles = 10
	// MaxTotalBytes bounds what is kept of them: their text, and their images once scaled.
	MaxTotalBytes = 20 << 20
	// MaxImageBytes bounds an image that is passed on unread, as in a REST request.
	MaxImageBytes = 10 << 20
)

// ReadFunc is Reader.Read or ReadText. Code that takes one in place of a Reader leaves
// the PDF reader, which is 17 MB, out of programs that never make a Reader.
type ReadFunc func(ctx context.Context, in Input) (Content, error)

// Attachments returns what a session keeps of a file: its text, and then its images.
// The original is not kept.
func Attachments(name string, content Content) []session.File {
	name = extract.OneLine(name)
	var files []session.File
	if content.Text != "" {
		file := session.File{Name: name, Type: "text/plain", Content: []byte(content.Text)}
		file.PartKind, file.PartStarts = extract.NumberedParts(content.Parts)
		files = append(files, file)
	}
	for _, image := range content.Images {
		file := session.File{Name: name, Type: image.Type, Content: image.Content}
		if image.Page > 0 {
			file.Name = fmt.Sprintf("%s, page %d", name, image.Page)
		}
		files = append(files, file)
	}
	return files
}

// Size is the bytes that some attachments take.
func Size(files []session.File) (total int) {
	for _, file := range files {
		total += len(file.Content)
	}
	return total
}
