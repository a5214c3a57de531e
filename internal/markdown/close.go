package markdown

import "strings"

// Close ends a fenced code block that markdown leaves open at the margin, so
// that what is added after it is not taken for code. A block inside a list or a
// quote ends with its container.
func Close(markdown string) string {
	open := ""
	for line := range strings.Lines(markdown) {
		line = strings.TrimRight(line, " \t\r\n")
		if open != "" {
			if line = strings.TrimLeft(line, " "); strings.HasPrefix(line, open) && strings.Trim(line, open[:1]) == "" {
				open = ""
			}
		} else if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
			if info := strings.TrimLeft(line, line[:1]); line[0] == '~' || !strings.Contains(info, "`") {
				open = line[:len(line)-len(info)]
			}
		}
	}
	if open == "" {
		return markdown
	}
	return strings.TrimSuffix(markdown, "\n") + "\n" + open
}
