package mcp

import (
	"encoding/json"
	"maps"
	"slices"
)

func hasType(kind json.RawMessage, want string) bool {
	return as[string](kind) == want || slices.Contains(as[[]string](kind), want)
}

// completeArray gives an array one schema for its items, without which OpenAI and Gemini
// refuse the whole request. A tuple becomes a choice of its members.
func completeArray(schema object) {
	if !hasType(schema["type"], "array") {
		return
	}
	choices := slices.Concat(as[[]json.RawMessage](schema["prefixItems"]), as[[]json.RawMessage](schema["items"]))
	if len(as[object](schema["items"])) > 0 {
		choices = append(choices, schema["items"])
	}
	delete(schema, "prefixItems")
	delete(schema, "additionalItems")
	switch len(choices) {
	case 0:
		schema["items"] = json.RawMessage(anyItem)
	case 1:
		schema["items"] = choices[0]
	default:
		schema["items"] = encode(object{"anyOf": encode(choices)})
	}
}

// completeRequired describes each required property, as Gemini demands, and drops a
// "required" that is no list of names.
func completeRequired(schema object) {
	required := as[[]string](schema["required"])
	if len(required) == 0 {
		delete(schema, "required")
		return
	}
	properties := object{}
	for _, name := range required {
		properties[name] = json.RawMessage("{}")
	}
	maps.Copy(properties, as[object](schema["properties"]))
	schema["properties"] = encode(properties)
}

// flattenRoot makes the top of a schema a plain object, since OpenAI and Anthropic take no
// choice there. It gets the properties of every branch.
func flattenRoot(schema object) {
	properties := object{}
	maps.Copy(properties, as[object](schema["properties"]))
	required := as[[]string](schema["required"])
	for _, keyword := range choiceKeywords {
		for _, source := range as[[]json.RawMessage](schema[keyword]) {
			branch := as[object](source)
			flattenRoot(branch)
			for name, property := range as[object](branch["properties"]) {
				properties[name] = joinDescriptions(properties[name], property)
			}
			if keyword == "allOf" {
				required = append(required, as[[]string](branch["required"])...)
			}
		}
		delete(schema, keyword)
	}
	delete(schema, "enum")
	delete(schema, "not")
	schema["type"] = json.RawMessage(`"object"`)
	schema["properties"] = encode(properties)
	if len(required) > 0 {
		schema["required"] = encode(slices.Compact(slices.Sorted(slices.Values(required))))
	}
}

// joinDescriptions joins two descriptions of one property.
func joinDescriptions(a, b json.RawMessage) json.RawMessage {
	switch {
	case len(as[object](a)) == 0:
		return b
	case len(as[object](b)) == 0 || string(a) == string(b):
		return a
	}
	return encode(object{"anyOf": encode([]json.RawMessage{a, b})})
}
