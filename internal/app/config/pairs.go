package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/kballard/go-shellquote"
)

var (
	pairLine = regexp.MustCompile(`^(?:export\s+)?([\w.-]+)\s*[=:](.*)$`)
	// nextPair is a comma that begins another pair. Any other belongs to a value.
	nextPair = regexp.MustCompile(`,\s*([\w.-]+(?:=|: ))`)
)

// Pairs is names with secret values, such as variables or headers, kept as a JSON object.
// It is redacted like a Secret, and can likewise be read from a file.
type Pairs string

func pairsOf(values map[string]string) Pairs {
	if len(values) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(values) // strings always encode
	return Pairs(encoded)
}

// Reveal returns the values by name, in a map that is the caller's own and never nil.
func (p Pairs) Reveal() map[string]string {
	values := map[string]string{}
	_ = json.Unmarshal([]byte(p), &values) // it is empty, or from pairsOf
	return values
}

// Format redacts under every verb.
func (p Pairs) Format(f fmt.State, verb rune) { Secret(p).Format(f, verb) }

// MarshalText redacts in JSON, YAML and logs.
func (p Pairs) MarshalText() ([]byte, error) { return Secret(p).MarshalText() }

// parsePairs reads a JSON object, or NAME=value and Name: value on lines or between commas.
func parsePairs(source string) (Pairs, error) {
	values := map[string]string{}
	if strings.HasPrefix(source, "{") {
		if json.Unmarshal([]byte(source), &values) != nil {
			return "", errors.New("starts like JSON, but is not an object of strings")
		}
		return pairsOf(values), nil
	}
	if !strings.Contains(source, "\n") {
		source = nextPair.ReplaceAllString(source, "\n$1")
	}
	for i, line := range strings.Split(source, "\n") {
		line = trimPasted(line)
		if line == "" || line[0] == '#' {
			continue
		}
		groups := pairLine.FindStringSubmatch(line)
		if groups == nil {
			return "", fmt.Errorf("item %d must be NAME=value or Name: value", i+1)
		}
		values[groups[1]] = trimQuotes(trimPasted(groups[2]), `"'`)
	}
	return pairsOf(values), nil
}

// pairsInYAML returns a mapping or a list as text for parsePairs.
func pairsInYAML(node ast.Node) (string, error) {
	var written string
	var err error
	plain := func(n ast.Node) string {
		value, ok := scalar(n)
		if !ok {
			err = errors.New("expected names with plain values; put a value in quotes if it starts with [, {, &, * or an exclamation mark")
		} else if placeholder.MatchString(value) {
			err = errors.New("${...} is not expanded; write the value here, or use the setting's _file form or its variable")
		}
		return value
	}
	switch n := node.(type) {
	case *ast.MappingNode:
		values := map[string]string{}
		for _, pair := range n.Values {
			values[plain(pair.Key)] = plain(pair.Value)
		}
		written = string(pairsOf(values))
	case *ast.SequenceNode:
		for _, item := range n.Values {
			written += plain(item) + "\n"
		}
	default:
		written = plain(node)
	}
	return written, err
}

// splitCommand reads a command that is given as one text: a JSON list, or words that are
// quoted as in a shell. Nothing is expanded.
func splitCommand(line string) (words []string, err error) {
	if json.Unmarshal([]byte(line), &words) == nil {
		return words, nil
	}
	if runtime.GOOS == "windows" {
		line = strings.ReplaceAll(line, `\`, `\\`)
	}
	if words, err = shellquote.Split(line); err != nil {
		return nil, errors.New("has a quote that is not closed; fix it, or give the program and its arguments as a list")
	}
	return words, nil
}
