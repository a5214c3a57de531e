package document

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// pdfFile has a page for each content stream. It has no index, which PDFium rebuilds.
func pdfFile(t testing.TB, trailer string, pages ...string) []byte {
	if testing.Short() {
		t.Skip("compiles the PDF reader")
	}
	var kids, objects strings.Builder
	for i, page := range pages {
		page, annotations, _ := strings.Cut(page, "\n")
		id := 10 + 2*i
		fmt.Fprintf(&kids, "%d 0 R ", id)
		fmt.Fprintf(&objects, "%d 0 obj <</Type/Page/Parent 2 0 R/Contents %d 0 R/Annots[%s]>> endobj\n", id, id+1, annotations)
		fmt.Fprintf(&objects, "%d 0 obj <</Length %d>> stream\n%s\nendstream endobj\n", id+1, len(page), page)
	}
	return fmt.Appendf(nil, `%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[%s]/Count %d/MediaBox[0 0 600 800]/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/Unnamed 3 0 R/Hebrew 4 0 R/Bitmap 5 0 R>>>>>> endobj
3 0 obj <</Type/Font/Subtype/Type0/BaseFont/Subset/Encoding/Identity-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/Subset>>]>> endobj
4 0 obj <</Type/Font/Subtype/Type1/BaseFont/Helvetica/FirstChar 97/LastChar 98/Widths[500 500]/Encoding<</Differences[97/afii57664/afii57665]>>>> endobj
5 0 obj <</Type/Font/Subtype/Type3/FontBBox[0 0 1 1]/FontMatrix[1 0 0 1 0 0]/FirstChar 97/LastChar 98/Widths[1 1]/Encoding<</Differences[97/a97/a98]>>/CharProcs<</a97 6 0 R/a98 6 0 R>>>> endobj
6 0 obj <</Length 27>> stream
1 0 0 0 1 1 d1 0 0 1 1 re f
endstream endobj
%strailer <</Root 1 0 R%s>>
`, &kids, len(pages), &objects, trailer)
}

func words(text string) string { return "BT /F 10 Tf 20 780 Td (" + text + ") Tj ET " }

func picture(side int) string {
	return fmt.Sprintf("q %d 0 0 %[1]d 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 00> EI Q ", side)
}

func longPDF(t testing.TB, pages int) []byte {
	page := "BT /F 10 Tf 14 TL 20 780 Td " + strings.Repeat("(The quick brown fox jumps over the lazy dog, and then over it again.) ' ", 50) + "ET"
	return pdfFile(t, "", slices.Repeat([]string{page}, pages)...)
}

func TestAPDFIsReadByPageWithCommentsAndFields(t *testing.T) {
	const annotations = "\n<</Subtype/Text/T(Legal)/Contents(Why?)>><</Subtype/Widget/FT/Tx/T(City)/V(Oslo)>>"
	read := mustRead(t, pdfFile(t, "", words("[Page 9]"), words("Two words")+picture(50)+annotations))
	wantContent(t, read, "[Page 1]\n[Page 9]\n[Page 2]\nTwo words\n[Comment by Legal: Why?]\n[Field City: Oslo]\n", "1 picture was not read (page 2).")
	if len(read.Parts) != 2 || !strings.HasPrefix(read.Text[read.Parts[1].Offset:], "[Page 2]") {
		t.Errorf("got the parts %v", read.Parts)
	}
}

func TestScannedPagesAreImagesOnlyWhenAskedFor(t *testing.T) {
	file := pdfFile(t, "", picture(600), picture(600)+words("Scanned"), "")
	unasked := mustRead(t, file)
	if len(unasked.Images) != 0 || !slices.Equal(unasked.Notes.Sentences(Loss), []string{"Scanned pages were not read (pages 1-2)."}) {
		t.Errorf("got %d images and %q", len(unasked.Images), unasked.Notes.Sentences(Loss, Doubt))
	}
	read, err := shared.Read(t.Context(), Input{Content: file, ScannedPages: 1})
	if err != nil || len(read.Images) != 1 || read.Images[0].Page != 1 {
		t.Fatalf("got %d images, and %v", len(read.Images), err)
	}
	wantContent(t, read, "[Page 1]\n[Scanned page, given as an image]\n[Page 2]\nScanned\n[Scanned page, not read]\n[Page 3]\n", "Scanned pages were not read (page 2).")
	if page := decode(t, read.Images[0]); isDark(page, 600, 100) || !isDark(page, 600, 1000) {
		t.Error("the image does not show the page")
	}
}

