package mcp

import (
	"slices"
	"strings"

	"github.com/parley/parley/internal/text"
)

// This file puts into a schema's description what some provider would refuse as keywords.

// describeOddArguments moves an argument with a name such as $filter into the description.
// It is not renamed, since a person approves the arguments exactly as they are sent.
func describeOddArguments(root object) {
	properties, odd := object{}, object{}
	for name, property := range as[object](root["properties"]) {
		if argumentName.MatchString(name) {
			properties[name] = property
		} else {
			odd[name] = property
		}
	}
	root["properties"] = encode(properties)
	if len(odd) == 0 {
		return
	}
	required := as[[]string](root["required"])
	isOdd := func(name string) bool { return odd[name] != nil }
	more := object{"properties": encode(odd)}
	setRequired(more, slices.DeleteFunc(slices.Clone(required), func(name string) bool { return !isOdd(name) }))
	setRequired(root, slices.DeleteFunc(required, isOdd))
	describeAs(root, as[string](root["description"]), "More arguments:", more)
}

func describeAs(schema object, description, lead string, more object) {
	if len(more) > 0 {
		description = strings.TrimSpace(description + " " + lead + " " + string(encode(more)))
	}
	if description != "" {
		schema["description"], _ = text.JSON(description) // a string always encodes
	}
}
