package engine

import (
	"bytes"
	"errors"
	"log/slog"
	"testing"

	"github.com/parley/parley/internal/session/outcome"
)

func TestOnlyAFaultIsLoggedAsAnError(t *testing.T) {
	for fault, want := range map[string]string{
		outcome.OverBudget: `level=INFO msg="turn refused: a budget or limit is used up"`,
		outcome.Refused:    `level=INFO msg="turn refused"`,
		outcome.ModelError: `level=ERROR msg="turn failed"`,
		outcome.GaveUp:     `level=ERROR msg="turn failed"`,
	} {
		var log bytes.Buffer
		r := newRig(t, func(c *Config) { c.Logger = slog.New(slog.NewTextHandler(&log, nil)) })
		attempt := Attempt{engine: r.Engine}
		attempt.Fail(&Request{Turn: "t1"}, fault, "No.", errors.New("the cause"))
		has(t, log.String(), want, "ref=t1", "the cause")
	}
}
