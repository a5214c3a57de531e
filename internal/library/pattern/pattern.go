// Package pattern fills in the {{variables}} of a pattern.
package pattern

import (
	"regexp"
	"slices"
	"strings"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

// Input is the variable that takes the user's text.
const Input = "input"

// maxExpandedBytes stops a pattern that repeats a variable from multiplying a
// large input.
const maxExpandedBytes = 32 << 20

// placeholder matches a variable. Anything else in double braces, such as
// "{{ spaced }}" or "{{plugin:sys:env:HOME}}", is plain text.
var placeholder = regexp.MustCompile(`\{\{([\pL\pN_][\pL\pN_.-]*)\}\}`)

// call matches what only another template language has, such as "{{base64(name)}}".
var call = regexp.MustCompile(`\{\{[A-Za-z_]\w*\([^{}\n]*\)\}\}`)

// Required lists the variables without which a pattern cannot run. One that holds a
// call is about another template language, so its names are examples and need no value.
func Required(pattern string) []string {
	if call.MatchString(pattern) {
		return nil
	}
	return Variables(pattern)
}

// Variables lists the names that can be filled besides Input, in order.
func Variables(pattern string) []string {
	var names []string
	seen := map[string]bool{Input: true}
	for _, match := range placeholder.FindAllStringSubmatch(pattern, -1) {
		if name := match[1]; !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	return names
}

// AsWritten returns the values with which Expand fills only Input.
func AsWritten(pattern string) map[string]string {
	values := map[string]string{}
	for _, name := range Variables(pattern) {
		values[name] = "{{" + name + "}}"
	}
	return values
}

// MissingError is the refusal of a pattern that lacks values, for a caller who can say where to give them.
type MissingError struct{ error }

func (e MissingError) Unwrap() error { return e.error }

// Expand fills each variable in one pass, so a value is never expanded itself.
// It reads no file, URL or environment. The refusal names what is missing.
func Expand(pattern, input string, values map[string]string) (string, error) {
	missing := slices.DeleteFunc(Required(pattern), func(name string) bool {
		_, given := values[name]
		return given
	})
	if len(missing) > 0 {
		listed := strings.Join(missing[:min(len(missing), 20)], ", ")
		return "", MissingError{refusal.New(refusal.Invalid, "The pattern is missing %s: %s.", text.Count(len(missing), "variable"), listed)}
	}
	size := len(pattern)
	expanded := placeholder.ReplaceAllStringFunc(pattern, func(match string) string {
		name := match[2 : len(match)-2]
		value, given := values[name]
		if name == Input {
			value = input
		} else if !given {
			return match
		}
		size += len(value)
		if size > maxExpandedBytes {
			return ""
		}
		return value
	})
	if size > maxExpandedBytes {
		return "", refusal.New(refusal.TooLarge, "With its variables filled in, the pattern is over the limit of %d MiB.", maxExpandedBytes>>20)
	}
	return expanded, nil
}
