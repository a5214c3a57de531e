package discord

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
)

const (
	downloadTimeout = time.Minute
	maxRedirects    = 5
)

var errForeignFile = &adapters.RefusedError{Reason: "It is not stored on Discord, so I did not fetch it."}

// Download sends no token: an attachment's address is signed.
func (a *adapter) Download(ctx context.Context, file adapters.File, limit int) ([]byte, error) {
	tooLarge := &adapters.RefusedError{Reason: fmt.Sprintf("It is over the limit of %d bytes.", limit)}
	if file.Size > limit {
		return nil, tooLarge
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, file.URL, nil)
	if err != nil || !a.holdsFiles(request.URL) {
		return nil, errForeignFile
	}
	client := http.Client{Timeout: downloadTimeout, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if !a.holdsFiles(next.URL) || len(earlier) > maxRedirects {
			return errForeignFile
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusForbidden, http.StatusNotFound, http.StatusGone:
		return nil, &adapters.RefusedError{Reason: "It was deleted, or its link has expired. Attach it again."}
	default:
		return nil, fmt.Errorf("discord: download a file: HTTP %d", response.StatusCode)
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("discord: download a file: %w", err)
	case len(content) > limit:
		return nil, tooLarge
	}
	return content, nil
}

func (a *adapter) holdsFiles(address *url.URL) bool {
	origin := originOf(address)
	api, err := url.Parse(a.config.APIURL)
	return address.User == nil && (origin == "https://cdn.discordapp.com" || origin == "https://media.discordapp.net" ||
		err == nil && api.Host != "" && origin == originOf(api))
}

func originOf(address *url.URL) string { return address.Scheme + "://" + strings.ToLower(address.Host) }
