package slack

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters/internal/network"
)

// webAPI makes calls with the bot's token. Those that slack-go gets wrong go through client.
type webAPI struct {
	api      *slackapi.Client
	client   *http.Client
	endpoint *url.URL
	botToken string
}

func newWebAPI(endpoint *url.URL, botToken, appToken string) *webAPI {
	client := &http.Client{
		Timeout:   callTimeout,
		Transport: network.NewTransport(5 * time.Second),
		// A redirect would send the post, and the token in it, a second time.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	api := slackapi.New(botToken, slackapi.OptionAppLevelToken(appToken),
		slackapi.OptionAPIURL(endpoint.String()), slackapi.OptionHTTPClient(bearer{client, endpoint.String(), botToken}))
	return &webAPI{api: api, client: client, endpoint: endpoint, botToken: botToken}
}

func apiEndpoint(setting string) (*url.URL, error) {
	endpoint := cmp.Or(strings.TrimSpace(setting), slackapi.APIURL)
	parsed, err := url.Parse(strings.TrimRight(endpoint, "/") + "/")
	if err != nil || !network.IsWebURL(parsed) {
		return nil, errors.New("slack: SLACK_API_URL must be an http or https address, such as " + slackapi.APIURL)
	}
	return parsed, nil
}

// isOwnHost is true of Slack's hosts, and of the one that stands in for its API.
func (w *webAPI) isOwnHost(address *url.URL) bool {
	if address.Scheme == w.endpoint.Scheme && strings.EqualFold(address.Host, w.endpoint.Host) {
		return true
	}
	host := "." + strings.ToLower(address.Host)
	return address.Scheme == "https" && (strings.HasSuffix(host, ".slack.com") || strings.HasSuffix(host, ".slack-gov.com"))
}

func (w *webAPI) channelNow(ctx context.Context, id string) (*slackapi.Channel, error) {
	channel, err := w.api.GetConversationInfoContext(ctx, &slackapi.GetConversationInfoInput{ChannelID: id})
	if err != nil || channel.ID == "" {
		return nil, translate("conversations.info", cmp.Or(err, errIncompleteReply))
	}
	return channel, nil
}
