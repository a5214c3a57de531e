package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

const (
	maxUploadBytes = 64 << 20
	maxUploadTime  = 10 * time.Minute
)

// readUpload is readForm for the one form that has files. They stay in memory, since a
// container may have no folder to write to.
func (v *visit) readUpload() error {
	_ = http.NewResponseController(v.w).SetReadDeadline(time.Now().Add(maxUploadTime)) // else the listener's own applies
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxUploadBytes)
	err := v.r.ParseMultipartForm(maxUploadBytes)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || errors.Is(err, multipart.ErrMessageTooLarge) {
		return refusal.New(refusal.TooLarge, "One upload can have at most %d MiB and %d files. Send the files in several.", maxUploadBytes>>20, library.MaxFiles)
	}
	if err != nil {
		return refusal.New(refusal.Invalid, "The upload is malformed or was cut short.")
	}
	return nil
}

func (s section) attach(v *visit) error {
	item, err := s.pinned(v)
	if err != nil {
		return err
	}
	var uploads []library.Upload
	for _, header := range v.r.MultipartForm.File["files"] {
		uploads = append(uploads, library.Upload{Name: header.Filename, Read: func(context.Context) ([]byte, error) {
			file, err := header.Open()
			if err != nil {
				return nil, err
			}
			defer file.Close()
			return io.ReadAll(file)
		}})
	}
	if len(uploads) == 0 {
		return refusal.New(refusal.Invalid, "Choose at least one file.")
	}
	attached, err := v.Operator.Engine.Library.Attach(v.ctx, v.Operator.Actor, v.Operator.Team, item, uploads)
	if err == nil {
		err = refusalOfLeftOutFiles(attached.Outcomes)
	}
	return s.finishEquipping(v, attached.Result, err)
}

// refusalOfLeftOutFiles is a refusal that names each file which was not attached, or nil.
func refusalOfLeftOutFiles(outcomes []library.FileOutcome) error {
	var sentences []string
	for _, outcome := range outcomes {
		if outcome.Refusal != "" {
			sentences = append(sentences, fmt.Sprintf("Left out %s: %s.", text.Quote(outcome.File.Name), outcome.Refusal))
		}
	}
	if len(sentences) == 0 {
		return nil
	}
	if kept := len(outcomes) - len(sentences); kept > 0 {
		sentences = append(sentences, "Attached "+text.Count(kept, "other file")+".")
	}
	return refusal.New(refusal.Invalid, "%s", strings.Join(sentences, " "))
}

func (s section) detach(v *visit) error {
	item, err := s.pinned(v)
	if err != nil {
		return err
	}
	result, err := v.Operator.Engine.Library.Detach(v.ctx, v.Operator.Actor, v.Operator.Team, item, v.field("file"))
	return s.finishEquipping(v, result, err)
}

// download hands out a file's original bytes, which a browser never shows as a page.
func (s section) download(v *visit) error {
	shelf, item, err := s.findOrDeleted(v)
	if err != nil {
		return err
	}
	version, err := shelf.Version(v.ctx, item, v.number("version", item.Version))
	if err != nil {
		return err
	}
	file, found := library.FindFile(version.Files, v.field("file"))
	if !found {
		return refusal.New(refusal.NotFound, "That version of the context has no such file.")
	}
	content, err := shelf.FileBytes(v.ctx, item, file)
	if err != nil {
		return err
	}
	v.attachment(file.Name, "application/octet-stream")
	_, _ = v.w.Write(content) // it fails only if the visitor has gone
	return nil
}

// SizeOf is a file's size for people.
func (editorPage) SizeOf(file library.File) string { return humanize.IBytes(uint64(file.Size)) }

// FileChanges says how the files of the two versions differ.
func (p versionsPage) FileChanges() library.FileChanges {
	return library.CompareFiles(p.From.Files, p.To.Files)
}
