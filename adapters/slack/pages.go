package slack

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
)

const (
	pageSize = 500
	// threadPageSize is Slack's most. A thread's latest messages are on its last page.
	threadPageSize = 1000
	maxPages       = 20
	maxPageBytes   = 32 << 20
)

// listed is a message in a history.
type listed struct {
	message
	Streaming   string   `json:"streaming_state"`
	Repliers    []string `json:"reply_users"`
	LatestReply string   `json:"latest_reply"`
	Metadata    struct {
		Type    string `json:"event_type"`
		Payload struct {
			Key    string `json:"key"`
			Covers string `json:"covers"`
		} `json:"event_payload"`
	} `json:"metadata"`
}

type page struct {
	slackapi.SlackResponse
	Messages []listed `json:"messages"`
	Limited  bool     `json:"is_limited"`
}

// coverage is how much of a conversation a scan has seen.
type coverage struct {
	done    bool // it ended within maxPages
	limited bool // the workspace's plan hides older messages
}

// scan visits the messages between two IDs, either of which may be empty, until
// visit returns false. A thread comes oldest first, the top level newest first.
func (w *webAPI) scan(ctx context.Context, place adapters.Place, after, before string, size int, visit func(*listed) bool) (seen coverage, err error) {
	method := "conversations.history"
	form := url.Values{"channel": {place.Channel}, "limit": {strconv.Itoa(size)}, "include_all_metadata": {"1"}}
	if place.Thread != "" {
		method = "conversations.replies"
		form.Set("ts", place.Thread)
	}
	for name, bound := range map[string]string{"oldest": after, "latest": before} {
		if bound != "" {
			form.Set(name, bound)
		}
	}
	for number := range maxPages {
		page, err := w.readPage(ctx, method, form)
		if err != nil {
			return seen, translate(method, err)
		}
		seen.limited = seen.limited || page.Limited
		for i := range page.Messages {
			// A thread's first message leads every page, whatever the bounds.
			m := &page.Messages[i]
			if m.TS == place.Thread && (number > 0 || !isBetween(m.TS, after, before)) {
				continue
			}
			if !visit(m) {
				return coverage{done: true, limited: seen.limited}, nil
			}
		}
		if page.ResponseMetadata.Cursor == "" {
			return coverage{done: true, limited: seen.limited}, nil
		}
		form.Set("cursor", page.ResponseMetadata.Cursor)
	}
	return seen, nil
}

// readPage makes the call itself. slack-go drops streaming_state, and fails a whole
// page over one block of another bot's that it cannot decode.
func (w *webAPI) readPage(ctx context.Context, method string, form url.Values) (*page, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.endpoint.String()+method, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "Bearer "+w.botToken)
	reply, err := w.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode != http.StatusOK {
		return nil, statusError(reply)
	}
	read := new(page)
	// The decoder carries on past a field of an unexpected type.
	err = json.NewDecoder(io.LimitReader(reply.Body, maxPageBytes)).Decode(read)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		return nil, err
	}
	if !read.Ok {
		return nil, slackapi.SlackErrorResponse{Err: read.Error}
	}
	return read, nil
}

// statusError is the error that slack-go would give for the reply.
func statusError(reply *http.Response) error {
	if seconds, err := strconv.Atoi(reply.Header.Get("Retry-After")); err == nil && reply.StatusCode == http.StatusTooManyRequests {
		return &slackapi.RateLimitedError{RetryAfter: time.Duration(seconds) * time.Second}
	}
	return slackapi.StatusCodeError{Code: reply.StatusCode}
}
