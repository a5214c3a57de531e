package slack

import (
	"context"
	"net/url"
	"regexp"

	"github.com/parley/parley/adapters"
)

var (
	// webAddress finds a link inside the brackets that a client may have added.
	webAddress = regexp.MustCompile(`(?i)https?://[^\s<>|()\[\]]+`)
	permalink  = regexp.MustCompile(`^/archives/([A-Z0-9]+)/p(\d{10})(\d{6})/?$`)
)

func (a *adapter) Link(ctx context.Context, link string) (adapters.Place, string, error) {
	address, err := url.Parse(entities.Replace(webAddress.FindString(link)))
	if err != nil || !a.isOwnHost(address) {
		return adapters.Place{}, "", nil
	}
	parts := permalink.FindStringSubmatch(address.Path)
	if parts == nil {
		return adapters.Place{}, "", nil
	}
	self, err := a.identify(ctx)
	if err != nil {
		return adapters.Place{}, "", err
	}
	linked := message{TS: parts[2] + "." + parts[3], ThreadTS: address.Query().Get("thread_ts")}
	return linked.within(self.place(parts[1])), linked.TS, nil
}
