package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"
)

// screen writes a model's text. On a terminal it drops control characters, so
// that the text cannot act on the terminal.
type screen struct {
	terminal bool
	midLine  bool
	err      error
}

func newScreen() *screen { return &screen{terminal: isTerminal(os.Stdout)} }

func (s *screen) write(text string) {
	if s.terminal {
		text = printable(text)
	}
	if text != "" && s.err == nil {
		s.midLine = !strings.HasSuffix(text, "\n")
		_, s.err = os.Stdout.WriteString(text)
	}
}

// endLine finishes the last line, and returns the first error of any write.
func (s *screen) endLine() error {
	if s.midLine {
		s.write("\n")
	}
	return s.err
}

// printLines writes each line to standard output, with a newline after it.
func printLines(lines ...string) error {
	screen := newScreen()
	for _, line := range lines {
		screen.write(line + "\n")
	}
	return screen.err
}

// printTable aligns rows in columns. Each cell is put on one line, so that a name
// cannot forge a line or a column; blank stands for an empty one.
func printTable(out io.Writer, rows [][]string, blank string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, cells := range rows {
		for i, cell := range cells {
			cells[i] = cmp.Or(oneLine(cell), blank)
		}
		if _, err := fmt.Fprintln(table, strings.TrimRight(strings.Join(cells, "\t"), "\t")); err != nil {
			return err
		}
	}
	return table.Flush()
}

func oneLine(text string) string { return strings.Join(strings.Fields(printable(text)), " ") }

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// isPiped tells a pipe or a file from a terminal and from the null device.
func isPiped(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
