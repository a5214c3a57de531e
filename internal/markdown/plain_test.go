package markdown_test

import (
	"testing"

	"github.com/parley/parley/internal/markdown"
)

func TestPlainUndoesEscapeAndFence(t *testing.T) {
	const prose, code = `a**b** [c] <d> \e`, "**x** \\*\n```\ny"
	got := markdown.Plain("**Name:** " + markdown.Escape(prose) + "\n" + markdown.Fence(code))
	if want := "Name: " + prose + "\n" + code + "\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
