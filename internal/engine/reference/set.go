// Package reference gives a turn the files of its context: their text, the passages that
// match a question, and the line that names what the model was given.
package reference

import (
	"context"

	"github.com/parley/parley/internal/document/extract"
	"github.com/parley/parley/internal/document/passages"
	"github.com/parley/parley/internal/library"
)

// Set is the files of one version of a context, which need not be loaded yet.
type Set struct {
	// Count is the number of files, and TextBytes the size of all their text.
	Count, TextBytes int

	// key differs whenever a file does, so no cache has to be told of a change.
	key  string
	load func(context.Context) ([]passages.File, error)
}

// Saved returns the files of a context on a shelf. It reads none of them.
func Saved(ctx context.Context, shelf *library.Shelf, item library.Item) (Set, error) {
	listed, err := shelf.Files(ctx, item)
	if err != nil || len(listed) == 0 {
		return Set{}, err
	}
	set := Set{Count: len(listed), key: item.ID + "/" + item.FilesDigest}
	for _, file := range listed {
		set.TextBytes += file.TextSize
	}
	set.load = func(ctx context.Context) ([]passages.File, error) {
		files := make([]passages.File, len(listed))
		for i, file := range listed {
			content, err := shelf.FileText(ctx, item, file)
			if err != nil {
				return nil, err
			}
			files[i] = fileOf(file.Name, content)
		}
		return files, nil
	}
	return set, nil
}

// fileOf puts a library's file in the form that is searched.
func fileOf(name string, content library.FileText) passages.File {
	file := passages.File{Name: name, Text: content.Text}
	file.PartKind, file.PartStarts = extract.NumberedParts(content.Parts)
	return file
}
