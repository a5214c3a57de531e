// Package quickjson encodes and decodes the JSON that every turn handles in bulk. It
// uses the library that is to become encoding/json/v2, which takes half the time or less.
//
// Unlike encoding/json it matches names by their exact case, stops at a value of
// the wrong type, leaves <, > and & unescaped, and omits a zero only for omitzero.
package quickjson

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// As in encoding/json, bad UTF-8 is replaced and a name may repeat.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Unmarshal decodes data into value.
func Unmarshal[T any](data []byte, value *T) error { return json.Unmarshal(data, value, lenient) }

// Marshal encodes value.
func Marshal[T any](value *T) ([]byte, error) { return json.Marshal(value, lenient) }
