package folder

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/parley/parley/internal/text"
)

// encode writes the file as a person would.
func (all checksByName) encode() []byte {
	var out []byte
	for _, name := range slices.Sorted(maps.Keys(all)) {
		out = fmt.Appendf(out, "%s:\n", yamlText(name))
		for _, check := range all[name] {
			out = fmt.Appendf(out, "  - question: %s\n", yamlText(check.Question))
			out = appendPhrases(out, "must", check.Must)
			out = appendPhrases(out, "must_not", check.MustNot)
			if check.Judge != "" {
				out = fmt.Appendf(out, "    judge: %s\n", yamlText(check.Judge))
			}
		}
	}
	return out
}

func appendPhrases(out []byte, key string, phrases []string) []byte {
	if len(phrases) > 0 {
		out = fmt.Appendf(out, "    %s:\n", key)
	}
	for _, phrase := range phrases {
		out = fmt.Appendf(out, "      - %s\n", yamlText(phrase))
	}
	return out
}

var needsNoQuotes = regexp.MustCompile(`^[\pL\pN][\pL\pN.,?'()/-]*( [\pL\pN(][\pL\pN.,?'()/-]*)*$`)

func yamlText(s string) string {
	if needsNoQuotes.MatchString(s) && !strings.EqualFold(s, "null") {
		return s
	}
	quoted, _ := text.JSON(s) // a string always encodes, and JSON's form of it is YAML's too
	return strings.TrimSpace(string(quoted))
}
