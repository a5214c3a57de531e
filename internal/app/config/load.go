package config

import (
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/parley/parley/internal/text"
)

const configVariable = "PARLEY_CONFIG"

// Sources says where settings come from. Each beats the ones below it.
type Sources struct {
	Flags   map[string]string // the flags given, by dotted key
	Environ []string          // as os.Environ returns it
	DotEnv  string            // path of a .env file, which need not exist
	File    string            // path of the YAML file; if empty, PARLEY_CONFIG may name one
}

// Load reads the settings and checks the form and range of each. Its error
// lists every problem, and never holds a setting's value.
func Load(sources Sources) (Config, error) {
	var c Config
	l, err := load(&c, sources)
	if err != nil {
		return Config{}, err
	}
	c.origins = map[string]origin{}
	for name, winner := range l.winners {
		c.origins[name] = winner.origin
	}
	c.resolveModels()
	var p problems
	c.checkModelNames(&p)
	c.checkPrices(&p)
	c.checkCurrency(l, &p)
	c.checkTeams(&p)
	c.resolveTeamLimits(&p)
	c.readMCPFile(l, &p)
	c.checkServers(&p)
	return c, p.err()
}

// entry is a value that one source gives for one setting, not yet parsed.
type entry struct {
	origin
	path     []string
	value    string
	items    []string // instead of value, for a list in YAML
	fromFile bool     // value names the file that holds the real one
}

type loader struct {
	schema    schema
	problems  problems
	winners   map[string]entry // by variable name
	given     []entry          // from all sources, weakest first
	variables []variable       // of .env, and then of the environment
}

func load[T any](target *T, sources Sources) (*loader, error) {
	l := &loader{schema: schemaOf(reflect.TypeFor[T]()), winners: map[string]entry{}}
	dotEnv := l.readDotEnv(sources.DotEnv)
	environ := readEnviron(sources.Environ)
	l.variables = slices.Concat(dotEnv, environ)

	l.overlay(l.readYAML(configFile(sources.File, l.variables)))
	l.overlay(l.variableEntries(dotEnv))
	l.overlay(l.variableEntries(environ))
	l.overlay(l.flagEntries(sources.Flags))
	l.reportNearMisses(l.variables)
	l.fill(reflect.ValueOf(target).Elem(), nil, "")
	return l, l.problems.err()
}

// configFile returns the YAML file's path, and what named it.
func configFile(flag string, variables []variable) (string, origin) {
	if flag == "" {
		for _, v := range slices.Backward(variables) {
			if v.name == configVariable {
				return v.value, v.origin
			}
		}
	}
	return flag, origin{"--config", "command line"}
}

func (l *loader) flagEntries(flags map[string]string) []entry {
	var entries []entry
	for _, key := range slices.Sorted(maps.Keys(flags)) {
		at := origin{key, "command line"}
		written := strings.Split(key, ".")
		setting, path, ok := l.schema.byPath(written)
		if !ok {
			l.problems.unknown(at, l.schema.keysNear(written))
		} else if value := trimPasted(flags[key]); value != "" {
			entries = append(entries, entry{origin: at, path: path, value: value, fromFile: setting.fromFile})
		}
	}
	return entries
}

// overlay lays one source over the weaker ones. Within a source nothing says
// which of two values is meant, so they must agree.
func (l *loader) overlay(entries []entry) {
	layer := map[string]entry{}
	for _, e := range entries {
		name := variableName(e.path)
		first, seen := layer[name]
		switch {
		case !seen:
			layer[name] = e
		case first.fromFile != e.fromFile:
			l.problems.addf("%s and %s give both a value and a file for one setting; remove one", first.origin, e.origin)
		case first.value != e.value || !slices.Equal(first.items, e.items):
			l.problems.addf("%s and %s give different values for one setting; remove one", first.origin, e.origin)
		}
	}
	maps.Copy(l.winners, layer)
	l.given = append(l.given, entries...)
}

// fill sets target and everything under it from the winning entries.
func (l *loader) fill(target reflect.Value, path []string, tag reflect.StructTag) {
	switch target.Kind() {
	case reflect.Struct:
		for field, value := range target.Fields() {
			if field.Tag.Get("key") != "" {
				l.fill(value, extend(path, field.Tag.Get("key")), field.Tag)
			}
		}
	case reflect.Map:
		l.fillMap(target, path, tag)
	default:
		e, ok := l.winners[variableName(path)]
		if !ok {
			e = entry{origin: origin{strings.Join(path, "."), "default"}, value: tag.Get("default")}
		}
		if err := assign(target, e, tag); err != nil {
			l.problems.addf("%s: %v", e.origin, err)
		}
	}
}

// fillMap takes each key's spelling from the weakest source that has it,
// because a variable's name has lost the case and punctuation that YAML keeps.
func (l *loader) fillMap(target reflect.Value, path []string, tag reflect.StructTag) {
	section := variableName(path)
	done := map[string]bool{}
	for _, e := range l.given {
		if len(e.path) <= len(path) || variableName(e.path[:len(path)]) != section {
			continue
		}
		element := e.path[:len(path)+1]
		name := variableName(element)
		if done[name] {
			continue
		}
		done[name] = true
		key, err := checkForm(tag.Get("form"), element[len(path)])
		if err != nil {
			l.problems.addf("%s: %v", e.origin, err)
		}
		value := reflect.New(target.Type().Elem()).Elem()
		l.fill(value, element, "")
		if target.IsNil() {
			target.Set(reflect.MakeMap(target.Type()))
		}
		target.SetMapIndex(reflect.ValueOf(key).Convert(target.Type().Key()), value)
	}
}

const maxFileBytes = 256 << 10

// readFile returns a file's text. Its errors leave the path out, because a
// secret given to a _FILE variable by mistake arrives here as one.
func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", unreadable(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return "", unreadable(err)
	}
	if len(data) > maxFileBytes {
		return "", fmt.Errorf("larger than the limit of %d KiB; check that it is the right file", maxFileBytes>>10)
	}
	content, err := text.Decode(data)
	// A lone CR ends a line in YAML and .env; kept, it would extend a comment.
	return strings.ReplaceAll(content, "\r", "\n"), err
}

func unreadable(err error) error {
	return fmt.Errorf("cannot be read (%w); check the path and its permissions", text.Pathless(err))
}
