package llm

import (
	"bufio"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"time"
)

// Reply is what a model said in one call.
type Reply struct {
	Text      string     // without reasoning, however the provider marked it
	Reasoning string     // only what came in a reasoning field, or in tags
	ToolCalls []ToolCall // only if End is Complete
	Echo      Echo       // to go back with ToolCalls
	// Reasoned is set if the model reasoned and the provider kept the words to itself.
	Reasoned bool
	End      End
	Usage    Usage // zero if the provider gave none
	// Abandoned are the tries that failed after the model had begun to work. Providers
	// charge for those too. It is also set beside an error.
	Abandoned []Try
}

// Try is a request that gave no answer.
type Try struct {
	Usage Usage // zero if the provider gave none
	Bytes int   // of reasoning and tool calls
}

// End says why a reply stopped.
type End int

// The ways a reply stops.
const (
	Complete End = iota
	Length       // the model reached its token limit
	Filtered     // the provider's content filter stopped it
	Cut          // the stream broke off after some text
	Stalled      // the stream fell silent after some text
	Endless      // it passed Config.MaxBytes and was cancelled
)

// String names the end for logs and metrics.
func (e End) String() string {
	return [...]string{"complete", "length", "filtered", "cut", "stalled", "endless"}[e]
}

// Usage counts tokens.
type Usage struct {
	Input, Output int
	Cached        int // the part of Input that the provider read from its cache
	// Estimated is set by a caller that had to work the counts out itself.
	Estimated bool
}

// Fault is the kind of a failed call.
type Fault int

// The kinds of failure.
const (
	Unavailable  Fault = iota // no connection, 5xx, or not a stream
	Throttled                 // 429 for rate
	Billing                   // out of credit or quota
	Unauthorized              // the key was refused
	NoModel                   // the server knows no such model or path
	Overflow                  // the prompt is too long for the model
	NoTools                   // the server does not take tools
	NoImages                  // the model does not take images
	Blocked                   // the content filter refused the prompt
	Silent                    // nothing came before the stall limit
	Rejected                  // any other refusal of the request
)

// String names the fault for logs and metrics.
func (f Fault) String() string {
	return [...]string{
		"unavailable", "throttled", "billing", "unauthorized", "no_model", "overflow",
		"no_tools", "no_images", "blocked", "silent", "rejected",
	}[f]
}

// temporary reports whether the same request is worth sending again. Silence is left to
// the caller, who bounds the time-outs of all its models together.
func (f Fault) temporary() bool { return f == Unavailable || f == Throttled }

// Error is a failed call. All of it but Detail is safe to log.
type Error struct {
	Fault  Fault
	Status int // the HTTP status; 0 if the server never answered, 200 for a fault within a stream
	// Type, Code and Param are the provider's, kept only if they are plain identifiers.
	Type, Code, Param string
	Network           string        // the kind of network or stream failure, in fixed words
	Cause             string        // what the server objects to, in fixed words, where Fault does not say it
	RetryAfter        time.Duration // the wait that the server asked for
	// Detail is the provider's message without the key. It can quote the prompt,
	// so it is for the operator's terminal, never a log or a chat.
	Detail string `json:"-"`
}

func (e *Error) Error() string {
	var facts []string
	if e.Status != 0 {
		facts = append(facts, fmt.Sprintf("status %d", e.Status))
	}
	for _, fact := range [][2]string{{"type ", e.Type}, {"code ", e.Code}, {"param ", e.Param}, {"", e.Network}, {"", e.Cause}} {
		if fact[1] != "" {
			facts = append(facts, fact[0]+fact[1])
		}
	}
	if len(facts) == 0 {
		return "model call failed: " + e.Fault.String()
	}
	return fmt.Sprintf("model call failed: %s (%s)", e.Fault, strings.Join(facts, ", "))
}

// networkKind names a failure without its text, which holds the URL.
func networkKind(err error) string {
	if fault, ok := errors.AsType[streamFault](err); ok {
		return string(fault)
	}
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	network, isNetwork := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return "a line of the stream is too long"
	case unresolved:
		return "host not found"
	case untrusted:
		return "TLS certificate not trusted"
	case errors.Is(err, http.ErrSchemeMismatch):
		return "the server speaks http, not https"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "connection refused"
	case errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "connection closed"
	case isNetwork && network.Timeout():
		return "connection timed out"
	}
	return "connection failed"
}
