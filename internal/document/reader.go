package document

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/parley/parley/internal/document/extract"
	"github.com/parley/parley/internal/document/office"
	"github.com/parley/parley/internal/document/pdf"
	"github.com/parley/parley/internal/document/photo"
	"github.com/parley/parley/internal/refusal"
)

// What a Reader returns.
type (
	Content = extract.Content
	Image   = extract.Image
	Notes   = extract.Notes
)

// The kinds of note.
const (
	Loss  = extract.Loss
	Doubt = extract.Doubt
)

const (
	maxReadTime = 30 * time.Second
	pdfIdleTime = 5 * time.Minute

	// Files that are read at once share memoryBudget. Each takes a share for its format.
	memoryBudget = photo.MaxMemory
	pdfShare     = memoryBudget * 2 / 3
	officeShare  = memoryBudget * 2 / 3
	// Photos come in bursts, and those that wait already take much memory.
	maxPhotosAtOnce = 1
	// Text has a queue of its own, so that it never waits for a slow document.
	maxTextsAtOnce = 2
)

var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// Input is a file to read.
type Input struct {
	// Name and Type are the sender's claims. They only help to word a refusal.
	Name, Type string
	Content    []byte
	// ScannedPages is how many scanned pages of a PDF to return as images, up to
	// MaxScannedPages. Leave it 0 for a model that takes no images.
	ScannedPages int
}

// Reader reads files of every supported format. Its bounds on memory hold for
// one Reader, so a process shares one. It is safe for concurrent use.
type Reader struct {
	memory   *semaphore.Weighted
	photos   *semaphore.Weighted
	texts    *semaphore.Weighted
	pdf      *pdf.Engine
	readTime time.Duration
}

// NewReader returns a Reader, which costs nothing until it reads.
func NewReader() *Reader {
	r := &Reader{
		memory:   semaphore.NewWeighted(memoryBudget),
		photos:   semaphore.NewWeighted(maxPhotosAtOnce),
		texts:    semaphore.NewWeighted(maxTextsAtOnce),
		readTime: maxReadTime,
	}
	r.pdf = pdf.NewEngine(pdfIdleTime, r.memory, memoryBudget)
	return r
}

// Close lets go of the PDF reader now, without waiting until it has been idle.
func (r *Reader) Close() { r.pdf.Release() }

// Read tells the format by the content, and blocks while other files use the
// memory that this one needs. Its error is ctx's, or a refusal whose message is
// a clause such as "it is locked with a password", or a failure to start the PDF reader.
func (r *Reader) Read(ctx context.Context, in Input) (content Content, err error) {
	defer func() {
		if recover() != nil {
			content, err = Content{}, extract.Damaged("its reader failed on it")
		}
	}()
	if len(in.Content) > MaxFileBytes {
		return Content{}, extract.TooLarge(MaxFileBytes>>20, "MiB")
	}
	sniffed := http.DetectContentType(in.Content)
	switch {
	case slices.Contains(imageTypes, sniffed):
		return r.readPhoto(ctx, in.Content)
	case isPDF(in):
		return r.readPDF(ctx, in)
	case sniffed == "application/zip":
		return r.within(ctx, r.memory, officeShare, func(ctx context.Context) (Content, error) {
			return office.Read(ctx, in.Content)
		})
	}
	return r.within(ctx, r.texts, 1, func(ctx context.Context) (Content, error) { return ReadText(ctx, in) })
}

func (r *Reader) readPhoto(ctx context.Context, content []byte) (Content, error) {
	picture, err := photo.Inspect(content)
	if err != nil {
		return Content{}, err
	}
	if picture.Fits() {
		return Content{Images: []Image{{Type: picture.Type, Content: content}}}, nil
	}
	if err := r.photos.Acquire(ctx, 1); err != nil {
		return Content{}, err
	}
	defer r.photos.Release(1)
	return r.within(ctx, r.memory, picture.Memory, picture.Scale)
}

func (r *Reader) readPDF(ctx context.Context, in Input) (Content, error) {
	done, err := r.pdf.Hold(ctx)
	if err != nil {
		return Content{}, err
	}
	defer done()
	return r.within(ctx, r.memory, pdfShare, func(ctx context.Context) (Content, error) {
		return r.pdf.Read(ctx, in.Content, min(in.ScannedPages, MaxScannedPages))
	})
}

// within waits for a share of queue, and then gives read a limited time.
func (r *Reader) within(ctx context.Context, queue *semaphore.Weighted, share int64, read func(context.Context) (Content, error)) (Content, error) {
	if err := queue.Acquire(ctx, share); err != nil {
		return Content{}, err
	}
	defer queue.Release(share)
	limited, cancel := context.WithTimeout(ctx, r.readTime)
	defer cancel()
	content, err := read(limited)
	switch {
	case err == nil:
		return content, nil
	case ctx.Err() != nil:
		return Content{}, ctx.Err()
	case errors.Is(limited.Err(), context.DeadlineExceeded):
		return Content{}, refusal.New(refusal.TooLarge, "it takes more than %.0f seconds to read", r.readTime.Seconds())
	}
	return Content{}, err
}
