package markdown

import (
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// languageTag is what Discord accepts after a fence, kept short enough to repeat in every piece.
var languageTag = regexp.MustCompile(`^[\w+#.-]{1,24}$`)

func (t tree) segment(s text.Segment) string {
	return strings.Repeat(" ", s.Padding) + t.source[s.Start:s.Stop]
}

// lines returns the source lines of a block, without the markers of its containers.
func (t tree) lines(block ast.Node) string {
	var out strings.Builder
	for i := range block.Lines().Len() {
		out.WriteString(t.segment(block.Lines().At(i)))
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// info parts the text after an opening fence into the language and the rest.
func (t tree) info(block *ast.FencedCodeBlock) (language, caption string) {
	if block.Info == nil {
		return "", ""
	}
	info := t.segment(block.Info.Segment)
	language, caption, _ = strings.Cut(info, " ")
	if languageTag.MatchString(language) {
		return language, strings.TrimSpace(caption)
	}
	return "", info
}

// words returns what a text node says, with the line break that ends it.
func (t tree) words(n *ast.Text) string {
	words := t.segment(n.Segment)
	if !n.IsRaw() {
		words = unescape(words)
	}
	if n.SoftLineBreak() || n.HardLineBreak() {
		return words + "\n"
	}
	return words
}

// plain returns inline content without its markup. A link is its label and its address.
func (t tree) plain(parent ast.Node) string {
	var out strings.Builder
	t.writePlain(&out, parent)
	return out.String()
}

func (t tree) writePlain(out *strings.Builder, parent ast.Node) {
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		switch n := child.(type) {
		case *ast.Text:
			out.WriteString(t.words(n))
		case *ast.AutoLink:
			out.WriteString(t.address(n))
		case *ast.Link:
			t.writePlainLink(out, n, n.Destination)
		case *ast.Image:
			t.writePlainLink(out, n, n.Destination)
		default:
			t.writePlain(out, n)
		}
	}
}

func (t tree) writePlainLink(out *strings.Builder, link ast.Node, destination []byte) {
	start := out.Len()
	t.writePlain(out, link)
	out.WriteString(afterLabel(out.String()[start:], unescape(string(destination))))
}

// afterLabel returns the text that gives a link's address where there can be no link.
func afterLabel(label, url string) string {
	switch {
	case url == "" || url == label:
		return ""
	case label == "":
		return url
	}
	return " (" + url + ")"
}

// address returns an autolink as written, without its angle brackets.
func (t tree) address(n *ast.AutoLink) string {
	return string(n.Label(util.StringToReadOnlyBytes(t.source)))
}

// unescape resolves backslash escapes and entities in one pass, so that neither forms the other.
func unescape(source string) string {
	if !strings.ContainsAny(source, `\&`) {
		return source
	}
	var out strings.Builder
	for i := 0; i < len(source); i++ {
		if n := entityLength(source[i:]); n > 0 {
			out.WriteString(resolveEntity(source[i : i+n]))
			i += n - 1
			continue
		}
		if source[i] == '\\' && i+1 < len(source) && util.IsPunct(source[i+1]) {
			i++
		}
		out.WriteByte(source[i])
	}
	return out.String()
}

func resolveEntity(entity string) string {
	if entity[1] == '#' {
		return strings.ReplaceAll(html.UnescapeString(entity), "\r", "\n")
	}
	// Package html would also take the start of a name, and read "&copyright;" as "©right;".
	return string(util.ResolveEntityNames([]byte(entity)))
}
