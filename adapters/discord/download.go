package discord

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/internal/download"
)

const (
	downloadTimeout = time.Minute
	maxRedirects    = 5
)

var errForeignFile = &adapters.RefusedError{Reason: "It is not stored on Discord, so I did not fetch it."}

// Download sends no token: an attachment's address is signed.
func (a *adapter) Download(ctx context.Context, file adapters.File, limit int) ([]byte, error) {
	if err := download.CheckSize(file.Size, limit); err != nil {
		return nil, err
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
	return download.Read(response, limit)
}

func (a *adapter) holdsFiles(address *url.URL) bool {
	origin := originOf(address)
	api, err := url.Parse(a.config.APIURL)
	return address.User == nil && (origin == "https://cdn.discordapp.com" || origin == "https://media.discordapp.net" ||
		err == nil && api.Host != "" && origin == originOf(api))
}

func originOf(address *url.URL) string { return address.Scheme + "://" + strings.ToLower(address.Host) }
