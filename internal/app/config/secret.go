package config

import (
	"fmt"
	"io"
)

// Secret is a string that fmt, slog and encoders show as "[redacted]". fmt
// cannot call methods on unexported fields, so do not print a struct that
// keeps a Secret in one.
type Secret string

// Reveal returns the value, for the client that needs it.
func (s Secret) Reveal() string { return string(s) }

// String tells only whether the secret is set.
func (s Secret) String() string {
	if s == "" {
		return ""
	}
	return "[redacted]"
}

// Format redacts under every verb, including those that ignore String.
func (s Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, s.String()) }

// MarshalText redacts in JSON, YAML and logs.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }
