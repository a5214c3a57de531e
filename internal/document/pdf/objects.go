package pdf

import (
	"cmp"
	"fmt"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/parley/parley/internal/document/extract"
)

const (
	// maxObjects bounds the survey of a page, where a map can have millions.
	maxObjects   = 3000
	maxFormDepth = 8
	// Fewer shapes than this are rules and borders.
	minDrawingShapes = 40
	maxAnnotations   = 1000
)

// artwork is what a page has besides text.
type artwork struct {
	objects, pictures, shapes int
	// cover is the share of the page under pictures.
	cover float64
}

func (f *file) findArtwork(page requests.Page) (artwork, error) {
	var art artwork
	size, err := f.pdfium.GetPageSize(&requests.GetPageSize{Page: page})
	if err != nil {
		return art, err
	}
	count, err := f.pdfium.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil {
		return art, err
	}
	for i := 0; i < count.Count && art.objects < maxObjects; i++ {
		object, err := f.pdfium.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})
		if err != nil {
			return art, err
		}
		before := art.pictures
		if err := f.count(&art, object.PageObject, 0); err != nil {
			return art, err
		}
		if art.pictures == before {
			continue
		}
		if box, err := f.pdfium.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject}); err == nil {
			art.cover += float64((box.Right-box.Left)*(box.Top-box.Bottom)) / (size.Width * size.Height)
		}
	}
	return art, nil
}

func (f *file) count(art *artwork, object references.FPDF_PAGEOBJECT, depth int) error {
	art.objects++
	kind, err := f.pdfium.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object})
	switch {
	case err != nil:
		return err
	case kind.Type == enums.FPDF_PAGEOBJ_TEXT:
		return nil
	case kind.Type == enums.FPDF_PAGEOBJ_IMAGE:
		art.pictures++
		return nil
	case kind.Type != enums.FPDF_PAGEOBJ_FORM || depth == maxFormDepth:
		art.shapes++
		return nil
	}
	children, err := f.pdfium.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: object})
	if err != nil {
		return err
	}
	for i := 0; i < children.Count && art.objects < maxObjects; i++ {
		child, err := f.pdfium.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: object, Index: uint64(i)})
		if err != nil {
			return err
		}
		if err := f.count(art, child.PageObject, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (f *file) noteArt(art artwork, number int) {
	for range art.pictures {
		f.out.Unread("picture")
	}
	if art.shapes >= minDrawingShapes || art.objects >= maxObjects {
		f.drawn = append(f.drawn, number)
	}
}

// readAnnotations adds comments and what was typed into forms, which are no part of a page's text.
func (f *file) readAnnotations(page requests.Page) error {
	count, err := f.pdfium.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return err
	}
	if count.Count > maxAnnotations {
		f.out.Note(extract.Loss, fmt.Sprintf("Only the first %d comments, links and fields of a page were read.", maxAnnotations))
	}
	for i := range min(count.Count, maxAnnotations) {
		found, err := f.pdfium.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})
		if err != nil {
			f.out.Unread("damaged comment")
			continue
		}
		f.readAnnotation(found.Annotation)
		if _, err := f.pdfium.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: found.Annotation}); err != nil {
			return err
		}
	}
	return nil
}

func (f *file) readAnnotation(annotation references.FPDF_ANNOTATION) {
	value := func(key string) string {
		found, err := f.pdfium.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: annotation, Key: key})
		if err != nil {
			return ""
		}
		return extract.OneLine(found.Value)
	}
	kind, err := f.pdfium.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: annotation})
	if err != nil {
		f.out.Unread("damaged comment")
		return
	}
	switch kind.Subtype {
	case enums.FPDF_ANNOT_SUBTYPE_LINK, enums.FPDF_ANNOT_SUBTYPE_POPUP:
	case enums.FPDF_ANNOT_SUBTYPE_WIDGET:
		name, entry := cmp.Or(value("TU"), value("T")), cmp.Or(value("V"), value("AS"))
		if name == "" && entry == "" {
			f.out.Unread("form field") // its value lies with a parent field
			return
		}
		f.out.Line(fmt.Sprintf("[Field %s: %s]", cmp.Or(name, "without a name"), cmp.Or(entry, "empty")))
	default:
		if comment := value("Contents"); comment != "" {
			f.out.Line(fmt.Sprintf("[Comment by %s: %s]", cmp.Or(value("T"), "someone"), comment))
		} else {
			f.out.Unread("highlight or other mark")
		}
	}
}
