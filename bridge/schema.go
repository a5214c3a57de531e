package bridge

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/parley/parley/internal/session/state"
)

// schemaOf describes the JSON of a type, which must be an object.
func schemaOf[T any]() (*jsonschema.Schema, error) {
	root := reflect.TypeFor[T]()
	for root.Kind() == reflect.Pointer {
		root = root.Elem()
	}
	own := map[reflect.Type]*jsonschema.Schema{}
	findOwnEncodings(root, own)
	for t, schema := range own {
		if schema == nil || t == root {
			delete(own, t)
		}
	}
	schema, err := jsonschema.ForType(root, &jsonschema.ForOptions{TypeSchemas: own})
	if err != nil {
		return nil, err
	}
	if schema.Type != "object" {
		return nil, fmt.Errorf("%s is not a struct or a map", root)
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{} // some providers demand the key
	}
	return schema, nil
}

// findOwnEncodings notes every type within t, with a schema for those whose JSON does
// not follow their structure, such as netip.Addr and []byte.
func findOwnEncodings(t reflect.Type, found map[reflect.Type]*jsonschema.Schema) {
	if _, seen := found[t]; seen {
		return
	}
	found[t] = nil
	readsText := reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	readsJSON := reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
	switch kind := t.Kind(); {
	case readsText && readsJSON: // such as time.Time, which the inference knows
	case readsText:
		found[t] = &jsonschema.Schema{Type: "string"}
	case readsJSON:
		found[t] = &jsonschema.Schema{}
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		found[t] = &jsonschema.Schema{Types: []string{"null", "string"}, ContentEncoding: "base64"}
	case kind == reflect.Struct:
		for field := range t.Fields() {
			findOwnEncodings(field.Type, found)
		}
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Array, kind == reflect.Map:
		findOwnEncodings(t.Elem(), found)
	}
}

// stateSchema is what a bot's state commands hold a change to.
func stateSchema[S any]() (*state.Schema, error) {
	schema, err := schemaOf[S]()
	if err != nil {
		return nil, err
	}
	allowMissingAndNull(schema)
	schema.Type = "object"
	schema.Types = nil
	source, err := json.Marshal(schema)
	if err != nil {
		return nil, err
	}
	return state.Parse(source)
}

// allowMissingAndNull admits what encoding/json does: a missing field, and null for a nil map.
func allowMissingAndNull(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	schema.Required = nil
	if schema.Type == "object" {
		schema.Type = ""
		schema.Types = []string{"null", "object"}
	}
	for _, property := range schema.Properties {
		allowMissingAndNull(property)
	}
	allowMissingAndNull(schema.Items)
	allowMissingAndNull(schema.AdditionalProperties)
}
