package slack

import (
	"context"
	"errors"
	"fmt"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/pause"
)

const (
	// responseUses is how often Slack lets a response URL be used.
	responseUses = 5

	noFormNote = "I could not open the form. Try again, or do it another way."
)

// origin holds the ways of answering that came with a command. Either may be empty.
type origin struct {
	trigger     string // opens one modal, within 3 s
	responseURL string
}

// show gives the caller a response, in the richest form that is still possible.
func (a *adapter) show(ctx context.Context, call platform.Call, from origin, response platform.Response) {
	if view := modalFor(call, response); view != nil && from.trigger != "" {
		_, err := a.api.OpenViewContext(ctx, from.trigger, *view)
		if err == nil {
			return
		}
		a.log.Warn("cannot open a modal", "channel", call.Place.Channel, "error", translate("views.open", err))
		if response.Form != nil {
			response.Text = noFormNote + "\n\n" + response.Text
		}
	}
	if response.Document != nil {
		response.Text += "\n\n" + a.sendDocument(ctx, call, *response.Document)
	}
	pieces := markdown.Slack(response.Text, pieceLimit)
	if len(pieces) > platform.MaxMessages {
		whole := platform.Document{Name: "answer.md", Content: []byte(response.Text)}
		if _, err := a.SendFile(ctx, platform.FilePost{Document: whole, Place: call.Place, Only: call.Caller}); err != nil {
			a.log.Warn("cannot upload a file", "channel", call.Place.Channel, "error", err)
		} else {
			pieces = a.Render(platform.SentPrivatelyAsFile, 0)
		}
	}
	a.answer(ctx, call, from.responseURL, pieces)
}

// sendDocument returns what the caller needs to be told about the file.
func (a *adapter) sendDocument(ctx context.Context, call platform.Call, document platform.Document) string {
	_, err := a.SendFile(ctx, platform.FilePost{Document: document, Place: call.Place, Only: call.Caller})
	switch {
	case err != nil:
		a.log.Warn("cannot upload a file", "channel", call.Place.Channel, "error", err)
		return "I could not send you the file." + markdown.Escape(advice(err))
	case call.Place.Direct:
		return ""
	}
	return "The file is in your direct messages."
}

// advice is a sentence with a space before it, if err has one that may be shown.
func advice(err error) string {
	if refused, ok := errors.AsType[*adapters.RefusedError](err); ok {
		return " " + refused.Reason
	}
	return ""
}

// answer shows pieces to the caller, in order. The response URL comes first, as it
// works where the bot is not a member. If it cannot carry them all, its last use
// is kept for saying that some are missing.
func (a *adapter) answer(ctx context.Context, call platform.Call, responseURL string, pieces []string) {
	showing, cancel := context.WithTimeout(ctx, platform.CommandTimeout)
	defer cancel()
	byURL := len(pieces)
	if responseURL == "" {
		byURL = 0
	} else if byURL > responseUses {
		byURL = responseUses - 1
	}
	shown := 0
	for ; shown < byURL; shown++ {
		if err := a.web.respond(showing, responseURL, pieces[shown]); err != nil {
			a.log.Warn("cannot answer a command at its response URL", "channel", call.Place.Channel, "error", err)
			break
		}
	}
	most := len(pieces)
	if most > platform.MaxMessages {
		most = platform.MaxMessages - 1 // the note is a message too
	}
	var failure error
	for ; shown < most; shown++ {
		failure = a.whisperWithRetry(showing, call, pieces[shown])
		if failure != nil {
			a.log.Warn("cannot show all of a command's answer", "channel", call.Place.Channel, "error", failure)
			break
		}
	}
	if shown == len(pieces) {
		return
	}
	note := fmt.Sprintf("I could show only %d of this answer's %d parts.%s", shown, len(pieces), advice(failure))
	if responseURL == "" {
		failure = a.Whisper(ctx, call.Place, call.Caller, note)
	} else {
		failure = a.web.respond(ctx, responseURL, note)
	}
	if failure != nil {
		a.log.Warn("cannot say that a command's answer is cut short", "channel", call.Place.Channel, "error", failure)
	}
}

func (w *webAPI) respond(ctx context.Context, responseURL, text string) error {
	return translate("response_url", slackapi.PostWebhookCustomHTTPContext(ctx, responseURL, w.client, &slackapi.WebhookMessage{
		ResponseType: slackapi.ResponseTypeEphemeral,
		Text:         text,
		Parse:        "none",
		UnfurlLinks:  new(false),
		UnfurlMedia:  new(false),
	}))
}

// whisperWithRetry tries again after a rate limit alone, which posts nothing.
func (a *adapter) whisperWithRetry(ctx context.Context, call platform.Call, text string) error {
	for {
		err := a.Whisper(ctx, call.Place, call.Caller, text)
		limited, ok := errors.AsType[*adapters.RateLimitError](err)
		if !ok || limited.RetryAfter >= platform.CommandTimeout || !pause.For(ctx, limited.RetryAfter) {
			return err
		}
	}
}
