package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/text"
	"github.com/parley/parley/internal/text/yamldepth"
)

// ChecksFile maps the name of each context to its checks. Fabric ignores it.
const ChecksFile = "parley-checks.yaml"

// maxChecksDepth is far above the three levels that the file has. The parser is slow on deep nesting.
const maxChecksDepth = 16

// checksByName is the content of ChecksFile.
type checksByName map[string][]library.Check

func (t *tree) readChecks() (checksByName, error) {
	content, err := t.read(ChecksFile, maxItemFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return checksByName{}, nil
	}
	var source string
	if err == nil {
		source, err = text.Decode(content)
	}
	var checks checksByName
	if err == nil {
		checks, err = parseChecks(strings.ReplaceAll(source, "\r\n", "\n"))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ChecksFile, err)
	}
	return checks, nil
}

// parseChecks walks the syntax tree, so that 1.50 and no stay the words that were typed.
func parseChecks(source string) (checksByName, error) {
	tokens := lexer.Tokenize(source)
	if yamldepth.LinePast(tokens, maxChecksDepth) > 0 {
		return nil, fmt.Errorf("it is nested more than %d deep", maxChecksDepth)
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		line := syntax.GetToken().Position.Line
		return nil, fmt.Errorf("line %d: %s; %s", line, syntax.GetMessage(), adviceOn(source, line))
	} else if err != nil {
		return nil, err
	}
	checks := checksByName{}
	for _, document := range file.Docs {
		if document.Body == nil || document.Body.Type() == ast.CommentType || document.Body.Type() == ast.DirectiveType {
			continue
		}
		contexts, ok := document.Body.(*ast.MappingNode)
		if !ok {
			return nil, faultAt(document.Body, "expected a context's name and a colon, with its checks below")
		}
		for _, pair := range contexts.Values {
			if err := checks.add(pair); err != nil {
				return nil, err
			}
		}
	}
	return checks, nil
}

// adviceOn names the likely cause of a syntax error, which in pasted text is often invisible.
func adviceOn(source string, line int) string {
	lines := strings.Split(source, "\n")
	typed := lines[min(max(line, 1), len(lines))-1]
	switch {
	case strings.HasPrefix(strings.TrimLeft(typed, " "), "\t"):
		return "indent with spaces, not tabs"
	case strings.HasPrefix(typed, "```"):
		return "remove the code fence"
	case strings.Contains(typed, "\u00a0"):
		return "type a plain space in place of the no-break space"
	}
	return `put a text in quotes if it has ": " or starts with a mark`
}

func (all checksByName) add(pair *ast.MappingValueNode) error {
	typed, err := scalarOf(pair.Key)
	if err != nil {
		return err
	}
	name, err := library.CleanName(typed)
	if err != nil {
		return faultAt(pair.Key, err.Error())
	}
	checks := all[name]
	for _, node := range entriesOf(pair.Value) {
		check, err := checkOf(node)
		if err != nil {
			return err
		}
		checks = append(checks, check)
		if len(checks) > library.MaxChecks {
			return faultAt(node, fmt.Sprintf("a context can have at most %d checks", library.MaxChecks))
		}
	}
	all[name] = checks
	return nil
}

func checkOf(node ast.Node) (check library.Check, err error) {
	fields, ok := node.(*ast.MappingNode)
	if !ok {
		return check, faultAt(node, `expected a check, which starts with "- question:"`)
	}
	for _, field := range fields.Values {
		var phrases []string
		switch key := field.Key.GetToken().Value; strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(key)) {
		case "question":
			check.Question, err = scalarOf(field.Value)
		case "judge":
			check.Judge, err = scalarOf(field.Value)
		case "must":
			phrases, err = phrasesOf(field)
			check.Must = append(check.Must, phrases...)
		case "must_not":
			phrases, err = phrasesOf(field)
			check.MustNot = append(check.MustNot, phrases...)
		default:
			err = faultAt(field.Key, "a check has no "+text.Quote(key)+"; it has question, must, must_not and judge")
		}
		if err != nil {
			return check, err
		}
	}
	if check, err = check.Clean(); err != nil {
		return check, faultAt(fields.Values[0].Key, err.Error())
	}
	return check, nil
}

// phrasesOf refuses a key with no value: "must: #help" is one, and would pass every answer.
func phrasesOf(field *ast.MappingValueNode) (phrases []string, err error) {
	if field.Value.Type() == ast.NullType {
		return nil, faultAt(field.Key, "expected a phrase or a list of phrases; put one in quotes if it starts with #")
	}
	for _, node := range entriesOf(field.Value) {
		phrase, err := scalarOf(node)
		if err != nil {
			return nil, err
		}
		phrases = append(phrases, phrase)
	}
	return phrases, nil
}

// entriesOf takes a single value for a list of one.
func entriesOf(node ast.Node) []ast.Node {
	if list, ok := node.(*ast.SequenceNode); ok {
		return list.Values
	}
	if node.Type() == ast.NullType {
		return nil
	}
	return []ast.Node{node}
}

func scalarOf(node ast.Node) (string, error) {
	switch node := node.(type) {
	case *ast.LiteralNode:
		return node.Value.Value, nil
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		return node.GetToken().Value, nil
	}
	return "", faultAt(node, `expected a text; put it in quotes if it has ": " or starts with a mark`)
}

func faultAt(node ast.Node, problem string) error {
	return fmt.Errorf("line %d: %s", node.GetToken().Position.Line, problem)
}
