package console

import (
	"bytes"
	"html/template"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A text past one of these limits is shown as it was written. Parsing can take the square
// of its marks, and a table's short rows are filled up to its width.
const (
	maxRenderedBytes = 64 << 10
	maxRenderedMarks = 4000
	maxRenderedCells = 50_000
)

var safeAddress = regexp.MustCompile(`^(?i:https?://|mailto:)`)

// transcriptMarkdown has no parser for HTML or for link definitions, so both stay text.
var transcriptMarkdown = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewThematicBreakParser(), 200), util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(parser.NewListItemParser(), 400), util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600), util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800), util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300), util.Prioritized(parser.NewEmphasisParser(), 500),
		),
	)),
	// The content security policy allows no style attribute.
	goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), extension.Strikethrough),
	goldmark.WithRendererOptions(html.WithHardWraps()),
)

// renderMarkdown shows what a person or a model wrote. It can load nothing and run nothing.
func renderMarkdown(written string) template.HTML {
	var out bytes.Buffer
	if isRenderable(written) {
		source := []byte(written)
		document := transcriptMarkdown.Parser().Parse(text.NewReader(source))
		makeSafeForPage(document, source)
		if transcriptMarkdown.Renderer().Render(&out, source, document) == nil {
			return template.HTML(out.String())
		}
	}
	return template.HTML(`<pre dir="auto">` + template.HTMLEscapeString(written) + "</pre>")
}

func isRenderable(written string) bool {
	if len(written) > maxRenderedBytes {
		return false
	}
	var marks, lines, columns int
	for line := range strings.Lines(written) {
		lines++
		columns = max(columns, strings.Count(line, "|"))
		for _, mark := range []string{"[", ">", "*", "~", "- ", "+ "} {
			marks += strings.Count(line, mark)
		}
	}
	return marks <= maxRenderedMarks && lines*columns <= maxRenderedCells
}

// makeSafeForPage makes the nodes below a parent fit for a page.
func makeSafeForPage(parent ast.Node, source []byte) {
	for node := parent.FirstChild(); node != nil; {
		next := node.NextSibling()
		makeSafeForPage(node, source)
		switch node := node.(type) {
		case *ast.Image:
			node.AppendChild(node, ast.NewString([]byte(" (image)")))
			replaceWithLink(node, node.Destination)
		case *ast.Link:
			replaceWithLink(node, node.Destination)
		case *ast.AutoLink:
			node.AppendChild(node, ast.NewString(node.Label(source)))
			replaceWithLink(node, node.URL(source))
		case *ast.Heading:
			node.Level = min(node.Level+2, 6) // below the page's own
			node.SetAttributeString("dir", "auto")
		case *ast.Paragraph, *ast.List, *tables.TableCell:
			node.SetAttributeString("dir", "auto")
		}
		node = next
	}
}

// replaceWithLink puts a link with a node's text in its place. Any address but the web's
// or an email's leaves just the text.
func replaceWithLink(node ast.Node, address []byte) {
	parent := node.Parent()
	if !safeAddress.Match(address) {
		for node.HasChildren() {
			parent.InsertBefore(parent, node, node.FirstChild())
		}
		parent.RemoveChild(parent, node)
		return
	}
	link := ast.NewLink()
	link.Destination = address
	link.Title = address
	link.SetAttributeString("rel", "noreferrer nofollow")
	for node.HasChildren() {
		link.AppendChild(link, node.FirstChild())
	}
	parent.ReplaceChild(parent, node, link)
}
