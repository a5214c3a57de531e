package markdown

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfmast "github.com/yuin/goldmark/extension/ast"
)

var (
	// Every "<" in the output passes one of these, or opens a link that matches linkable.
	// That is why no mention can form.
	slackEntities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	slackLiteral  = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", markLiteral+"&gt;",
		"*", markLiteral+"*", "_", markLiteral+"_", "~", markLiteral+"~", "`", markLiteral+"`").Replace
	linkable = regexp.MustCompile(`^(?:[Hh][Tt][Tt][Pp][Ss]?://|(?i:mailto):).`)
)

// slackInlines renders inline content as marked mrkdwn.
type slackInlines struct {
	tree
	room   capacity
	linked map[string]bool // the destinations shown so far
}

// inlines renders the children of parent, inside the emphasis whose markers are in active.
func (s slackInlines) inlines(parent ast.Node, active string) string {
	var out strings.Builder
	s.write(&out, parent, active)
	return out.String()
}

func (s slackInlines) write(out *strings.Builder, parent ast.Node, active string) {
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		switch n := child.(type) {
		case *ast.Text:
			out.WriteString(slackLiteral(s.words(n)))
		case *ast.CodeSpan:
			out.WriteString(eachLine(s.plain(n), slackCode))
		case *ast.Emphasis:
			s.emphasis(out, n, "_*"[n.Level-1:n.Level], active)
		case *gfmast.Strikethrough:
			s.emphasis(out, n, "~", active)
		case *ast.Link:
			out.WriteString(s.labelledLink(n, n.Destination))
		case *ast.Image:
			out.WriteString(s.labelledLink(n, n.Destination))
		case *ast.AutoLink:
			address, scheme := s.address(n), ""
			if n.AutoLinkType == ast.AutoLinkEmail {
				scheme = "mailto:"
			}
			out.WriteString(s.link(address, scheme+address))
		case *gfmast.TaskCheckBox:
			out.WriteString(checkBox(n.IsChecked))
		}
	}
}

func (s slackInlines) emphasis(out *strings.Builder, n ast.Node, marker, active string) {
	if strings.Contains(active, marker) {
		s.write(out, n, active) // a second marker would end the first
		return
	}
	out.WriteString(s.styled(n, marker, active))
}

// styled wraps each line by itself, since Slack's emphasis ends with the line.
func (s slackInlines) styled(n ast.Node, marker, active string) string {
	return eachLine(s.inlines(n, active+marker), func(line string) string {
		line = strings.ReplaceAll(line, markLiteral+marker, markLiteral+marker+markInner)
		return markEdge + keep(marker+strings.TrimSpace(line)+marker) + markEdge
	})
}

func (s slackInlines) labelledLink(n ast.Node, destination []byte) string {
	s.linked[string(destination)] = true
	label := strings.TrimSpace(strings.ReplaceAll(s.plain(n), "\n", " "))
	return s.link(label, unescape(string(destination)))
}

// link returns a Slack link, or text if the address is of another kind or no piece could hold it.
func (s slackInlines) link(label, url string) string {
	if linkable.MatchString(url) {
		link := slackURL(url)
		if label != "" && label != url {
			link += "|" + breakFences(slackEntities.Replace(label))
		}
		link = "<" + link + ">"
		if s.room.holds(link) {
			return keep(link)
		}
	}
	return slackLiteral(label) + keep(slackEntities.Replace(strings.ReplaceAll(afterLabel(label, url), "\n", " ")))
}

// slackURL percent-encodes whatever could end an address early.
func slackURL(url string) string {
	var out strings.Builder
	for _, c := range []byte(url) {
		if c <= ' ' || strings.IndexByte("<>|`\x7f", c) >= 0 {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return slackEntities.Replace(out.String())
}

func slackCode(code string) string {
	if strings.Contains(code, "`") {
		return keep(slackLiteral(code)) // Slack's code spans cannot hold a backtick
	}
	return markEdge + keep("`"+slackEntities.Replace(code)+"`") + markEdge
}

func checkBox(checked bool) string {
	if checked {
		return "☑ "
	}
	return "☐ "
}

// eachLine converts the lines of text that are not blank.
func eachLine(text string, convert func(string) string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if !isBlank(line) {
			lines[i] = convert(line)
		}
	}
	return strings.Join(lines, "\n")
}
