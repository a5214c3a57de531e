package slack

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parley/parley/adapters"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

func TestAPDFIsFetchedByItsDownloadLink(t *testing.T) {
	b := newSender(t)
	b.start()
	for _, stub := range []bool{false, true} {
		pdf := fakeslack.File{Name: "a.pdf", Type: "application/pdf", Content: []byte("%PDF-"), Stub: stub}
		got, err := b.Download(t.Context(), b.say(fakeslack.Post{Text: "read", Files: []fakeslack.File{pdf}}).Files[0], 100)
		must(t, err)
		same(t, string(got), "%PDF-")
	}
}

// redirects is a transport that opens no connection. It sends each address that it knows
// on to another, serves any other, and records the token that each was given.
type redirects struct {
	next   map[string]string
	tokens map[string]string
}

func (r redirects) RoundTrip(request *http.Request) (*http.Response, error) {
	r.tokens[request.URL.String()] = request.Header.Get("Authorization")
	reply := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, ContentLength: 7, Body: io.NopCloser(strings.NewReader("content")), Request: request}
	if next := r.next[request.URL.String()]; next != "" {
		reply.StatusCode = http.StatusFound
		reply.Header.Set("Location", next)
	}
	return reply, nil
}

func TestARedirectToSlacksFileHostIsFollowedWithoutTheToken(t *testing.T) {
	const own = "https://files.slack.com/a.pdf"
	for target, followed := range map[string]bool{
		"https://slack-files.com/signed":         true,
		"http://slack-files.com/signed":          false,
		"https://notslack-files.com/signed":      false,
		"https://slack-files.com.example/signed": false,
	} {
		b := newSender(t)
		transport := redirects{next: map[string]string{own: target}, tokens: map[string]string{}}
		b.web.client.Transport = transport
		got, err := b.Download(t.Context(), adapters.File{URL: own}, 100)
		want := map[string]string{own: "Bearer " + fakeslack.BotToken}
		if followed {
			must(t, err)
			same(t, string(got), "content")
			want[target] = ""
		}
		same(t, isRefused(err), !followed)
		same(t, transport.tokens, want)
	}
}

// slowly delays a transport by 29 s.
type slowly struct{ http.RoundTripper }

func (s slowly) RoundTrip(request *http.Request) (*http.Response, error) {
	select {
	case <-time.After(29 * time.Second):
		return s.RoundTripper.RoundTrip(request)
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
}

func TestADownloadMayTakeLongerThanACall(t *testing.T) {
	b := newSender(t)
	b.web.client.Transport = slowly{redirects{tokens: map[string]string{}}}
	synctest.Test(t, func(t *testing.T) {
		got, err := b.Download(t.Context(), adapters.File{URL: "https://files.slack.com/a.pdf"}, 100)
		must(t, err)
		same(t, string(got), "content")
	})
}
