package markdown

import (
	"strings"

	"github.com/yuin/goldmark/util"
)

// Plain readies Parley's own Markdown for a terminal. It undoes Escape and Fence
// and drops bold marks; the rest reads well as it is.
func Plain(markdown string) string {
	var out strings.Builder
	fence := ""
	for line := range strings.Lines(markdown) {
		bare := strings.TrimSuffix(line, "\n")
		switch {
		case fence != "" && bare == fence:
			fence = ""
		case fence != "":
			out.WriteString(line)
		case len(bare) >= len(fenceTicks) && strings.Trim(bare, "`") == "":
			fence = bare
		default:
			out.Write(util.UnescapePunctuations([]byte(strings.ReplaceAll(line, "**", ""))))
		}
	}
	return out.String()
}
