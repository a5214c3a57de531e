package state

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

// Remove is the value that a person types to remove a field.
const Remove = "null"

// Set changes one field to a value as a person typed it. A dot in the key goes into
// an object. The schema says whether the value is text or JSON; null removes it.
func (s *Schema) Set(state json.RawMessage, key, typed string) (json.RawMessage, error) {
	root := s.whole.Schema()
	path, field := s.findField(key)
	stored, _ := asObject(state)
	if root.Properties[path[0]] == nil && stored[path[0]] == nil && isClosed(root) {
		return nil, refusal.New(refusal.Invalid, "The state has no field %s. It has %s.", text.Quote(path[0]), text.Either(s.Fields()))
	}
	if slices.Contains(path, "") {
		return nil, refusal.New(refusal.Invalid, "%s lacks a name before or after a dot.", text.Quote(key))
	}
	change := s.valueOf(field, typed)
	if _, isObject := asObject(change); field.Type == "object" && !isObject && typed != Remove {
		return nil, refusal.New(refusal.Invalid, "%s has fields of its own. Give one as the key, in the form %s.NAME", text.Quote(key), key)
	}
	for _, name := range slices.Backward(path) {
		change = object{name: change}.encode()
	}
	// Nobody can give several required fields in one command, so a new state may lack some.
	return s.apply(state, change, len(state) == 0 || s.Check(state) != nil)
}

// findField returns the true names along a key that a person typed, and the last one's schema.
func (s *Schema) findField(key string) (path []string, field *jsonschema.Schema) {
	field = s.whole.Schema()
	for {
		name, rest, more := strings.Cut(key, ".")
		if holdsOnlyText(field) {
			name = key
			more = false
		}
		name, field = child(field, name)
		field = s.follow(field)
		path = append(path, name)
		if !more || len(path) == maxDepth {
			return path, field
		}
		key = rest
	}
}

// follow returns the definition that a field refers to, or else the field.
func (s *Schema) follow(field *jsonschema.Schema) *jsonschema.Schema {
	root := s.whole.Schema()
	return cmp.Or(root.Defs[strings.TrimPrefix(field.Ref, "#/$defs/")], root.Definitions[strings.TrimPrefix(field.Ref, "#/definitions/")], field)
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

// child finds a field whatever its letter case and separators, and returns its true name.
func child(schema *jsonschema.Schema, name string) (string, *jsonschema.Schema) {
	if field := schema.Properties[name]; field != nil {
		return name, field
	}
	for _, known := range slices.Sorted(maps.Keys(schema.Properties)) {
		if fold(known) == fold(name) {
			return known, schema.Properties[known]
		}
	}
	if schema.AdditionalProperties != nil {
		return name, schema.AdditionalProperties
	}
	return name, &jsonschema.Schema{}
}

var (
	separators     = strings.NewReplacer("_", "", "-", "", " ", "")
	straightQuotes = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`)
	truths         = map[string]string{"yes": "true", "on": "true", "no": "false", "off": "false"}
)

func fold(name string) string { return separators.Replace(text.Fold(name)) }

func (s *Schema) valueOf(field *jsonschema.Schema, typed string) json.RawMessage {
	for _, key := range []func(string) string{strings.TrimSpace, text.Fold, fold} {
		for _, choice := range field.Enum {
			if word, ok := choice.(string); ok && key(word) == key(typed) {
				return encode(word)
			}
		}
	}
	switch truth := truths[strings.ToLower(typed)]; {
	case typed == Remove:
	case allows(field, "string"):
		return encode(typed)
	case allows(field, "boolean") && truth != "":
		return json.RawMessage(truth)
	case allows(field, "array") && !strings.HasPrefix(typed, "["):
		return s.listOf(cmp.Or(field.Items, &jsonschema.Schema{}), typed)
	}
	for _, candidate := range []string{typed, straightQuotes.Replace(typed), strings.ToLower(typed)} {
		if json.Valid([]byte(candidate)) {
			return json.RawMessage(candidate)
		}
	}
	return encode(typed)
}

// listOf reads items that are on lines of their own, or else between commas.
func (s *Schema) listOf(item *jsonschema.Schema, typed string) json.RawMessage {
	item = s.follow(item)
	if allows(item, "array") || allows(item, "object") {
		return encode(typed) // only JSON can say that, as the refusal will
	}
	separator := ","
	if strings.Contains(typed, "\n") {
		separator = "\n"
	}
	items := []json.RawMessage{}
	for value := range strings.SplitSeq(typed, separator) {
		value = strings.TrimSpace(value)
		if value != "" {
			items = append(items, s.valueOf(item, value))
		}
	}
	return encode(items)
}
