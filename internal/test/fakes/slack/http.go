package slack

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// Endpoint is an app's request URL, which gets signed events and commands.
type Endpoint struct {
	slack *Server
	url   string
}

// RawRequest is a request to an endpoint. Zero fields get correct values.
type RawRequest struct {
	Body []byte
	// ContentType defaults to JSON.
	ContentType string
	Timestamp   time.Time
	// Secret signs the request, unless Signature is given outright.
	Secret, Signature string
	// Header is applied last. A nil value leaves that header out.
	Header http.Header
}

// RawResponse is what an endpoint answered.
type RawResponse struct {
	Status int
	Header http.Header
	Body   []byte
}

// AddEndpoint registers a full request URL as a target.
func (s *Server) AddEndpoint(url string) *Endpoint {
	endpoint := &Endpoint{slack: s, url: url}
	s.Change(func() { s.addTarget(endpoint) })
	return endpoint
}

// Remove stops dispatching to the endpoint. Deliver can still name it.
func (e *Endpoint) Remove() { e.slack.Change(func() { e.slack.removeTarget(e) }) }

// Post sends one request and never retries it.
func (e *Endpoint) Post(ctx context.Context, raw RawRequest) (RawResponse, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(raw.Body))
	if err != nil {
		return RawResponse{}, err
	}
	timestamp := strconv.FormatInt(cmp.Or(raw.Timestamp, time.Now()).Unix(), 10)
	mac := hmac.New(sha256.New, []byte(cmp.Or(raw.Secret, e.slack.App.SigningSecret)))
	mac.Write([]byte("v0:" + timestamp + ":"))
	mac.Write(raw.Body)
	request.Header.Set("Content-Type", cmp.Or(raw.ContentType, "application/json"))
	request.Header.Set("X-Slack-Request-Timestamp", timestamp)
	request.Header.Set("X-Slack-Signature", cmp.Or(raw.Signature, "v0="+hex.EncodeToString(mac.Sum(nil))))
	maps.Copy(request.Header, raw.Header)

	response, err := e.slack.client.Do(request)
	if err != nil {
		return RawResponse{}, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, slackMaxBody))
	return RawResponse{Status: response.StatusCode, Header: response.Header, Body: body}, errors.Join(err, response.Body.Close())
}

func (e *Endpoint) send(ctx context.Context, parcel slackParcel) slackReceipt {
	raw := RawRequest{Header: http.Header{}}
	if parcel.interaction != nil {
		parcel.command = url.Values{"payload": {string(parcel.interaction)}}
	}
	if parcel.event != nil {
		raw.Body = parcel.event.Body
	} else {
		raw.Body, raw.ContentType = []byte(parcel.command.Encode()), "application/x-www-form-urlencoded"
	}
	if parcel.retry > 0 {
		raw.Header.Set("X-Slack-Retry-Num", strconv.Itoa(parcel.retry))
		raw.Header.Set("X-Slack-Retry-Reason", cmp.Or(parcel.reason, "http_timeout"))
	}
	switch response, err := e.Post(ctx, raw); {
	case errors.Is(err, context.DeadlineExceeded):
		return slackReceipt{failure: "http_timeout"}
	case err != nil:
		return slackReceipt{failure: "connection_failed"}
	case response.Status/100 != 2:
		return slackReceipt{failure: "http_error", noRetry: response.Header.Get("X-Slack-No-Retry") == "1"}
	default:
		return slackReceipt{acked: true, body: response.Body}
	}
}
