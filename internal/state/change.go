package state

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

// maxDepth bounds the objects within objects that a change is merged through.
const maxDepth = 32

type object map[string]json.RawMessage

func asObject(value json.RawMessage) (object, bool) {
	var fields object
	if json.Unmarshal(value, &fields) != nil || fields == nil {
		return object{}, false
	}
	return fields, true
}

func (o object) encode() json.RawMessage { return encode(o) }

func encode[T object | string](value T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings, and values that were parsed, always encode
	return bytes.TrimSpace(out.Bytes())
}

// Apply merges changes into a state, as RFC 7386 does: objects merge, null removes
// a field and any other value replaces it. The result must fit. In a state that
// did not fit before, only the changed fields must, so that it can be mended one
// field at a time.
func (s *Schema) Apply(state, changes json.RawMessage) (json.RawMessage, error) {
	changed, ok := asObject(changes)
	if !ok {
		return nil, refusal.New(refusal.Invalid, "The changes must be a JSON object of the fields to change.")
	}
	if _, ok := asObject(state); !ok && len(state) > 0 {
		return nil, refusal.New(refusal.Invalid, "The stored state is not a JSON object, so it has no fields to change.")
	}
	next := merge(state, changes, maxDepth)
	err := s.Check(next)
	if refusal.Is(err, refusal.Invalid) && s.Check(state) != nil {
		touched, _ := asObject(next)
		maps.DeleteFunc(touched, func(name string, _ json.RawMessage) bool { return changed[name] == nil })
		err = Validate(s.partial, touched.encode())
	}
	if err != nil {
		return nil, err
	}
	return next, nil
}

func merge(target, patch json.RawMessage, depth int) json.RawMessage {
	changes, ok := asObject(patch)
	if !ok || depth == 0 {
		return patch
	}
	fields, _ := asObject(target)
	for name, value := range changes {
		if string(value) == "null" {
			delete(fields, name)
		} else {
			fields[name] = merge(fields[name], value, depth-1)
		}
	}
	return fields.encode()
}

// Set changes one field to a value as a person typed it. A dot in the key goes into
// an object. The schema says whether the value is text or JSON; null removes it.
func (s *Schema) Set(state json.RawMessage, key, typed string) (json.RawMessage, error) {
	var path []string
	field := s.whole.Schema()
	for rest, more := key, true; more && len(path) < maxDepth; {
		name := rest
		if more = false; !holdsOnlyText(field) {
			name, rest, more = strings.Cut(rest, ".")
		}
		name, field = child(field, name)
		path = append(path, name)
	}
	stored, _ := asObject(state)
	if root := s.whole.Schema(); root.Properties[path[0]] == nil && stored[path[0]] == nil && isClosed(root) {
		return nil, refusal.New(refusal.Invalid, "The state has no field %s. It has %s.", text.Quote(path[0]), text.Either(s.Fields()))
	}
	change := valueOf(field, typed)
	for _, name := range slices.Backward(path) {
		change = object{name: change}.encode()
	}
	return s.Apply(state, change)
}

func isClosed(schema *jsonschema.Schema) bool {
	return schema.AdditionalProperties != nil && schema.AdditionalProperties.Not != nil
}

// holdsOnlyText reports a map of strings, whose keys can have dots of their own.
func holdsOnlyText(schema *jsonschema.Schema) bool {
	return len(schema.Properties) == 0 && schema.AdditionalProperties != nil && allows(schema.AdditionalProperties, "string")
}

func allows(schema *jsonschema.Schema, kind string) bool {
	return schema.Type == kind || slices.Contains(schema.Types, kind)
}

// child finds a field whatever its letter case, and returns its true name.
func child(schema *jsonschema.Schema, name string) (string, *jsonschema.Schema) {
	if field := schema.Properties[name]; field != nil {
		return name, field
	}
	for _, known := range slices.Sorted(maps.Keys(schema.Properties)) {
		if text.Fold(known) == text.Fold(name) {
			return known, schema.Properties[known]
		}
	}
	if schema.AdditionalProperties != nil {
		return name, schema.AdditionalProperties
	}
	return name, &jsonschema.Schema{}
}

var straightQuotes = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`)

func valueOf(field *jsonschema.Schema, typed string) json.RawMessage {
	for _, choice := range field.Enum {
		if word, ok := choice.(string); ok && text.Fold(word) == text.Fold(typed) {
			return encode(word)
		}
	}
	if typed != "null" && allows(field, "string") {
		return encode(typed)
	}
	for _, candidate := range []string{typed, straightQuotes.Replace(typed), strings.ToLower(typed)} {
		if json.Valid([]byte(candidate)) {
			return json.RawMessage(candidate)
		}
	}
	return encode(typed)
}

// Revert takes back the change from before to after, and keeps whatever has
// changed in state since.
func Revert(state, before, after json.RawMessage) json.RawMessage {
	if Equal(state, after) {
		return before
	}
	fields, isObject := asObject(state)
	changed, wasObject := asObject(after)
	if !isObject || !wasObject {
		return state
	}
	earlier, _ := asObject(before)
	for _, name := range slices.Concat(slices.Collect(maps.Keys(earlier)), slices.Collect(maps.Keys(changed))) {
		if fields[name] = Revert(fields[name], earlier[name], changed[name]); fields[name] == nil {
			delete(fields, name)
		}
	}
	return fields.encode()
}

// Equal reports whether two values are the same JSON, or both absent.
func Equal(a, b json.RawMessage) bool {
	if bytes.Equal(a, b) {
		return true
	}
	var decoded [2]any // the comparison takes only decoded JSON
	for i, value := range []json.RawMessage{a, b} {
		decoder := json.NewDecoder(bytes.NewReader(value))
		decoder.UseNumber()
		if decoder.Decode(&decoded[i]) != nil {
			return false
		}
	}
	return jsonschema.Equal(decoded[0], decoded[1])
}
