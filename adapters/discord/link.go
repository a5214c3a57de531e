package discord

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/parley/parley/adapters"
)

var copiedLink = regexp.MustCompile(
	`(?i)^<?https://(?:(?:www|ptb|canary)\.)?discord(?:app)?\.com/channels/(?:@me|([0-9]+))/([0-9]+)/([0-9]+)/?(?:[?#][^\s>]*)?>?$`)

func (a *adapter) Link(ctx context.Context, link string) (adapters.Place, string, error) {
	parts := copiedLink.FindStringSubmatch(strings.TrimSpace(link))
	if parts == nil {
		return adapters.Place{}, "", nil
	}
	place, err := a.placeOf(ctx, parts[1], parts[2])
	if err != nil {
		return adapters.Place{}, "", fmt.Errorf("look up the link's channel: %w", err)
	}
	return place, parts[3], nil
}
