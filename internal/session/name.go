package session

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parley/parley/internal/refusal"
)

// MaxNameBytes bounds the ID of a session and the name of a thread.
const MaxNameBytes = 255

// Address names one thread of one session.
type Address struct{ Session, Thread string }

// Check refuses names that are empty, too long or not printable.
func (a Address) Check() error {
	if err := checkName("session", a.Session); err != nil {
		return err
	}
	return checkName("thread", a.Thread)
}

func checkName(of, name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return refusal.New(refusal.Invalid, "The name of a %s cannot be empty.", of)
	case len(name) > MaxNameBytes:
		return refusal.New(refusal.Invalid, "The name of a %s can have at most %d bytes; this one has %d.", of, MaxNameBytes, len(name))
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return refusal.New(refusal.Invalid, "The name of a %s must be printable text on one line.", of)
	}
	return nil
}
