package pdf

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium"

	"github.com/parley/parley/internal/document/extract"
	"github.com/parley/parley/internal/document/photo"
	"github.com/parley/parley/internal/refusal"

	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

const (
	maxPages = 2000
	// scanSide is the longest side of a scanned page's image: about 140 dpi on A4.
	scanSide = 1600
	// A page that pictures fill is a scan if it has no more text than a stamp or a footer.
	maxScanChars = 200
)

// file is one PDF while it is read.
type file struct {
	pdfium    pdfium.Pdfium
	document  references.FPDF_DOCUMENT
	out       extract.Builder
	scansLeft int
	// Page numbers, for the notes.
	unreadScans, damaged, garbled, unnamedSymbols, drawn, rightToLeft []int
}

func (f *file) read(ctx context.Context, content []byte) (extract.Content, error) {
	pages, err := f.open(content)
	if err != nil {
		return extract.Content{}, err
	}
	for index := 0; index < pages && !f.out.Full(); index++ {
		err := f.readPage(index)
		switch {
		case ctx.Err() != nil:
			return extract.Content{}, ctx.Err()
		case errors.Is(err, pdferrors.ErrPage):
			f.damaged = append(f.damaged, index+1)
		case err != nil:
			// After a trap, the instance's memory cannot be trusted.
			return extract.Content{}, refusal.New(refusal.TooLarge, "its page %d is damaged, or too large to read in %d MiB of memory", index+1, maxMemoryMiB)
		}
	}
	if len(f.damaged) == pages {
		return extract.Content{}, extract.Damaged("it has no page that opens")
	}
	f.noteOmissions()
	return f.out.Content(), nil
}

func (f *file) open(content []byte) (pages int, err error) {
	opened, err := f.pdfium.OpenDocument(&requests.OpenDocument{File: &content})
	switch {
	case errors.Is(err, pdferrors.ErrPassword):
		return 0, extract.Locked()
	case errors.Is(err, pdferrors.ErrSecurity):
		return 0, refusal.New(refusal.Invalid, "it is locked with a certificate or rights management; attach an unlocked copy")
	case err != nil:
		return 0, extract.Damaged("it does not open as a PDF")
	}
	f.document = opened.Document
	count, err := f.pdfium.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: f.document})
	if err != nil {
		return 0, extract.Damaged("its pages cannot be counted")
	}
	if count.PageCount > maxPages {
		return 0, extract.TooLarge(maxPages, "pages")
	}
	return count.PageCount, nil
}

func (f *file) readPage(index int) error {
	number := index + 1
	f.out.Begin(extract.Page, f.label(index))
	page := requests.Page{ByIndex: &requests.PageByIndex{Document: f.document, Index: index}}
	text, err := f.text(page)
	if err != nil {
		return err
	}
	art, err := f.findArtwork(page)
	if err != nil {
		return err
	}
	if err := f.writePage(page, number, text, art); err != nil {
		return err
	}
	return f.readAnnotations(page)
}

// writePage gives a page as an image too if its text is missing or in doubt, and never gives garbled text.
func (f *file) writePage(page requests.Page, number int, text pageText, art artwork) error {
	if text.isGarbled() {
		return f.show(page, number, "Page in a font that does not name its letters", &f.garbled)
	}
	f.out.Line(text.text)
	letters := utf8.RuneCountInString(strings.TrimSpace(text.text))
	if letters == 0 && art.pictures+art.shapes > 0 || letters <= maxScanChars && art.cover > 0.5 {
		return f.show(page, number, "Scanned page", &f.unreadScans)
	}
	if text.hasRightToLeft() {
		f.rightToLeft = append(f.rightToLeft, number)
		if f.scansLeft > 0 {
			return f.render(page, number, "Page whose text above may be out of order")
		}
	}
	if text.unnamed > 0 {
		f.unnamedSymbols = append(f.unnamedSymbols, number)
	}
	f.noteArt(art, number)
	return nil
}

// label gives the number that is printed on a page, if that is not its position.
func (f *file) label(index int) string {
	label, err := f.pdfium.FPDF_GetPageLabel(&requests.FPDF_GetPageLabel{Document: f.document, Page: index})
	if err != nil || label.Label == "" || label.Label == strconv.Itoa(index+1) {
		return ""
	}
	return fmt.Sprintf("numbered %.40s", label.Label)
}

// show gives a page as an image, or adds it to unread once no more images are wanted.
func (f *file) show(page requests.Page, number int, what string, unread *[]int) error {
	if f.scansLeft > 0 {
		return f.render(page, number, what)
	}
	*unread = append(*unread, number)
	f.out.Line("[" + what + ", not read]")
	return nil
}

func (f *file) render(page requests.Page, number int, what string) error {
	f.scansLeft--
	rendered, err := f.pdfium.RenderPageInPixels(&requests.RenderPageInPixels{Page: page, Width: scanSide, Height: scanSide, RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT})
	if err != nil {
		return err
	}
	defer rendered.Cleanup()
	// A page with transparency is rendered on nothing, which JPEG would make black.
	source := rendered.Result.RenderedImage
	paper := image.NewRGBA(source.Bounds())
	draw.Draw(paper, paper.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(paper, paper.Rect, source, paper.Rect.Min, draw.Over)
	picture, err := photo.Encode(paper, false)
	if err != nil {
		return err
	}
	picture.Page = number
	f.out.Image(picture)
	f.out.Line("[" + what + ", given as an image]")
	return nil
}

func (f *file) noteOmissions() {
	note := func(kind extract.NoteKind, format string, pages []int) {
		if len(pages) > 0 {
			f.out.Note(kind, fmt.Sprintf(format, extract.Places(extract.Page, pages)))
		}
	}
	note(extract.Loss, "Scanned pages were not read (%s).", f.unreadScans)
	note(extract.Loss, "Damaged pages were not read (%s).", f.damaged)
	note(extract.Loss, "Pages in a font that does not name its letters were not read (%s).", f.garbled)
	note(extract.Doubt, "A few symbols may be wrong, because their font does not name them (%s).", f.unnamedSymbols)
	note(extract.Doubt, "Arabic or Hebrew text may be out of order (%s).", f.rightToLeft)
	note(extract.Loss, "Drawn lines and shapes, such as charts, were not read (%s).", f.drawn)
	attached, err := f.pdfium.FPDFDoc_GetAttachmentCount(&requests.FPDFDoc_GetAttachmentCount{Document: f.document})
	if err == nil && attached.AttachmentCount > 0 {
		f.out.Note(extract.Loss, fmt.Sprintf("Files attached inside it were not read (%d).", attached.AttachmentCount))
	}
	form, err := f.pdfium.FPDF_GetFormType(&requests.FPDF_GetFormType{Document: f.document})
	if err == nil && form.FormType == enums.FPDF_FORMTYPE_XFA_FULL {
		f.out.Note(extract.Loss, "It is an XFA form, whose fields were not read.")
	}
}
