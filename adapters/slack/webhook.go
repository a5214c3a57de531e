package slack

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	slackapi "github.com/slack-go/slack"
)

// Routes is empty in Socket Mode, which needs no public address.
func (a *adapter) Routes() map[string]http.Handler {
	if a.socketMode {
		return nil
	}
	return map[string]http.Handler{"POST /slack/events": http.HandlerFunc(a.serveWebhook)}
}

func (a *adapter) serveWebhook(w http.ResponseWriter, r *http.Request) {
	body, status := a.readSigned(w, r)
	if status != http.StatusOK {
		http.Error(w, http.StatusText(status), status)
		return
	}
	acked := false
	if dispatch := a.dispatch.Load(); dispatch != nil {
		in, err := decodeRequest(r.Header.Get("Content-Type"), body)
		if err != nil {
			a.log.Debug("ignored a request that cannot be decoded", "bytes", len(body))
			in = &delivery{}
		}
		dispatch.handle(r.Context(), in, func(body *ackBody) {
			acked = true
			writeAck(w, body)
		})
	}
	if !acked {
		http.Error(w, http.StatusText(http.StatusServiceUnavailable), http.StatusServiceUnavailable)
	}
}

// readSigned returns the body if Slack signed it in the last five minutes.
func (a *adapter) readSigned(w http.ResponseWriter, r *http.Request) (body []byte, status int) {
	if r.ContentLength > maxPayload {
		return nil, http.StatusRequestEntityTooLarge
	}
	verifier, err := slackapi.NewSecretsVerifier(r.Header, a.signingSecret)
	if err != nil {
		return nil, http.StatusUnauthorized
	}
	body, err = io.ReadAll(io.TeeReader(http.MaxBytesReader(w, r.Body, maxPayload), &verifier))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, http.StatusRequestEntityTooLarge
	} else if err != nil {
		return nil, http.StatusBadRequest
	}
	if verifier.Ensure() != nil {
		return nil, http.StatusUnauthorized
	}
	return body, http.StatusOK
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

// writeAck flushes, so that a command's acknowledgement precedes its answer. If
// the write fails, Slack sees no acknowledgement, and nothing more can be done.
func writeAck(w http.ResponseWriter, body *ackBody) {
	var encoded []byte
	if body != nil {
		encoded, _ = json.Marshal(body) // none of its types can fail
		w.Header().Set("Content-Type", "application/json")
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(encoded)))
	_, _ = w.Write(encoded)
	_ = http.NewResponseController(w).Flush()
}
