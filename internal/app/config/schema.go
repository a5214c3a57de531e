package config

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	variablePrefix = "PARLEY_"
	fileSuffix     = "_file"
	anyKey         = "<id>" // stands for a map's key in a path
)

// spelling is one way to name a setting: by itself, or in its _file form.
type spelling struct {
	path     []string // the setting's own, without fileSuffix
	field    reflect.StructField
	fromFile bool
	variable *regexp.Regexp // matches the PARLEY_ name, and captures map keys
}

// schema lists the spellings of all settings.
type schema []spelling

func schemaOf(t reflect.Type) schema {
	var s schema
	s.add(nil, reflect.StructField{Type: t})
	return s
}

func (s *schema) add(path []string, field reflect.StructField) {
	switch field.Type.Kind() {
	case reflect.Struct:
		for child := range field.Type.Fields() {
			if child.Tag.Get("key") != "" {
				s.add(extend(path, child.Tag.Get("key")), child)
			}
		}
	case reflect.Map:
		s.add(extend(path, anyKey), reflect.StructField{Type: field.Type.Elem()})
	default:
		*s = append(*s, newSpelling(path, field, false))
		if field.Type == reflect.TypeFor[Secret]() || field.Type == reflect.TypeFor[Pairs]() || field.Type == reflect.TypeFor[JSONSchema]() {
			*s = append(*s, newSpelling(path, field, true))
		}
	}
}

func newSpelling(path []string, field reflect.StructField, fromFile bool) spelling {
	s := spelling{path: path, field: field, fromFile: fromFile}
	s.variable = regexp.MustCompile("^" + strings.ReplaceAll(variableName(s.written()), anyKey, "(.+)") + "$")
	return s
}

// written returns the path as it is typed.
func (s spelling) written() []string {
	if !s.fromFile {
		return s.path
	}
	last := len(s.path) - 1
	return extend(s.path[:last], s.path[last]+fileSuffix)
}

// ecosystemName returns the name that other programs use too, or "". A setting
// under a map has none, since the name would not say which entry is meant.
func (s spelling) ecosystemName() string {
	if slices.Contains(s.path, anyKey) {
		return ""
	}
	name := s.field.Tag.Get("env")
	if name != "" && s.fromFile {
		name += strings.ToUpper(fileSuffix)
	}
	return name
}

// withKeys returns the setting's path with the given map keys filled in.
func (s spelling) withKeys(keys []string) []string {
	path := slices.Clone(s.path)
	for i := range path {
		if path[i] == anyKey {
			path[i] = keys[0]
			keys = keys[1:]
		}
	}
	return path
}

// byPath finds the setting written as path, and returns its own path.
func (s schema) byPath(path []string) (spelling, []string, bool) {
	for _, candidate := range s {
		if matches(candidate.written(), path) {
			own := slices.Clone(path)
			if last := len(own) - 1; candidate.fromFile {
				own[last] = strings.TrimSuffix(own[last], fileSuffix)
			}
			return candidate, own, true
		}
	}
	return spelling{}, nil, false
}

// byVariable finds the setting that a variable names, and returns its path.
// Where a map key could swallow part of a field's name, the shortest key wins.
func (s schema) byVariable(name string) (found spelling, path []string, ok bool) {
	shortest := len(name)
	for _, candidate := range s {
		if name != "" && name == candidate.ecosystemName() {
			return candidate, candidate.path, true
		}
		groups := candidate.variable.FindStringSubmatch(name)
		if groups == nil {
			continue
		}
		keys := groups[1:]
		for i := range keys {
			keys[i] = strings.ToLower(keys[i])
		}
		if length := len(strings.Join(keys, "")); length < shortest {
			found = candidate
			path = candidate.withKeys(keys)
			shortest = length
		}
	}
	return found, path, path != nil
}

// children returns the keys allowed in the section at path, if there is one.
func (s schema) children(path []string) []string {
	var keys []string
	for _, candidate := range s {
		written := candidate.written()
		if len(written) > len(path) && matches(written[:len(path)], path) {
			keys = append(keys, written[len(path)])
		}
	}
	return slices.Compact(keys)
}

// keysNear returns the dotted keys worth suggesting for an unknown path.
func (s schema) keysNear(path []string) []string {
	var keys []string
	for _, child := range s.children(path[:len(path)-1]) {
		keys = append(keys, strings.Join(extend(path[:len(path)-1], child), "."))
	}
	for _, candidate := range s {
		keys = append(keys, strings.Join(candidate.written(), "."))
	}
	return keys
}

func (s schema) variables() []string {
	names := []string{configVariable}
	for _, candidate := range s {
		names = append(names, variableName(candidate.written()))
		if name := candidate.ecosystemName(); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// variableName returns a path's PARLEY_ name, which also identifies the
// setting across sources.
func variableName(path []string) string {
	parts := slices.Clone(path)
	for i, part := range parts {
		if part == anyKey {
			continue
		}
		parts[i] = strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToUpper(r)
			}
			return '_'
		}, part)
	}
	return variablePrefix + strings.Join(parts, "_")
}

func matches(pattern, path []string) bool {
	return slices.EqualFunc(pattern, path, func(want, got string) bool { return want == anyKey || want == got })
}

func extend(path []string, keys ...string) []string { return slices.Concat(path, keys) }
