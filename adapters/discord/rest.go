package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/internal/cache"
	"github.com/parley/parley/adapters/internal/network"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/discordapp"
)

const (
	defaultAPIURL = "https://discord.com/api/"
	restTimeout   = 30 * time.Second
)

// newRESTClient returns a session that tries each call once and never sleeps:
// the caller decides what is worth another try.
func newRESTClient(config Config) (*discordgo.Session, error) {
	base, err := url.Parse(cmp.Or(config.APIURL, defaultAPIURL))
	if err != nil || !network.IsWebURL(base) {
		return nil, errors.New("discord: the API URL must be an http or https address, such as " + defaultAPIURL)
	}
	if _, err := parsePublicKey(config.PublicKey); err != nil && config.PublicKey != "" {
		return nil, err
	}
	session, _ := discordgo.New("Bot " + config.BotToken) // it never fails
	transport := &restTransport{base: base, network: network.NewTransport(dialTimeout), pauses: cache.NewLRU[time.Time](maxPauses)}
	session.Client = &http.Client{Transport: transport, Timeout: restTimeout}
	session.MaxRestRetries = 0
	session.ShouldRetryOnRateLimit = false
	return session, nil
}

// none is the result of a call whose answer does not matter.
type none struct{}

// call makes one request to a path such as "/channels/1/messages". A nil body
// sends none. Its errors hold no token and no URL.
func call[T any](ctx context.Context, session *discordgo.Session, method, path string, body any) (result T, err error) {
	if err := platform.CheckGuard(ctx); err != nil {
		return result, err
	}
	contentType, content := "application/json", []byte(nil)
	if message, ok := body.(messageBody); ok && len(message.files) > 0 {
		contentType, content, err = message.multipart()
	} else if body != nil {
		content, err = json.Marshal(body)
	}
	if err != nil {
		return result, fmt.Errorf("discord: encoding a request: %w", err)
	}
	// A shared bucket would make calls wait for each other, whatever their context.
	bucket := discordgo.NewRatelimiter().LockBucket("")
	answer, err := session.RequestWithLockedBucket(method, defaultAPIURL+"v"+discordapp.APIVersion+"/"+strings.TrimPrefix(path, "/"),
		contentType, content, bucket, 0, discordgo.WithContext(ctx))
	if err != nil {
		return result, withoutURL(err)
	}
	if _, ignored := any(result).(none); ignored || len(answer) == 0 {
		return result, nil
	}
	if err := json.Unmarshal(answer, &result); err != nil {
		return result, fmt.Errorf("discord: decoding an answer: %w", err)
	}
	return result, nil
}

// withoutURL drops the address from an error: an interaction's holds its token.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("discord: %w", failed.Err)
	}
	return err
}

// apiError is an answer from Discord that is neither a success nor a rate limit.
type apiError struct {
	status  int
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Fields  json.RawMessage `json:"errors"` // what was wrong with each field
}

func (e *apiError) Error() string {
	return fmt.Sprintf("HTTP %d, code %d: %.200s", e.status, e.Code, e.Message)
}

// errorCode is Discord's own code for an error, or 0.
func errorCode(err error) int {
	if failed, ok := errors.AsType[*apiError](err); ok {
		return failed.Code
	}
	return 0
}

// statusOf is the HTTP status of Discord's refusal, or 0. A rate limit is an
// adapters.RateLimitError instead.
func statusOf(err error) int {
	if failed, ok := errors.AsType[*apiError](err); ok {
		return failed.status
	}
	return 0
}

// isFinal reports a refusal that another try would meet too.
func isFinal(err error) bool {
	_, refused := errors.AsType[*adapters.RefusedError](err)
	return refused || statusOf(err)/100 == 4
}
