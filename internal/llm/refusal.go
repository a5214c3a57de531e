package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

const maxDetail = 500 // characters

var identifier = regexp.MustCompile(`^[\w.\[\]-]{1,64}$`)

// refusal is a provider's error as it came. It never leaves the package.
type refusal struct {
	status            int
	kind, code, param string
	message           string
	structured        bool // the body was an error in JSON
	retryAfter        time.Duration
}

func (*refusal) Error() string { return "the model's server refused the request" }

type errorBody struct {
	Error   json.RawMessage `json:"error"`
	Message looseText       `json:"message"`
	Detail  looseText       `json:"detail"` // FastAPI
	Type    looseText       `json:"type"`
	Status  looseText       `json:"status"` // Gemini's type
	Code    looseText       `json:"code"`
	Param   looseText       `json:"param"`
}

// parseRefusal reads an error that is nested under "error", flat, a bare string,
// the first of a list, or no JSON at all.
func parseRefusal(status int, raw []byte) *refusal {
	var list []json.RawMessage
	if json.Unmarshal(raw, &list) == nil && len(list) > 0 {
		raw = list[0]
	}
	var body errorBody
	if json.Unmarshal(raw, &body) != nil {
		return &refusal{status: status, message: string(raw)}
	}
	if nested := bytes.Clone(body.Error); present(nested) && json.Unmarshal(nested, &body) != nil && body.Message == "" {
		_ = body.Message.UnmarshalJSON(nested) // valid, being part of valid JSON
	}
	message := string(cmp.Or(body.Message, body.Detail))
	return &refusal{
		status:     status,
		kind:       string(cmp.Or(body.Type, body.Status)),
		code:       string(body.Code),
		param:      string(body.Param),
		message:    message,
		structured: message != "" || present(body.Error),
	}
}

// mentions reports whether any part of the error holds one of the lower-case phrases.
func (r *refusal) mentions(phrases ...string) bool {
	text := strings.ToLower(r.kind + "\n" + r.code + "\n" + r.param + "\n" + r.message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

func (r *refusal) toError(req Request, key string) *Error {
	loggable := func(field string) string {
		if !identifier.MatchString(field) || withoutKey(field, key) != field {
			return ""
		}
		return field
	}
	words := strings.FieldsFunc(withoutKey(r.message, key), func(c rune) bool { return c == ' ' || !unicode.IsPrint(c) })
	detail := []rune(strings.Join(words, " "))
	failure := &Error{
		Fault:      r.fault(req),
		Status:     r.status,
		Type:       loggable(r.kind),
		Code:       loggable(r.code),
		Param:      loggable(r.param),
		RetryAfter: r.retryAfter,
		Detail:     string(detail[:min(len(detail), maxDetail)]),
	}
	if r.status/100 == 3 {
		failure.Network = "redirect not followed"
	}
	return failure
}

// withoutKey hides the key. One too short to be a secret, such as the "x" given
// to a local server, is hidden only as a whole word, or it would garble the text.
func withoutKey(text, key string) string {
	const shortestSecret = 8
	switch {
	case key == "":
		return text
	case len(key) >= shortestSecret:
		return strings.ReplaceAll(text, key, "[key]")
	}
	return regexp.MustCompile(`\b`+regexp.QuoteMeta(strings.ToValidUTF8(key, ""))+`\b`).ReplaceAllString(text, "[key]")
}
