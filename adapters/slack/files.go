package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/internal/download"
)

const (
	maxRedirects = 3
	// downloadTimeout is for a caller that sets no shorter deadline. A file takes longer than a call.
	downloadTimeout = time.Minute
)

var (
	errElsewhere = &adapters.RefusedError{Reason: "It is stored outside Slack, so I do not fetch it. Upload a copy."}
	errFileGone  = &adapters.RefusedError{Reason: "It was deleted, or Slack does not let me see it."}
	errSignIn    = &adapters.RefusedError{Reason: "Slack did not let me download it. My app may lack the scope files:read."}
)

// file is an attachment. One from another organisation can be a stub, with only an ID.
type file struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Type     string `json:"mimetype"`
	Size     int    `json:"size"`
	URL      string `json:"url_private"`
	Download string `json:"url_private_download"`
	External bool   `json:"is_external"`
	Mode     string `json:"mode"`

	// A clip has these once Slack has transcribed it. Captions is the address of the whole transcript.
	Captions      string          `json:"vtt"`
	Transcription json.RawMessage `json:"transcription"`
}

// isDeleted is true for what Slack leaves in a message in place of a deleted file.
func (f file) isDeleted() bool { return f.Mode == "tombstone" }

// describe drops the URL of an external file, which the sender chose. It prefers the link
// for downloads, since Slack may send the other on to a viewer on another host.
func (f file) describe() adapters.File {
	f.URL = cmp.Or(f.Download, f.URL)
	if f.External {
		f.URL = ""
	}
	return adapters.File{ID: f.ID, Name: cmp.Or(f.Name, f.ID), Type: f.Type, Size: f.Size, URL: f.URL}
}

func (a *adapter) Download(ctx context.Context, file adapters.File, limit int) ([]byte, error) {
	if file.URL == "" {
		info, _, _, err := a.api.GetFileInfoContext(ctx, file.ID, 0, 0)
		switch {
		case err != nil:
			return nil, translate("files.info", err)
		case info.IsExternal:
			return nil, errElsewhere
		case info.URLPrivate == "":
			return nil, errFileGone
		}
		file.URL = cmp.Or(info.URLPrivateDownload, info.URLPrivate)
		file.Type = info.Mimetype
		file.Size = info.Size
	}
	if err := download.CheckSize(file.Size, limit); err != nil {
		return nil, err
	}
	reply, err := a.web.fetch(ctx, file.URL)
	if err != nil {
		return nil, err
	}
	defer func() { _ = reply.Body.Close() }()
	if err := checkDownload(reply, file); err != nil {
		return nil, err
	}
	return download.Read(reply, limit)
}

// fetch follows redirects itself, to check each address before the token goes there.
func (w *webAPI) fetch(ctx context.Context, link string) (*http.Response, error) {
	client := *w.client
	client.Timeout = downloadTimeout
	for range maxRedirects + 1 {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
		if err != nil || !w.isOwnHost(request.URL) && !isFileHost(request.URL) || strings.HasPrefix(path.Clean(request.URL.Path), "/api/") {
			return nil, errElsewhere
		}
		if request.URL.Query().Has("redir") {
			return nil, errSignIn
		}
		if w.isOwnHost(request.URL) {
			request.Header.Set("Authorization", "Bearer "+w.botToken)
		}
		reply, err := client.Do(request)
		if err != nil {
			return nil, translate("download", err)
		}
		next, err := reply.Location()
		if err != nil || reply.StatusCode/100 != 3 {
			return reply, nil
		}
		_ = reply.Body.Close()
		link = next.String()
	}
	return nil, errSignIn
}

func checkDownload(reply *http.Response, file adapters.File) error {
	switch reply.StatusCode {
	case http.StatusOK:
	case http.StatusUnauthorized, http.StatusForbidden:
		return errSignIn
	case http.StatusNotFound, http.StatusGone:
		return errFileGone
	default:
		return translate("download", statusError(reply))
	}
	// Slack can answer with its sign-in page, and a status of 200.
	isPage := strings.HasPrefix(reply.Header.Get("Content-Type"), "text/html") && reply.Header.Get("Content-Disposition") == ""
	if isPage && file.Type != "text/html" {
		return errSignIn
	}
	return nil
}

// isFileHost is true of the host that Slack redirects some downloads to. Its links are
// signed, so it needs no token.
func isFileHost(address *url.URL) bool {
	return address.Scheme == "https" && strings.HasSuffix("."+strings.ToLower(address.Host), ".slack-files.com")
}
