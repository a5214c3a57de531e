package bridge

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/parley/parley/internal/session/state"
	"github.com/parley/parley/internal/text"
)

// omittable are the values that omitempty and omitzero leave out at no loss.
var omittable = []string{`""`, `0`, `false`, `"0001-01-01T00:00:00Z"`}

// encodeState refuses a state that could not be read back.
func encodeState[S any](value S) (json.RawMessage, error) {
	encoded, err := text.JSON(value)
	if err != nil {
		return nil, fmt.Errorf("encode the state: %w", err)
	}
	if kind := reflect.TypeFor[S]().Kind(); string(encoded) == "null" && (kind == reflect.Map || kind == reflect.Pointer) {
		encoded = []byte("{}")
	}
	if encoded[0] != '{' {
		return nil, fmt.Errorf("the state must be a struct or a map, and %s is not a JSON object", reflect.TypeFor[S]())
	}
	if err := state.CheckSize(encoded); err != nil {
		return nil, err
	}
	if _, err := decodeState[S](encoded); err != nil {
		return nil, fmt.Errorf("the state could not be read back from its JSON: %s", err.Error())
	}
	return encoded, nil
}

// decodeState refuses stored state that would lose anything if it were written back.
func decodeState[S any](stored json.RawMessage) (none S, err error) {
	value, err := decode[S](stored)
	if err != nil {
		return none, fmt.Errorf("%w %s: %w", ErrStateMismatch, reflect.TypeFor[S](), err)
	}
	kept, err := text.JSON(value)
	if err != nil {
		return none, fmt.Errorf("encode the state: %w", err)
	}
	if path, lost := findLoss(stored, kept); lost {
		return none, fmt.Errorf("%w %s: it has no room for all of %.200q", ErrStateMismatch, reflect.TypeFor[S](), strings.TrimPrefix(path, "."))
	}
	return value, nil
}

// findLoss finds what the decoder drops without a word: the end of a list too long for
// an array, and fields that a type's own UnmarshalJSON passes over.
func findLoss(stored, kept json.RawMessage) (path string, lost bool) {
	if bytes.Equal(stored, kept) {
		return "", false
	}
	var fields, keptFields map[string]json.RawMessage
	var items, keptItems []json.RawMessage
	switch {
	case json.Unmarshal(stored, &fields) == nil:
		if kept != nil && json.Unmarshal(kept, &keptFields) != nil {
			return "", false // the type reads an object, and writes itself another way
		}
		for name, value := range fields {
			if path, lost := findLoss(value, field(keptFields, name)); lost {
				return "." + name + path, true
			}
		}
	case json.Unmarshal(stored, &items) == nil:
		if kept != nil && json.Unmarshal(kept, &keptItems) != nil {
			return "", false
		}
		keptItems = append(keptItems, make([]json.RawMessage, len(items))...)
		for i, item := range items {
			if path, lost := findLoss(item, keptItems[i]); lost {
				return path, true
			}
		}
	case kept == nil:
		return "", !slices.Contains(omittable, string(stored))
	}
	return "", false
}

// field matches names as encoding/json does.
func field(fields map[string]json.RawMessage, name string) json.RawMessage {
	if value, ok := fields[name]; ok {
		return value
	}
	for known, value := range fields {
		if strings.EqualFold(known, name) {
			return value
		}
	}
	return nil
}

func decode[T any](data json.RawMessage) (value T, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}
