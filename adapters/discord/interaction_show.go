package discord

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/bwmarrin/discordgo"
	"github.com/cenkalti/backoff/v5"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
)

const (
	showTries = 4

	wholeTextFile = "parley.txt"
	wholeTextNote = "\n\n-# This is the beginning. The attached file has all of it."
	doneNote      = "Done."
	notShownNote  = "The command ran, but I could not show its result."
)

// deferPrivately defers to a new message that only the caller sees.
func deferPrivately() firstResponse {
	return firstResponse{Type: discordgo.InteractionResponseDeferredChannelMessageWithSource, Data: struct {
		Flags    discordgo.MessageFlags `json:"flags"`
		Mentions noMentions             `json:"allowed_mentions"`
	}{Flags: discordgo.MessageFlagsEphemeral}}
}

// deferInPlace defers to an edit of the private message whose menu or button was used.
func deferInPlace() firstResponse {
	return firstResponse{Type: discordgo.InteractionResponseDeferredMessageUpdate}
}

func choices(values []string) firstResponse {
	var data struct {
		Choices list[discordgo.ApplicationCommandOptionChoice] `json:"choices"`
	}
	for _, value := range values {
		data.Choices = append(data.Choices, discordgo.ApplicationCommandOptionChoice{Name: shorten(value), Value: shorten(value)})
	}
	return firstResponse{Type: discordgo.InteractionApplicationCommandAutocompleteResult, Data: data}
}

// decline responds with a note, and runs nothing.
func (x *exchange) decline(ctx context.Context, note string) {
	if x.in.Type == discordgo.InteractionApplicationCommandAutocomplete {
		x.respond(ctx, choices(nil))
		return
	}
	x.respond(ctx, firstResponse{
		Type: discordgo.InteractionResponseChannelMessageWithSource,
		Data: messageBody{Content: note, Flags: discordgo.MessageFlagsEphemeral},
	})
}

// show fills a deferred response.
func (x *exchange) show(ctx context.Context, response platform.Response) {
	if response.Form != nil {
		x.holdForm(ctx, *response.Form)
		return
	}
	if response.Comment != nil {
		x.offerComment(ctx, *response.Comment)
		return
	}
	if menu := response.Menu; menu != nil {
		if body, ok := x.menu(ctx, picker{path: menu.Path, argument: menu.Argument}, menu.Prompt, ""); ok {
			x.fill(ctx, body)
			return
		}
	}
	body := messageBody{Flags: discordgo.MessageFlagsSuppressEmbeds}
	if response.Document != nil {
		body.files = append(body.files, *response.Document)
	}
	switch pieces := x.adapter.Render(response.Text, 0); {
	case len(pieces) == 1:
		body.Content = pieces[0]
	case len(pieces) > 1:
		body.Content = x.adapter.Render(response.Text, pieceLimit-len(wholeTextNote))[0] + wholeTextNote
		body.files = append(body.files, platform.Document{Name: wholeTextFile, Content: []byte(markdown.Plain(response.Text))})
	case len(body.files) == 0:
		if x.changeResponse(ctx, http.MethodDelete, nil) == nil {
			return
		}
		body.Content = doneNote
	}
	x.fill(ctx, body)
}

// fill replaces the deferred response, or failing that says why it could not.
func (x *exchange) fill(ctx context.Context, body messageBody) {
	size := 0
	for _, document := range body.files {
		size += len(document.Content)
	}
	var err error = &adapters.RefusedError{Reason: reasonTooLarge}
	if size <= maxUpload {
		if err = x.changeResponse(ctx, http.MethodPatch, body); err == nil {
			return
		}
	}
	x.adapter.log.Warn("could not show a command's result", "interaction", x.in.ID, "error", err)
	reason := ""
	if refused, ok := errors.AsType[*adapters.RefusedError](translate(err)); ok {
		reason = refused.Reason
	}
	if err := x.changeResponse(ctx, http.MethodPatch, messageBody{Content: strings.TrimSpace(notShownNote + " " + reason)}); err != nil {
		x.adapter.log.Warn("could not say so either", "interaction", x.in.ID, "error", err)
	}
}

// changeResponse edits or deletes the response, either of which is safe to repeat.
func (x *exchange) changeResponse(ctx context.Context, method string, body any) error {
	ctx, cancel := context.WithTimeout(ctx, platform.CommandTimeout)
	defer cancel()
	path := "/webhooks/" + x.in.Application + "/" + x.in.Token + "/messages/@original"
	_, err := backoff.Retry(ctx, func() (none, error) {
		_, err := call[none](ctx, x.adapter.rest, method, path, body)
		// A 404 passes: over HTTP, this call can overtake the first response.
		if limited, ok := errors.AsType[*adapters.RateLimitError](err); ok {
			err = errors.Join(err, &backoff.RetryAfterError{Duration: limited.RetryAfter})
		} else if status := statusOf(err); status != 0 && status != http.StatusNotFound && status < http.StatusInternalServerError {
			err = backoff.Permanent(err)
		}
		return none{}, err
	}, backoff.WithMaxTries(showTries))
	return err
}