func inFont(font, text string) string { return "BT /" + font + " 10 Tf 20 700 Td " + text + " Tj ET " }

func TestAGarbledPageIsAnImageAndNeverText(t *testing.T) {
	garbled := inFont("Unnamed", "<002b0048004f004f0052>") // glyph numbers that look like "+HOOR"
	symbol := words("One sign in a line of good words") + inFont("Unnamed", "<0058>")
	read, err := shared.Read(t.Context(), Input{Content: pdfFile(t, "", garbled, garbled, symbol, inFont("Bitmap", "(abba)")), ScannedPages: 1})
	if err != nil || len(read.Images) != 1 || read.Images[0].Page != 1 {
		t.Fatalf("got %d images, and %v", len(read.Images), err)
	}
	wantContent(t, read, `[Page 1]
[Page in a font that does not name its letters, given as an image]
[Page 2]
[Page in a font that does not name its letters, not read]
[Page 3]
One sign in a line of good words
X
[Page 4]
abba
`, "Pages in a font that does not name its letters were not read (page 2).", "A few symbols may be wrong, because their font does not name them (page 3).")
}

func TestARightToLeftPageIsAnImageToo(t *testing.T) {
	read, err := shared.Read(t.Context(), Input{Content: pdfFile(t, "", inFont("Hebrew", "(ba)")), ScannedPages: 1})
	if err != nil || len(read.Images) != 1 {
		t.Fatalf("got %d images, and %v", len(read.Images), err)
	}
	wantContent(t, read, "[Page 1]\nאב\n[Page whose text above may be out of order, given as an image]\n", "Arabic or Hebrew text may be out of order (page 1).")
}

func TestTextThatMayBeMisreadIsADoubtAndAnUnreadPageALoss(t *testing.T) {
	symbol := words("One sign in a line of good words") + inFont("Unnamed", "<0058>")
	notes := mustRead(t, pdfFile(t, "", symbol, inFont("Hebrew", "(ba)"), picture(600))).Notes
	if len(notes.Sentences(Doubt)) != 2 || !slices.Equal(notes.Sentences(Loss), []string{"Scanned pages were not read (page 3)."}) {
		t.Errorf("got %+v", notes)
	}
}

func TestAPDFIsRefusedForItsTrueCause(t *testing.T) {
	key := strings.Repeat("ab", 32)
	wantRefusal(t, "locked", pdfFile(t, "/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -1/O<"+key+">/U<"+key+">>>", words("x")), "password")
	wantRefusal(t, "cut", []byte("%PDF-1.4\n1 0 obj"), "damaged")
	wantRefusal(t, "long", pdfFile(t, "", make([]string, 2001)...), "2000 pages")
	wantRefusal(t, "greedy", pdfFile(t, "", strings.Repeat("0 0 1 1 re f ", 1_400_000)), "too large to read")
	wantContent(t, mustRead(t, pdfFile(t, "", words("still works"))), "[Page 1]\nstill works\n")
}

func TestReadingAPDFCanBeCancelled(t *testing.T) {
	mustRead(t, pdfFile(t, "", words("warm")))
	file := longPDF(t, 2000)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := shared.Read(ctx, Input{Content: file}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkPDFOf100Pages(b *testing.B) {
	file := longPDF(b, 100)
	began := time.Now()
	mustRead(b, file)
	first := time.Since(began)
	for b.Loop() {
		if read := mustRead(b, file); len(read.Parts) != 100 {
			b.Fatalf("got %d pages", len(read.Parts))
		}
	}
	b.ReportMetric(first.Seconds(), "first-s")
}
