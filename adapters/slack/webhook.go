package slack

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters/internal/webhook"
)

// Routes is empty in Socket Mode, which needs no public address.
func (a *adapter) Routes() map[string]http.Handler {
	if a.socketMode {
		return nil
	}
	signing := webhook.Signing{
		SignatureHeader: "X-Slack-Signature", TimeHeader: "X-Slack-Request-Timestamp", Matches: a.signed, Fix: a.credentials.signingSecretFix(), Drops: a.refusals,
	}
	return map[string]http.Handler{"POST /slack/events": webhook.Handler(signing, a.serveWebhook)}
}

func (a *adapter) serveWebhook(w http.ResponseWriter, r *http.Request, body []byte) (status int) {
	status = http.StatusServiceUnavailable // until the delivery is acknowledged
	ack := func(body *ackBody) {
		status = http.StatusOK
		webhook.Answer(w, body) // if the write fails, Slack sees no acknowledgement
	}
	if dispatch := a.dispatch.Load(); dispatch != nil {
		in, err := decodeRequest(r.Header.Get("Content-Type"), body)
		a.drops.Catch(func() { dispatch.handle(r.Context(), dispatch.emptyIfUnusable(in, len(body), err), ack) })
	}
	return status
}

// signed reports whether Slack signed a request.
func (a *adapter) signed(header http.Header, body []byte) bool {
	verifier, err := slackapi.NewSecretsVerifier(header, a.credentials.SigningSecret)
	if err != nil {
		return false
	}
	_, _ = verifier.Write(body) // a hash takes every write
	return verifier.Ensure() == nil
}

// decodeRequest reads an event, which is JSON, or a command or an interaction,
// which are forms.
func decodeRequest(contentType string, body []byte) (*delivery, error) {
	if !strings.HasPrefix(contentType, "application/x-www-form-urlencoded") {
		in := &delivery{Kind: kindEvent}
		return in, json.Unmarshal(body, &in.Payload)
	}
	form, err := url.ParseQuery(string(body))
	in := &delivery{}
	switch {
	case form.Has("payload"):
		in.Kind = kindInteraction
		err = errors.Join(err, json.Unmarshal([]byte(form.Get("payload")), &in.Payload))
	case form.Has("command") && !form.Has("ssl_check"):
		in.Kind = kindCommand
		in.Payload.slashCommand = slashCommand{
			Command:     form.Get("command"),
			Text:        form.Get("text"),
			ChannelID:   form.Get("channel_id"),
			UserID:      form.Get("user_id"),
			UserName:    form.Get("user_name"),
			TriggerID:   form.Get("trigger_id"),
			ResponseURL: form.Get("response_url"),
		}
	}
	return in, err
}
