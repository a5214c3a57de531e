package library

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/parley/parley/internal/document/extract"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

const (
	maxFileNameBytes = 255
	maxNoteBytes     = 400
	// savingTime is kept back from a deadline, so that slow files do not cost those before them.
	savingTime = 5 * time.Second
)

// staging reads uploads one at a time and stores their pieces, ahead of the write that lists them.
type staging struct {
	library *Library
	team    string
	dryRun  bool
	// fresh has, by digest, the files that the team did not have.
	fresh map[string]storedFile
}

func (l *Library) newStaging(team string, dryRun bool) *staging {
	return &staging{library: l, team: team, dryRun: dryRun, fresh: map[string]storedFile{}}
}

// addAll stages the uploads for a context that has these files.
func (s *staging) addAll(ctx context.Context, files []File, uploads []Upload) ([]FileOutcome, error) {
	reading := ctx
	if deadline, limited := ctx.Deadline(); limited {
		var cancel context.CancelFunc
		reading, cancel = context.WithDeadline(ctx, deadline.Add(-min(savingTime, time.Until(deadline)/4)))
		defer cancel()
	}
	var outcomes []FileOutcome
	var taken []File
	for _, upload := range uploads {
		file, err := s.add(reading, files, taken, upload)
		if err == nil {
			taken = append(taken, file)
			files, _ = withFile(files, file) // add has checked the limits
		}
		outcome := FileOutcome{File: file}
		if refused, ok := refusal.From(err); ok {
			outcome = FileOutcome{File: File{Name: upload.Name}, Refusal: refused.Message}
		} else if err != nil && reading.Err() != nil && ctx.Err() == nil {
			outcome = FileOutcome{File: File{Name: upload.Name}, Refusal: "there was no time left to read it; attach it on its own"}
		} else if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

// add stages one upload. taken are the files that came before it in the same request.
func (s *staging) add(ctx context.Context, files, taken []File, upload Upload) (file File, err error) {
	if file.Name, err = CleanFileName(upload.Name); err != nil {
		return file, err
	}
	if _, repeated := FindFile(taken, file.Name); repeated {
		return file, refusal.New(refusal.Invalid, "another of these files has the same name")
	}
	if _, err := withFile(files, file); err != nil {
		return file, err
	}
	original, err := upload.Read(ctx)
	if err != nil {
		return file, err
	}
	file.Digest = DigestOf(original)
	if former, _ := FindFile(files, file.Name); former.Digest == file.Digest {
		return former, nil
	}
	stored, known := s.fresh[file.Digest]
	if !known {
		if stored, known, err = s.library.findStored(ctx, s.team, file.Digest); err != nil {
			return file, err
		}
	}
	var packed []byte
	if !known {
		if stored, packed, err = s.library.readUpload(ctx, file.Name, original); err != nil {
			return file, err
		}
	}
	file.Size = stored.Size
	file.TextSize = stored.TextSize
	file.Note = stored.Note
	if _, err := withFile(files, file); err != nil || known {
		return file, err
	}
	if !s.dryRun {
		if err := s.library.writePieces(ctx, s.team, stored, original, packed); err != nil {
			return file, err
		}
	}
	s.fresh[file.Digest] = stored
	return file, nil
}

// readUpload extracts a new file's text, and returns it packed.
func (l *Library) readUpload(ctx context.Context, name string, original []byte) (storedFile, []byte, error) {
	content, err := l.Extract(ctx, name, original)
	if err != nil {
		return storedFile{}, nil, err
	}
	packed := packText(FileText{Text: content.Text, Parts: content.Parts})
	note := strings.Join(content.Notes.Sentences(extract.Loss, extract.Doubt), " ")
	if len(note) > maxNoteBytes {
		note = text.Clip(note, maxNoteBytes) + "…"
	}
	return storedFile{Upload: rand.Text(), At: time.Now().UTC(), Size: len(original), TextSize: len(content.Text), PackedSize: len(packed), Note: note}, packed, nil
}

// extractPlainText is a library's Extract until it is given another.
func extractPlainText(_ context.Context, _ string, original []byte) (extract.Content, error) {
	body, err := text.Decode(original)
	if err != nil || strings.TrimSpace(body) == "" {
		return extract.Content{}, refusal.New(refusal.Invalid, "it has no plain text")
	}
	return extract.Content{Text: body}, nil
}

// discardUnused removes the pieces that the save did not take. After a failure of the
// store the save may yet take effect, so that, like a failure here, is left to TidyFiles.
func (s *staging) discardUnused(ctx context.Context, saveErr error) {
	if _, refused := refusal.From(saveErr); s.dryRun || saveErr != nil && !refused {
		return
	}
	for digest, ours := range s.fresh {
		if kept, _, err := s.library.findStored(ctx, s.team, digest); err == nil && kept.Upload != ours.Upload {
			_ = s.library.removePieces(ctx, s.team, ours)
		}
	}
}

// CleanFileName returns a file's name in its stored form: on one line, without a folder, and
// without the marks that reverse how text is shown. Its refusal is a clause.
func CleanFileName(name string) (string, error) {
	name = strings.ToValidUTF8(name[strings.LastIndexAny(name, `/\`)+1:], "\ufffd")
	letters := slices.DeleteFunc([]rune(name), func(r rune) bool {
		return unicode.Is(unicode.Bidi_Control, r) || unicode.IsControl(r) && !unicode.IsSpace(r)
	})
	name = norm.NFC.String(strings.Join(strings.Fields(string(letters)), " "))
	switch {
	case strings.Trim(name, ".") == "":
		return "", refusal.New(refusal.Invalid, "it has no name")
	case len(name) > maxFileNameBytes:
		return "", refusal.New(refusal.Invalid, "its name is over the limit of %d bytes", maxFileNameBytes)
	}
	return name, nil
}
