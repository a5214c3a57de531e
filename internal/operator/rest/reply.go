package rest

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/refusal"
)

const jsonType = "application/json; charset=utf-8"

// ErrStopping, as the cause that ends a request's context, is told to its caller.
var ErrStopping = errors.New("the server is stopping")

// page is part of a list. Next is the parameter "after" of the next one.
type page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"`
}

// emptyIfNil keeps an empty list from being null.
func emptyIfNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// reply sends value, unless getting it failed.
func reply[T any](c *call, value T, err error) error {
	if err != nil {
		return err
	}
	body, err := json.Marshal(value)
	if err == nil {
		write(c.w, http.StatusOK, jsonType, body)
	}
	return err
}

type errorBody struct {
	Error string `json:"error"`
}

func writeError(w http.ResponseWriter, status int, message string) {
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	body, _ := json.Marshal(errorBody{Error: message}) // strings always encode
	write(w, status, jsonType, body)
}

func write(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = w.Write(body) // it fails only if the client has left
}

// explain says what the caller may know of an error, and logs the rest.
func (c *call) explain(err error) (status int, message string) {
	if refused, ok := refusal.From(err); ok {
		return refused.Kind.HTTPStatus(), refused.Message
	}
	if failure, ok := errors.AsType[*engine.Failure](err); ok {
		return http.StatusBadGateway, failure.Notice
	}
	if errors.Is(context.Cause(c.ctx), ErrStopping) {
		return http.StatusServiceUnavailable, "Parley is stopping. Send the request again."
	}
	ref := engine.NewRef()
	if c.ctx.Err() == nil { // otherwise the client has left
		c.Logger.Error("request failed", "ref", ref, "route", c.r.Pattern, "error", err)
	}
	return http.StatusInternalServerError, "Something went wrong in Parley. Its log has the cause (ref " + ref + ")."
}
