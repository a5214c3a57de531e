package config

import (
	"regexp"
	"strings"

	"github.com/parley/parley/internal/text"
)

// variable is one non-empty variable of the environment or a .env file.
type variable struct {
	origin
	value string
}

// serviceLink matches what Kubernetes injects into every pod for a service
// named parley or parley-something. A plain _PORT is told by its value.
var serviceLink = regexp.MustCompile(
	`^PARLEY(_\w+)?_((SERVICE_HOST|SERVICE_PORT(_\w+)?|PORT_\d+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?)=|PORT=(tcp|udp|sctp)://)`)

var separators = strings.NewReplacer("_", "", "-", "", ".", "")

func readEnviron(environ []string) []variable {
	var variables []variable
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		// docker run --env-file passes quotes on as part of the value.
		value = trimPasted(trimQuotes(trimPasted(value), `"'`))
		if value != "" {
			variables = append(variables, variable{origin{name, "environment"}, value})
		}
	}
	return variables
}

func (l *loader) variableEntries(variables []variable) []entry {
	var entries []entry
	for _, v := range variables {
		if v.name == configVariable || serviceLink.MatchString(v.name+"="+v.value) {
			continue
		}
		if setting, path, ok := l.schema.byVariable(v.name); ok {
			entries = append(entries, entry{origin: v.origin, path: path, value: v.value, fromFile: setting.fromFile})
		} else if hasOurPrefix(v.name) {
			l.problems.unknown(v.origin, l.schema.variables())
		}
	}
	return entries
}

func hasOurPrefix(name string) bool {
	return strings.HasPrefix(strings.ToUpper(name), variablePrefix)
}

// reportNearMisses catches a slip in one of the ecosystem's names, which would
// otherwise pass for another program's variable.
func (l *loader) reportNearMisses(variables []variable) {
	for _, v := range variables {
		if _, _, known := l.schema.byVariable(v.name); known {
			continue
		}
		for _, setting := range l.schema {
			want := setting.ecosystemName()
			if want == "" || !isSlip(v.name, want) {
				continue
			}
			if _, set := l.winners[variableName(setting.path)]; !set {
				l.problems.addf("%s: unknown setting; did you mean %s? Rename it, or unset it if it is for another program", v.origin, want)
			}
		}
	}
}

// isSlip allows for case, separators, and one wrong letter or one swapped
// pair. Two edits would already take REDIS_TTL for REDIS_URL.
func isSlip(name, want string) bool {
	switch name {
	case "SLACK_API_TOKEN", "SLACK_APP_URL", "OPENAI_MODELS": // other programs' real names
		return false
	}
	a, b := separators.Replace(strings.ToUpper(name)), separators.Replace(want)
	if a != b && strings.TrimRight(a, "0123456789") == b { // a numbered spare
		return false
	}
	return text.IsSlip(a, b)
}
