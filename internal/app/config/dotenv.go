package config

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/joho/godotenv"
)

var (
	// assignment matches one statement, whose quoted value may span lines.
	assignment = regexp.MustCompile(
		`^[\t\p{Zs}]*(?:export[ \t]+)?([\w.-]+)[\t\p{Zs}]*[=:]([ \t]*(?:"(?:\\[\s\S]|[^"\\])*"|'[^']*')[ \t]*(?:#.*)?(?m:$)|.*)`)
	// noAssignment matches a blank line, a comment, or a bare name, which
	// Docker passes through from its own environment.
	noAssignment = regexp.MustCompile(`^\s*(#.*|(export\s+)?[A-Z_][A-Z0-9_]*)?\s*$`)
	onlyComment  = regexp.MustCompile(`^[\s\p{Zs}]+#`)
)

// readDotEnv hands godotenv one statement at a time. Given the whole file, it
// reports no lines, quotes secrets in errors, and fails on other programs' syntax.
func (l *loader) readDotEnv(path string) []variable {
	// Python projects often have a folder named .env.
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return nil
	}
	rest, err := readFile(path)
	if err != nil {
		l.problems.addf("%s: %v", path, err)
		return nil
	}
	var variables []variable
	for line := 1; rest != ""; {
		statement, _, _ := strings.Cut(rest, "\n")
		place := lineOf(path, line)
		if groups := assignment.FindStringSubmatch(rest); groups != nil {
			statement = groups[0]
			at := origin{groups[1], place}
			if value := l.dotEnvValue(at, groups[2]); value != "" {
				variables = append(variables, variable{at, value})
			}
		} else if !noAssignment.MatchString(trimPasted(statement)) {
			l.problems.addf("%s: write this line as NAME=value, or start it with # to make it a comment", place)
		}
		line += strings.Count(statement, "\n") + 1
		rest = strings.TrimPrefix(rest[len(statement):], "\n")
	}
	return variables
}

func (l *loader) dotEnvValue(at origin, raw string) string {
	if onlyComment.MatchString(raw) {
		return ""
	}
	value, err := parseDotEnvValue(raw)
	if err == nil {
		return trimPasted(value)
	}
	if _, _, known := l.schema.byVariable(at.name); known || hasOurPrefix(at.name) {
		l.problems.addf("%s: %v", at, err)
		return ""
	}
	return raw // another program's to parse; only its name matters here
}

// parseDotEnvValue refuses a value that expansion or escapes would change: a
// password's $ and a Windows path's \ would otherwise vanish without a word.
func parseDotEnvValue(raw string) (string, error) {
	mask := strings.NewReplacer("$", "\uE000", `\`, "\uE001")
	literal, err := godotenv.Unmarshal("V=" + mask.Replace(raw) + "\n")
	if err != nil || len(literal) != 1 || strings.Contains(raw, "\n") {
		return "", errors.New("has a quote that is not closed on its line, or text after the closing quote; fix the quotes")
	}
	parsed, err := godotenv.Unmarshal("V=" + raw + "\n")
	if err != nil || mask.Replace(parsed["V"]) != literal["V"] {
		return "", errors.New(`has a $ or \ that could be a variable or an escape, and neither is expanded; write the value out in full, in single quotes`)
	}
	return parsed["V"], nil
}
