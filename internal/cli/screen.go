package cli

import (
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// screen writes a model's text. On a terminal it drops control characters, so
// that the text cannot act on the terminal.
type screen struct {
	out      io.Writer
	terminal bool
	midLine  bool
	err      error
}

func newScreen() *screen { return &screen{out: os.Stdout, terminal: isTerminal(os.Stdout)} }

func (s *screen) write(text string) {
	if s.terminal {
		text = printable(text)
	}
	if text != "" && s.err == nil {
		s.midLine = !strings.HasSuffix(text, "\n")
		_, s.err = io.WriteString(s.out, text)
	}
}

// endLine finishes the last line, and returns the first error of any write.
func (s *screen) endLine() error {
	if s.midLine {
		s.write("\n")
	}
	return s.err
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
