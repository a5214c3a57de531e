package slack

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/internal/content"
	"github.com/parley/parley/internal/platform/pause"
)

// Together these leave most of the 3 s in which an event must be acknowledged.
const (
	previewWait        = 700 * time.Millisecond
	previewReadTimeout = 600 * time.Millisecond
)

// linkedMessage finds a link to a message, and takes its timestamp less the point.
var linkedMessage = regexp.MustCompile(`<https?://[^\s<>|/]+/archives/[A-Z0-9]+/p(\d{16})`)

// lacksPreview reports whether the text links to a message that is not shown under it.
func (m *message) lacksPreview() bool {
	links := linkedMessage.FindAllStringSubmatch(m.Text, -1)
	if len(links) == 0 {
		return false
	}
	shown := map[string]bool{}
	for _, attachment := range content.Parse(m.Attachments).List() {
		shown[strings.Replace(attachment.Text("ts"), ".", "", 1)] = true
		if link := linkedMessage.FindStringSubmatch("<" + attachment.Text("from_url")); link != nil {
			shown[link[1]] = true
		}
	}
	return slices.ContainsFunc(links, func(link []string) bool { return !shown[link[1]] })
}

// withLatePreview reads a question again if it links to a message that Slack has not yet
// shown under it. The linked message itself is never fetched, since the bot may be able
// to read it where the asker is not.
func (d *dispatcher) withLatePreview(ctx context.Context, e *event, asked adapters.Message) adapters.Message {
	if !asked.Addressed && !asked.Place.Direct || !e.lacksPreview() || content.New(asked.Text).IsCommand() {
		return asked
	}
	pause.For(ctx, previewWait)
	ctx, cancel := context.WithTimeout(ctx, previewReadTimeout)
	defer cancel()
	// A thread's first message is listed too, whatever the bounds.
	form := url.Values{"channel": {e.Channel}, "ts": {e.TS}, "oldest": {e.TS}, "latest": {e.TS}, "inclusive": {"1"}, "limit": {"2"}}
	if e.ThreadTS != "" {
		form.Set("ts", e.ThreadTS)
	}
	page, err := d.adapter.web.readPage(ctx, "conversations.replies", form)
	if err != nil {
		d.adapter.log.Debug("could not read a link's preview", "channel", e.Channel, "message", e.TS, "error", translate("conversations.replies", err))
		return asked
	}
	for _, now := range page.Messages {
		if now.TS == e.TS && now.Text == e.Text {
			shown := *e
			shown.Attachments = now.Attachments
			asked, _ = shown.posted(d.self)
		}
	}
	return asked
}
