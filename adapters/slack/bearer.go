package slack

import (
	"net/http"
	"strings"

	"github.com/parley/parley/internal/platform"
)

// bearer is slack-go's HTTP client. slack-go puts the token in the form alone, which Slack
// accepts, but servers that stand in for its API may read only the header that Slack advises.
type bearer struct {
	client          *http.Client
	endpoint, token string
}

// Do adds the token only to calls of the API that carry no other, so a response URL never gets it.
func (b bearer) Do(request *http.Request) (*http.Response, error) {
	if err := platform.CheckGuard(request.Context()); err != nil {
		return nil, err
	}
	if request.Header.Get("Authorization") == "" && strings.HasPrefix(request.URL.String(), b.endpoint) {
		request.Header.Set("Authorization", "Bearer "+b.token)
	}
	return b.client.Do(request)
}
