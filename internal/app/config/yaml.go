package config

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"

	"github.com/parley/parley/internal/text/yamldepth"
)

// maxYAMLDepth keeps the parser's memory, which is quadratic in depth, small.
const maxYAMLDepth = 32

var (
	// gluedValue is what follows a key that lacks its ": ", and may be a secret.
	gluedValue  = regexp.MustCompile(`(?s)[:= ].*`)
	placeholder = regexp.MustCompile(`\$\{\w+(:?[-?][^}]*)?\}`)
)

// yamlReader walks the syntax tree rather than decoding it, to report every
// problem with its line and to keep values such as 007 or off as written.
type yamlReader struct {
	*loader
	file    string
	entries []entry
}

func (l *loader) readYAML(path string, namedBy origin) []entry {
	if path == "" {
		return nil
	}
	source, err := readFile(path)
	if err != nil {
		l.problems.addf("%s, named by %s: %v", path, namedBy, err)
		return nil
	}
	documents, line, err := parseYAML(source)
	if err != nil {
		if line > 0 {
			path = lineOf(path, line)
		}
		l.problems.addf("%s: %v", path, err)
		return nil
	}
	r := yamlReader{loader: l, file: path}
	for _, body := range documents {
		r.read(nil, r.originOf(nil, body), body)
	}
	return r.entries
}

// parseYAML returns the body of each document, or the line of a fault if it is known.
// It lets a key repeat, so that this can be reported along with the other problems.
func parseYAML(source string) (documents []ast.Node, line int, err error) {
	tokens := lexer.Tokenize(source)
	if line := yamldepth.LinePast(tokens, maxYAMLDepth); line > 0 {
		return nil, line, fmt.Errorf("nested more than %d deep; no setting needs that", maxYAMLDepth)
	}
	tree, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
			line = syntax.GetToken().Position.Line
		}
		// The parser's own message quotes the source.
		return nil, line, errors.New(`not valid YAML at or just before this point; write "key: value", use plain spaces, not tabs or no-break spaces, and close every quote and bracket`)
	}
	for _, document := range tree.Docs {
		if body := document.Body; body != nil && body.Type() != ast.DirectiveType {
			documents = append(documents, body)
		}
	}
	return documents, 0, nil
}

func (r *yamlReader) originOf(path []string, node ast.Node) origin {
	return origin{gluedValue.ReplaceAllString(strings.Join(path, "."), "…"), lineOf(r.file, node.GetToken().Position.Line)}
}

func (r *yamlReader) read(path []string, at origin, node ast.Node) {
	if setting, own, ok := r.schema.byPath(path); ok {
		r.readValue(setting, entry{origin: at, path: own, fromFile: setting.fromFile}, node)
		return
	}
	children := r.schema.children(path)
	if len(children) == 0 {
		r.problems.unknown(at, r.schema.keysNear(path))
		return
	}
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		if node.Type() != ast.NullType {
			r.refuseValueForGroup(path, at, children)
		}
		return
	}
	for i, pair := range mapping.Values {
		key, ok := scalar(pair.Key)
		if !ok || key == "" {
			r.problems.addf("%s: a key must be a plain name; write the settings out in full", r.originOf(nil, pair.Key))
			continue
		}
		if mapping.IsFlowStyle && i > 0 && endsANumber(pair) {
			r.problems.addf("%s: inside { }, a comma ends the value; write a point for decimals, and nothing between thousands", at)
			continue
		}
		keys := []string{key}
		if !slices.Contains(children, anyKey) { // log.level, as the docs write it
			keys = strings.Split(key, ".")
		}
		child := extend(path, keys...)
		r.read(child, r.originOf(child, pair.Key), pair.Value)
	}
}

func (r *yamlReader) readValue(setting spelling, e entry, node ast.Node) {
	if _, nested := node.(*ast.MappingNode); nested && !setting.fromFile && setting.field.Type == reflect.TypeFor[JSONSchema]() {
		if encoded, err := toJSON(node); err != nil {
			r.problems.addf("%s: %v", e.origin, err)
		} else {
			e.value = string(encoded)
			r.entries = append(r.entries, e)
		}
		return
	}
	if !setting.fromFile && setting.field.Type == reflect.TypeFor[Pairs]() {
		var err error
		if e.value, err = pairsInYAML(node); err != nil {
			r.problems.addf("%s: %v", e.origin, err)
		} else if e.value != "" {
			r.entries = append(r.entries, e)
		}
		return
	}
	nodes := []ast.Node{node}
	list, isList := node.(*ast.SequenceNode)
	isList = isList && setting.field.Type.Kind() == reflect.Slice
	if isList {
		nodes = list.Values
	}
	var values []string
	for _, n := range nodes {
		value, ok := scalar(n)
		if !ok {
			r.problems.addf("%s: expected a plain value; put it in quotes if it starts with one of [ { & * !", e.origin)
			return
		}
		if placeholder.MatchString(value) {
			r.problems.addf("%s: ${...} is not expanded; write the value here, or set %s", e.origin, variableName(e.path))
			return
		}
		if value != "" {
			values = append(values, value)
		}
	}
	switch {
	case len(values) == 0:
		return
	case isList:
		e.items = values
	default:
		e.value = values[0]
	}
	r.entries = append(r.entries, e)
}

func scalar(node ast.Node) (string, bool) {
	switch n := node.(type) {
	case *ast.NullNode:
		return "", true
	case *ast.LiteralNode:
		return trimPasted(n.Value.Value), true
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		return trimPasted(n.GetToken().Value), true
	}
	return "", false
}
