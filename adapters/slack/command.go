package slack

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

const (
	maxCommands    = 256
	commandTimeout = 30 * time.Second // to run a command, and again to show its answer
	// responseUses is how often Slack lets a response URL be used.
	responseUses    = 5
	maxAnswerPieces = 50

	noCommandsNote = "This bot has no commands."
	busyNote       = "I am running too many commands. Try again in a moment."
)

type slashCommand struct {
	Command     string `json:"command"`
	Text        string `json:"text"`
	ChannelID   string `json:"channel_id"`
	UserID      string `json:"user_id"`
	UserName    string `json:"user_name"`
	TriggerID   string `json:"trigger_id"`
	ResponseURL string `json:"response_url"`
}

// handleCommand takes any name for the command, which each installation chooses.
func (d *dispatcher) handleCommand(ctx context.Context, command slashCommand, ack ackFunc) {
	host, ok := d.inbox.(platform.Commander)
	if !ok {
		ack(&ackBody{Text: noCommandsNote})
		return
	}
	select {
	case d.commands <- struct{}{}:
	default:
		ack(&ackBody{Text: busyNote})
		return
	}
	ack(nil)
	d.work.Go(func() {
		defer func() { <-d.commands }()
		line, _ := typedText(command.Text, "")
		call := platform.Call{
			ID:     cmp.Or(command.TriggerID, rand.Text()),
			Place:  d.self.place(command.ChannelID),
			Caller: adapters.Person{ID: command.UserID, Name: command.UserName},
			Name:   command.Command,
			Line:   strings.TrimSpace(line),
		}
		running, cancel := context.WithTimeout(ctx, commandTimeout)
		defer cancel()
		if response := host.Command(running, call); response.Text != "" {
			d.adapter.answer(ctx, call, command.ResponseURL, d.adapter.Render(response.Text, 0))
		}
	})
}

// answer shows pieces to the caller, in order. The response URL comes first, as it
// works where the bot is not a member. If it cannot carry them all, its last use
// is kept for saying that some are missing.
func (a *adapter) answer(ctx context.Context, call platform.Call, responseURL string, pieces []string) {
	showing, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	byURL := len(pieces)
	if byURL > responseUses {
		byURL = responseUses - 1
	}
	shown := 0
	for ; shown < byURL; shown++ {
		if err := a.respond(showing, responseURL, pieces[shown]); err != nil {
			a.log.Warn("cannot answer a command at its response URL", "channel", call.Place.Channel, "error", err)
			break
		}
	}
	advice := ""
	for ; shown < min(len(pieces), maxAnswerPieces); shown++ {
		if err := a.whisperPatiently(showing, call, pieces[shown]); err != nil {
			a.log.Warn("cannot show all of a command's answer", "channel", call.Place.Channel, "error", err)
			if refused, ok := errors.AsType[*adapters.RefusedError](err); ok {
				advice = " " + refused.Reason
			}
			break
		}
	}
	if shown == len(pieces) {
		return
	}
	note := fmt.Sprintf("I could show only %d of this answer's %d parts.%s", shown, len(pieces), advice)
	if err := a.respond(ctx, responseURL, note); err != nil {
		a.log.Warn("cannot say that a command's answer is cut short", "channel", call.Place.Channel, "error", err)
	}
}

func (a *adapter) respond(ctx context.Context, responseURL, text string) error {
	return translate("response_url", slackapi.PostWebhookCustomHTTPContext(ctx, responseURL, a.client, &slackapi.WebhookMessage{
		ResponseType: slackapi.ResponseTypeEphemeral,
		Text:         text,
		Parse:        "none",
		UnfurlLinks:  new(false),
		UnfurlMedia:  new(false),
	}))
}

// whisperPatiently tries again after a rate limit alone, which posts nothing.
func (a *adapter) whisperPatiently(ctx context.Context, call platform.Call, text string) error {
	for {
		err := a.Whisper(ctx, call.Place, call.Caller, text)
		limited, ok := errors.AsType[*adapters.RateLimitError](err)
		if !ok || limited.RetryAfter >= commandTimeout || !sleep(ctx, limited.RetryAfter) {
			return err
		}
	}
}
