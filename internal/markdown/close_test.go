package markdown_test

import (
	"testing"

	"github.com/parley/parley/internal/markdown"
)

func TestCloseEndsOnlyAnOpenFence(t *testing.T) {
	for given, want := range map[string]string{
		"plain":               "plain",
		"```go\nx":            "```go\nx\n```",
		"```go\nx\n```":       "```go\nx\n```",
		"````\n```\nx\n":      "````\n```\nx\n````",
		"~~~\n```":            "~~~\n```\n~~~",
		"```span``` and text": "```span``` and text",
	} {
		if got := markdown.Close(given); got != want {
			t.Errorf("Close(%q) = %q, want %q", given, got, want)
		}
	}
}
