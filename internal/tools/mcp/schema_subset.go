package mcp

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
)

// One keyword that a provider refuses fails the whole request, so a schema keeps only what
// OpenAI, Anthropic and Gemini all take. Other rules become words in its description.

var (
	jsonTypes     = []string{"string", "number", "integer", "boolean", "object", "array", "null"}
	countKeywords = []string{"minLength", "maxLength", "minItems", "maxItems"}
	// toldKeywords help a model, but some provider refuses them or some of their values. Gemini
	// takes only strings in an enum, and OpenAI refuses a pattern with \p{L}.
	toldKeywords = []string{
		"enum", "pattern", "format", "default", "example", "examples", "deprecated", "nullable", "exclusiveMinimum",
		"exclusiveMaximum", "multipleOf", "uniqueItems", "additionalProperties", "patternProperties", "propertyNames",
	}
	// argumentName is what Anthropic demands of the properties at the top.
	argumentName = regexp.MustCompile(`^[\w.-]{1,64}$`)
)

// commonSubset rewrites a schema whose references are written out.
func (r *schemaRepair) commonSubset(schema object) object {
	// Choices within choices can each get a copy of what stands beside them.
	r.work += len(schema["properties"]) + len(schema["items"]) + workPerNode
	if r.work > maxSchemaWork {
		return object{}
	}
	mergeParts(schema)
	if only, given := schema["const"]; given {
		schema["enum"] = encode([]json.RawMessage{only})
	}
	kept := object{}
	kinds := typesOf(schema)
	if len(kinds) > 1 && slices.Contains(kinds, "null") { // Gemini takes no list of types
		kinds = slices.DeleteFunc(kinds, func(kind string) bool { return kind == "null" })
		schema["nullable"] = json.RawMessage("true")
	}
	choices := slices.Concat(as[[]json.RawMessage](schema["anyOf"]), as[[]json.RawMessage](schema["oneOf"]))
	switch {
	case len(choices) > 0:
		kept["anyOf"] = r.commonChoices(schema, choices)
	case len(kinds) == 1:
		kept = r.keywordsOfType(schema, kinds[0])
	case len(kinds) == 0:
		kept = as[object](json.RawMessage(anyValue))
	default:
		for _, kind := range kinds {
			choices = append(choices, encode(r.keywordsOfType(schema, kind)))
		}
		kept["anyOf"] = encode(choices)
	}
	told := object{}
	for _, keyword := range toldKeywords {
		if value, given := schema[keyword]; given && kept[keyword] == nil && !slices.Contains([]string{"false", "{}"}, string(value)) {
			told[keyword] = value
		}
	}
	if value, given := schema["default"]; given {
		told["default"] = value // which may well be false
	}
	describeAs(kept, cmp.Or(as[string](schema["description"]), as[string](schema["title"])), "Also:", told)
	return kept
}

// commonChoices gives each choice the type and the members that are stated beside them all.
func (r *schemaRepair) commonChoices(schema object, choices []json.RawMessage) json.RawMessage {
	shared := object{}
	for _, keyword := range []string{"type", "properties", "required", "items"} {
		if value, given := schema[keyword]; given {
			shared[keyword] = value
		}
	}
	for i, source := range choices {
		choice := maps.Clone(shared)
		mergeInto(choice, as[object](source))
		choices[i] = encode(r.commonSubset(choice))
	}
	return encode(choices)
}

// mergeParts replaces an allOf by the keywords of its parts.
func mergeParts(schema object) {
	parts := as[[]json.RawMessage](schema["allOf"])
	delete(schema, "allOf")
	description := schema["description"]
	for _, source := range parts {
		part := as[object](source)
		mergeParts(part)
		mergeInto(schema, part)
	}
	if description != nil {
		schema["description"] = description
	}
}

func mergeInto(schema, part object) {
	properties := object{}
	maps.Copy(properties, as[object](schema["properties"]))
	for name, property := range as[object](part["properties"]) {
		if properties[name] == nil || len(as[object](property)) > 0 {
			properties[name] = property
		}
	}
	required := slices.Concat(as[[]string](schema["required"]), as[[]string](part["required"]))
	maps.Copy(schema, part)
	if len(properties) > 0 {
		schema["properties"] = encode(properties)
	}
	if len(required) > 0 {
		schema["required"] = encode(required)
	}
}

// typesOf returns the valid types that a schema names, or else the one that its keywords imply.
func typesOf(schema object) (kinds []string) {
	for _, kind := range jsonTypes {
		if hasType(schema["type"], kind) {
			kinds = append(kinds, kind)
		}
	}
	switch {
	case len(kinds) > 0:
		return kinds
	case schema["properties"] != nil:
		return []string{"object"}
	case schema["items"] != nil:
		return []string{"array"}
	case len(wordsOf(schema["enum"])) > 0:
		return []string{"string"}
	}
	return nil
}

// wordsOf returns the values of an enum, unless Gemini would refuse one of them.
func wordsOf(enum json.RawMessage) []string {
	words := as[[]string](enum)
	if slices.Contains(words, "") { // as a null is read, too
		return nil
	}
	return words
}

// keywordsOfType returns what a schema says of the values of one type.
func (r *schemaRepair) keywordsOfType(schema object, kind string) object {
	kept := object{"type": json.RawMessage(strconv.Quote(kind))}
	for _, keyword := range countKeywords {
		if _, err := strconv.ParseUint(string(schema[keyword]), 10, 31); err == nil {
			kept[keyword] = schema[keyword]
		}
	}
	switch kind {
	case "string":
		if words := wordsOf(schema["enum"]); len(words) > 0 {
			kept["enum"] = encode(words)
		}
	case "number", "integer":
		for _, keyword := range []string{"minimum", "maximum"} {
			if _, err := strconv.ParseFloat(string(schema[keyword]), 64); err == nil {
				kept[keyword] = schema[keyword]
			}
		}
	case "array":
		kept["items"] = json.RawMessage(anyItem)
		if items := as[object](schema["items"]); len(items) > 0 {
			kept["items"] = encode(r.commonSubset(items))
		}
	case "object":
		properties := object{}
		for name, source := range as[object](schema["properties"]) {
			property := object{}
			maps.Copy(property, as[object](source))
			properties[name] = encode(r.commonSubset(property))
		}
		if len(properties) > 0 {
			kept["properties"] = encode(properties)
		}
		setRequired(kept, as[[]string](schema["required"]))
	}
	return kept
}

func setRequired(schema object, names []string) {
	delete(schema, "required")
	if len(names) > 0 {
		schema["required"] = encode(slices.Compact(slices.Sorted(slices.Values(names))))
	}
}
