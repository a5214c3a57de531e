package web

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parley/parley/internal/refusal"
)

const (
	maxAddressBytes = 8 << 10
	// maxTrailing bounds the punctuation after an address that may be the sentence's.
	maxTrailing = 8
)

// parseAddress returns an address as it is requested. What a server is never sent, and
// the letter case of the host, are gone, so two that compare equal send the same bytes.
func parseAddress(typed string) (*url.URL, error) {
	typed = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(typed), "<"), ">")
	if len(typed) > maxAddressBytes {
		return nil, refusal.New(refusal.TooLarge, "its address is over the limit of %d KiB", maxAddressBytes>>10)
	}
	if !hasScheme.MatchString(typed) {
		typed = "https://" + typed
	}
	address, err := url.Parse(typed)
	if err != nil {
		return nil, errNotWeb
	}
	address.Host = strings.ToLower(address.Host)
	address.Fragment = ""
	address.RawFragment = ""
	if address.Path == "" {
		address.Path = "/"
	}
	return address, checkAddress(address)
}

var errNotWeb = refusal.New(refusal.Invalid, "its address is not an http or https one")

func checkAddress(address *url.URL) error {
	switch {
	case address.Scheme != "http" && address.Scheme != "https", address.Hostname() == "":
		return errNotWeb
	case address.User != nil:
		return refusal.New(refusal.Invalid, "its address holds a user name or a password")
	}
	return nil
}

var (
	hasScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)
	webScheme = regexp.MustCompile(`(?i)https?://`)
)

// wasWritten reports whether a person wrote this very address. A part of a longer one
// does not count, since the choice of a part can carry text out too.
func wasWritten(address *url.URL, messages []string) bool {
	wanted := address.String()
	isWanted := func(written string) bool {
		if !hasScheme.MatchString(written) {
			written = fmt.Sprintf("%s://%s", address.Scheme, written)
		}
		parsed, err := parseAddress(written)
		return err == nil && parsed.String() == wanted
	}
	for _, message := range messages {
		// A link with a label is [label](address) on both platforms.
		for word := range strings.FieldsFuncSeq(strings.ReplaceAll(typedPart(message), "](", " "), endsAddress) {
			if strings.Contains(strings.ToLower(word), address.Hostname()) && slices.ContainsFunc(readingsOf(word), isWanted) {
				return true
			}
		}
	}
	return false
}

func endsAddress(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("<>\"`", r) }

// readingsOf returns the addresses that a word can mean, with and without the punctuation around it.
func readingsOf(word string) []string {
	isMark := func(r rune) bool { return r != '/' && (unicode.IsPunct(r) || r == '~' || r == '|') }
	word = strings.TrimLeftFunc(word, isMark)
	// Text can touch an address, as it does in scripts with no spaces.
	if at := webScheme.FindStringIndex(word); at != nil && !strings.Contains(word[:at[0]], "/") {
		word = word[at[0]:]
	}
	readings := []string{word}
	for range maxTrailing {
		last, size := utf8.DecodeLastRuneInString(word)
		if !isMark(last) {
			break
		}
		word = word[:len(word)-size]
		readings = append(readings, word)
	}
	return readings
}

// notTyped matches the lines that an adapter adds to a message for what its author did not
// write: a link's preview, a forwarded message, a transcript or a file's name.
var notTyped = regexp.MustCompile(`(?m)^(?:> |\[You cannot see ).*$`)

func typedPart(message string) string { return notTyped.ReplaceAllString(message, "") }
