// Package webhook reads and answers the requests that a platform sends.
package webhook

import (
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parley/parley/internal/platform/dropped"
)

// MaxBody bounds a request's body, in bytes.
const MaxBody = 1 << 20

// Serve answers a signed request and returns http.StatusOK, or returns a status to refuse with.
type Serve func(w http.ResponseWriter, r *http.Request, body []byte) (status int)

// Handler passes serve the body of each request that the platform signed in the last
// five minutes. It is a platform.SharedRoute.
func Handler(signing Signing, serve Serve) http.Handler { return route{{signing, serve}} }

// route has the apps of one platform that share an address. The signature alone says which
// of them a request is for. They sign alike, so the first reports what is refused.
type route []app

type app struct {
	Signing
	serve Serve
}

func (apps route) With(other http.Handler) http.Handler {
	more, _ := other.(route) // adapters that share a route are of one kind
	return slices.Concat(apps, more)
}

func (apps route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if status := apps.serve(w, r); status != http.StatusOK {
		http.Error(w, http.StatusText(status), status)
	}
}

func (apps route) serve(w http.ResponseWriter, r *http.Request) (status int) {
	first := apps[0]
	body, err := readBody(w, r)
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		if first.claimed(r.Header) {
			first.Drops.Undecodable("oversized request", int(max(r.ContentLength, MaxBody)), err)
		}
		return http.StatusRequestEntityTooLarge
	case err != nil:
		return http.StatusBadRequest
	case !first.isFresh(r.Header):
		return http.StatusUnauthorized
	}
	for _, each := range apps {
		if each.Matches(r.Header, body) {
			return each.serve(w, r, body)
		}
	}
	first.Drops.Report(dropped.WrongSignature, "refused a request with a wrong signature", slog.String("fix", apps.fixes()))
	return http.StatusUnauthorized
}

// fixes names every secret, since nothing that can be trusted says which app was meant.
func (apps route) fixes() string {
	var fixes []string
	for _, each := range apps {
		fixes = append(fixes, each.Fix)
	}
	return strings.Join(fixes, "; or ")
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > MaxBody {
		return nil, &http.MaxBytesError{Limit: MaxBody}
	}
	return io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBody))
}

// Answer sends a value as JSON, or an empty body for nil. It flushes, so that the
// platform has the answer before whatever the handler does next.
func Answer[T any](w http.ResponseWriter, value *T) (written bool) {
	var encoded []byte
	if value != nil {
		encoded, _ = json.Marshal(value) // no answer holds a type that can fail
		w.Header().Set("Content-Type", "application/json")
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(encoded)))
	_, err := w.Write(encoded)
	_ = http.NewResponseController(w).Flush()
	return err == nil
}

// maxClockSkew bounds the time for which a copy of a signed request is accepted.
const maxClockSkew = 5 * time.Minute

// Signing is how a platform signs its requests.
type Signing struct {
	SignatureHeader string
	// TimeHeader holds the time of signing, in Unix seconds.
	TimeHeader string
	// Matches reports whether the signature is right.
	Matches func(header http.Header, body []byte) bool
	// Fix says which setting to correct if it is not.
	Fix string
	// Drops is told of each refused request that claims to come from the platform.
	Drops *dropped.Reporter
}

// claimed is false for the stray requests that any public address gets.
func (s Signing) claimed(header http.Header) bool { return header.Get(s.SignatureHeader) != "" }

func (s Signing) isFresh(header http.Header) bool {
	seconds, err := strconv.ParseInt(header.Get(s.TimeHeader), 10, 64)
	if err != nil || !s.claimed(header) {
		return false
	}
	if age := time.Since(time.Unix(seconds, 0)); age.Abs() > maxClockSkew {
		s.Drops.Report(dropped.WrongTime, "refused a request whose time is over five minutes off: check this machine's clock",
			slog.Duration("age", age.Round(time.Second)))
		return false
	}
	return true
}
