package config

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

// refuseValueForGroup reports a value where settings were expected. In limits.users.cost_per_month,
// a setting stands where an ID should.
func (r *yamlReader) refuseValueForGroup(path []string, at origin, children []string) {
	if last := len(path) - 1; last > 0 && slices.Contains(children, path[last]) {
		group := strings.Join(path[:last], ".")
		r.problems.addf("%s: %s takes an ID or a name first, as in %s.<id>.%s", at, group, group, path[last])
		return
	}
	r.problems.addf(`%s: expected "key: value" lines here, with a space after the colon; the keys are %s`, at, strings.Join(children, ", "))
}

// endsANumber reports whether a pair is what YAML makes of the digits after the comma in {input: 0,25}.
func endsANumber(pair *ast.MappingValueNode) bool {
	key, _ := scalar(pair.Key)
	return pair.Value.Type() == ast.NullType && strings.IndexAny(key, "0123456789") == 0
}
