// Package webhook reads and answers the requests that a platform sends.
package webhook

import (
	"errors"
	"io"
	"net/http"
	"strconv"
)

// MaxBody bounds a request's body, in bytes.
const MaxBody = 1 << 20

// ReadSigned returns the body with http.StatusOK if signed accepts it, and
// otherwise the status to refuse with.
func ReadSigned(w http.ResponseWriter, r *http.Request, signed func(header http.Header, body []byte) bool) (body []byte, status int) {
	if r.ContentLength > MaxBody {
		return nil, http.StatusRequestEntityTooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBody))
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return nil, http.StatusRequestEntityTooLarge
	case err != nil:
		return nil, http.StatusBadRequest
	case !signed(r.Header, body):
		return nil, http.StatusUnauthorized
	}
	return body, http.StatusOK
}

// Answer sends JSON, or an empty body. It flushes, so that the platform has the
// answer before whatever the handler does next.
func Answer(w http.ResponseWriter, encoded []byte) (written bool) {
	if len(encoded) > 0 {
		w.Header().Set("Content-Type", "application/json")
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(encoded)))
	_, err := w.Write(encoded)
	_ = http.NewResponseController(w).Flush()
	return err == nil
}
