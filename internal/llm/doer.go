package llm

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"
)

const (
	maxIdleConnections = 4096
	maxErrorBody       = 64 << 10
	maxRedirects       = 5
)

// call is what one exchange shares with the doer, through the request's context.
type call struct {
	body    []byte
	watch   *watchdog
	maxLine int

	status int          // set once the server answers
	events *eventReader // set if it answers with success
	answer io.Closer    // the body that events reads
}

type callKey struct{}

// doer stands between go-openai and the network. It sends the call's own body
// and opens the stream. It also reads a refusal: go-openai's errors lose Retry-After,
// take a body of any size, and understand only OpenAI's shape.
type doer struct{ http *http.Client }

func newDoer() doer {
	return doer{http: &http.Client{
		CheckRedirect: stayOnServer,
		Transport: &http.Transport{
			Proxy:                  http.ProxyFromEnvironment,
			DialContext:            (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
			TLSHandshakeTimeout:    15 * time.Second,
			IdleConnTimeout:        90 * time.Second,
			MaxIdleConnsPerHost:    maxIdleConnections,
			MaxResponseHeaderBytes: 1 << 20,
			DisableCompression:     true, // a compressing proxy holds chunks back
			ForceAttemptHTTP2:      true,
			// Without pings, every retry would go to the same dead connection.
			HTTP2: &http.HTTP2Config{SendPingTimeout: time.Minute},
		},
	}}
}

// stayOnServer follows only redirects that keep the method, scheme, host and
// port. net/http alone would take Azure's key header, and the prompt, anywhere.
func stayOnServer(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > maxRedirects || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

// send repeats a request once if it went out on a kept connection that the server was
// closing. llama.cpp closes one after each stream, although it offers to keep it.
func (d doer) send(req *http.Request) (*http.Response, error) {
	var reused atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(conn httptrace.GotConnInfo) { reused.Store(conn.Reused) }}
	resp, err := d.http.Do(req.WithContext(httptrace.WithClientTrace(req.Context(), trace)))
	if err == nil || !reused.Load() || req.Context().Err() != nil {
		return resp, err
	}
	again := req.Clone(req.Context())
	if again.Body, err = req.GetBody(); err != nil {
		return nil, err
	}
	return d.http.Do(again)
}

// Do implements openai.HTTPDoer.
func (d doer) Do(req *http.Request) (*http.Response, error) {
	call, _ := req.Context().Value(callKey{}).(*call)
	newBody := func() io.ReadCloser { return io.NopCloser(bytes.NewReader(call.body)) }
	req.Body = newBody()
	req.ContentLength = int64(len(call.body))
	req.GetBody = func() (io.ReadCloser, error) { return newBody(), nil }

	resp, err := d.send(req)
	if err != nil {
		return nil, err
	}
	call.status = resp.StatusCode
	if resp.StatusCode >= http.StatusMultipleChoices {
		body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)) // the status alone will do
		_ = resp.Body.Close()
		refusal := parseRefusal(resp.StatusCode, body)
		refusal.header = resp.Header
		return nil, refusal
	}
	call.answer = resp.Body
	call.events = newEventReader(resp.Body, call.watch, call.maxLine)
	return resp, nil
}
