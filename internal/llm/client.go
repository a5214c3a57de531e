package llm

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/cenkalti/backoff/v5"
	openai "github.com/sashabaranov/go-openai"
)

// azureResponsesVersion replaces, for Responses alone, an API version from before Azure had it.
const azureResponsesVersion = "2025-04-01-preview"

// Client calls one model. It is safe for concurrent use.
type Client struct {
	cfg             Config
	chat, responses *openai.Client
	doer            doer
	firstWait       time.Duration
	learned         dialectMemory
}

// New checks cfg and returns a client. It makes no request.
func New(cfg Config) (*Client, error) {
	cfg, err := cfg.checked()
	if err != nil {
		return nil, err
	}
	doer := newDoer()
	responsesVersion := cfg.AzureAPIVersion
	if responsesVersion != "" && responsesVersion < "2025-03" {
		responsesVersion = azureResponsesVersion
	}
	return &Client{
		cfg:       cfg,
		chat:      newOpenAI(cfg, cfg.AzureAPIVersion, doer),
		responses: newOpenAI(cfg, responsesVersion, doer),
		doer:      doer,
		firstWait: 500 * time.Millisecond,
	}, nil
}

func newOpenAI(cfg Config, azureVersion string, doer doer) *openai.Client {
	api := openai.DefaultConfig(cfg.APIKey)
	if azureVersion != "" {
		api = openai.DefaultAzureConfig(cfg.APIKey, cfg.BaseURL)
		api.APIVersion = azureVersion
		api.AzureModelMapperFunc = func(string) string { return url.PathEscape(cfg.Model) }
	}
	api.BaseURL = cfg.BaseURL
	api.HTTPClient = doer
	return openai.NewClientWithConfig(api)
}

func (c *Client) dialect() dialect { return c.cfg.dialect() | c.learned.recall() }

// Close drops idle connections. Running streams go on.
func (c *Client) Close() { c.doer.http.CloseIdleConnections() }

