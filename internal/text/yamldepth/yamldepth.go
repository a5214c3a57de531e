// Package yamldepth finds deep nesting in YAML before it is parsed, since the parser's
// memory is quadratic in the depth.
package yamldepth

import "github.com/goccy/go-yaml/token"

// LinePast returns the first line on which brackets, or the dashes of that one line, nest
// deeper than the limit. It returns 0 if there is none.
func LinePast(tokens token.Tokens, limit int) int {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		}
		if max(brackets, dashes) > limit {
			return t.Position.Line
		}
		if t.Next != nil && t.Next.Position.Line != t.Position.Line {
			dashes = 0
		}
	}
	return 0
}
