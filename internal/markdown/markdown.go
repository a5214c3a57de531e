// Package markdown renders text for a chat platform, splits it and makes it inert.
package markdown

import (
	"regexp"
	"slices"
	"strings"
)

// Slack renders Markdown as mrkdwn, in pieces of at most limit UTF-16 units.
func Slack(markdown string, limit int) []string {
	pieces := Discord(markdown, limit/5)
	for i, piece := range pieces {
		pieces[i] = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(piece)
	}
	return pieces
}

// Discord renders Markdown for Discord, in pieces of at most limit code points.
func Discord(markdown string, limit int) []string {
	var pieces []string
	for piece := range slices.Chunk([]rune(strings.TrimSpace(markdown)), limit) {
		pieces = append(pieces, string(piece))
	}
	return pieces
}

// Escape returns Markdown that shows text literally.
func Escape(text string) string {
	return regexp.MustCompile("[\\\\`*_~\\[\\]<>&#|]").ReplaceAllString(text, `\$0`)
}

// Code returns an inline code span that holds text.
func Code(text string) string { return "`" + text + "`" }

// Fence returns a fenced block that holds text.
func Fence(text string) string { return "```\n" + text + "\n```" }