// Stream asks the model, and passes each piece of text to onText, which may be
// nil, on the caller's goroutine. The pieces add up to Reply.Text, unless a lone
// closing tag shows that the first of them were reasoning.
//
// A failure before any text is retried where that can help, then returned as an
// *Error. After text it is a Reply that ends Cut or Stalled. When ctx ends,
// Stream returns the Reply so far and ctx.Err().
func (c *Client) Stream(ctx context.Context, req Request, onText func(delta string)) (Reply, error) {
	known := c.dialect()
	spoken := known
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval = c.firstWait
	waits.Multiplier = 2
	waits.MaxInterval = 15 * time.Second

	var abandoned []Try
	reply, err := backoff.Retry(ctx, func() (Reply, error) {
		reply, err := c.try(ctx, req, &spoken, &abandoned, onText)
		var failure *Error
		switch {
		case err == nil:
			// Only an answer shows that a change of dialect was needed.
			c.learned.add(spoken &^ known &^ noEchoes)
			return reply, nil
		case !errors.As(err, &failure) || !failure.Fault.temporary() || failure.RetryAfter > maxWait:
			return reply, backoff.Permanent(err)
		case failure.RetryAfter > 0:
			return reply, errors.Join(err, &backoff.RetryAfterError{Duration: failure.RetryAfter})
		}
		return reply, err
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(uint(c.cfg.Retries)+1), backoff.WithMaxElapsedTime(0))

	reply.Abandoned = abandoned
	if err != nil && ctx.Err() != nil {
		return reply, ctx.Err()
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		return reply, failure
	}
	return reply, err
}

// try sends the request, and repeats it at once in another dialect for as long as a
// refusal names one. It adds to abandoned.
func (c *Client) try(ctx context.Context, req Request, spoken *dialect, abandoned *[]Try, onText func(string)) (Reply, error) {
	var sentToResponses *Error // the refusal that did so
	for {
		body, err := encodeRequest(c.cfg, req, *spoken)
		if err != nil {
			return Reply{}, err
		}
		reply, err := c.exchange(ctx, body, *spoken, onText)
		*abandoned = append(*abandoned, reply.Abandoned...)
		refusal, refused := errors.AsType[*refusal](err)
		if !refused {
			if spoken.has(useResponses) {
				reply = reply.endedBy(req.Options.over(c.cfg.Options).outputLimit())
			}
			return reply, err
		}
		refusal.model = c.cfg.Model
		failure := refusal.toError(req, c.cfg.APIKey)
		remedy := refusal.remedy(c.cfg, req, *spoken)
		switch {
		case failure.Fault == Throttled:
			return Reply{}, failure
		case remedy == 0 && failure.Fault == NoModel && sentToResponses != nil:
			return Reply{}, sentToResponses // a gateway passed the advice on, and lacks the API
		case remedy == 0:
			return Reply{}, failure
		case remedy == useResponses:
			sentToResponses = failure
		}
		*spoken |= remedy
	}
}

// endedBy marks a reply that used its whole token limit, which llama.cpp's Responses API calls completed.
func (r Reply) endedBy(limit int) Reply {
	if r.End == Complete && limit > 0 && r.Usage.Output == limit {
		r.End = Length
		r.ToolCalls = nil
		r.Echo = ""
	}
	return r
}

// open sends the call that ctx holds. go-openai supplies the path and headers, and the doer
// the body. An empty request gets past go-openai's validator, which goes by the model's
// name, on whatever server. Its own stream is dropped, since that holds a buffer for as long as the answer lasts.
func (c *Client) open(ctx context.Context, spoken dialect) (decoder, error) {
	if spoken.has(useResponses) {
		_, err := c.responses.CreateResponseStream(ctx, openai.CreateResponseRequest{})
		return new(responsesDecoder), err
	}
	_, err := c.chat.CreateChatCompletionStream(ctx, openai.ChatCompletionRequest{})
	return new(chunkDecoder), err
}

// exchange sends one request and reads its stream.
func (c *Client) exchange(ctx context.Context, body []byte, spoken dialect, onText func(string)) (Reply, error) {
	watched, watch := startWatchdog(ctx, c.cfg.Stall)
	defer watch.stop()
	// JSON can take six bytes for one of text, and a whole answer may come on one line.
	call := &call{body: body, watch: watch, maxLine: max(minLineLimit, 8*c.cfg.MaxBytes)}
	if spoken.has(useResponses) {
		call.maxLine += maxEchoBytes // its last event repeats every item
	}
	answer := &assembler{room: c.cfg.MaxBytes, onText: onText}

	decoder, err := c.open(context.WithValue(watched, callKey{}, call), spoken)
	if err == nil {
		err = readStream(call.events, decoder, answer)
		call.events.drain()
		_ = call.answer.Close() // all that matters has been read
	}

	stalled := watched.Err() != nil // unless ctx has ended, only the watchdog cancels it
	switch {
	case err == nil:
		return answer.finish(c.cfg), nil
	case ctx.Err() != nil:
		return answer.partial(Cut), ctx.Err()
	case answer.hasText() && stalled:
		return answer.partial(Stalled), nil
	case answer.hasText():
		return answer.partial(Cut), nil
	}
	var failed Reply
	// A model that falls silent in an open stream may be reasoning unseen.
	if try := (Try{answer.usage, c.cfg.MaxBytes - answer.room}); try != (Try{}) || answer.reasoned || stalled && call.status == http.StatusOK {
		failed.Abandoned = []Try{try}
	}
	if refusal, ok := errors.AsType[*refusal](err); ok {
		return failed, refusal
	}
	if stalled {
		return failed, &Error{Fault: Silent, Status: call.status}
	}
	return failed, &Error{Fault: Unavailable, Status: call.status, Network: networkKind(err)}
}
