package office

import (
	"strings"

	"github.com/parley/parley/internal/document/extract"
)

// object marks what is not text, and looks inside everything else.
func (p *prose) object(b *strings.Builder, n *node) {
	switch n.name {
	case "pic":
		if len(n.find("videoFile"))+len(n.find("audioFile")) > 0 {
			p.unread(b, "recording", "")
		} else {
			p.unread(b, "picture", n.child("nvPicPr", "cNvPr").attr("descr"))
		}
	case "imagedata", "blip":
		p.unread(b, "picture", n.attr("title"))
	case "chart":
		p.unread(b, "chart", "")
	case "relIds":
		p.diagram(b, n)
	case "object", "oleObj", "altChunk", "subDoc":
		p.unread(b, "embedded file", "")
	case "contentPart":
		p.unread(b, "ink drawing", "")
	case "sym":
		p.unread(b, "symbol", "")
	default:
		p.children(b, n)
	}
}

func (p *prose) unread(b *strings.Builder, thing, description string) {
	p.out.Unread(thing)
	description = extract.OneLine(description)
	if description != "" {
		description = ", described as: " + description
	}
	p.write(b, "[Unread ", thing, description, "]")
}

// diagram gives the words of a SmartArt diagram.
func (p *prose) diagram(b *strings.Builder, n *node) {
	p.out.Note(extract.Loss, "Of its diagrams only the words were read, not how they connect.")
	var words []string
	for _, paragraph := range p.archive.tree(p.links.byID[n.attr("r:dm")].target).find("p") {
		if text := plainText(paragraph); text != "" {
			words = append(words, text)
		}
	}
	p.write(b, "[Diagram: ", strings.Join(words, "; "), "]")
}

// plainText follows no link, so that parts that refer to each other cannot loop.
func plainText(n *node) string {
	var b strings.Builder
	for _, t := range n.find("t") {
		b.WriteString(t.text)
	}
	return extract.OneLine(b.String())
}
