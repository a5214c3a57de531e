package when

import (
	"strings"

	"github.com/parley/parley/internal/text"
)

const (
	cronFields = 5
	cronShape  = "A cron line has five fields: minute, hour, day of the month, month and weekday, as in 0 9 * * 1-5."
)

// cronLine reads a cron line with any zone before or after it. It returns "" if the time is not one.
func (r *reader) cronLine() string {
	fields := strings.Fields(r.line)
	if len(fields) == 0 {
		return ""
	}
	taken := 0
	if name, zone, _ := strings.Cut(plain(fields[0]), "="); name == "tz" || name == "cron_tz" {
		r.found.zone, r.err = Zone(zone)
		taken = 1
	}
	line, length := r.leadingCron(fields[taken:])
	if line == "" {
		return ""
	}
	end := 0
	for _, field := range fields[:taken+length] {
		end += strings.Index(r.line[end:], field) + len(field)
	}
	for r.pos < len(r.words) && r.words[r.pos].start < end {
		r.pos++
	}
	r.first(r.zone)
	return line
}

func (r *reader) leadingCron(fields []string) (line string, length int) {
	if len(fields) == 0 {
		return "", 0
	}
	if line := cronShorthand(strings.TrimRight(plain(fields[0]), ":,")); line != "" {
		return line, 1
	}
	numeric := 0
	for numeric < len(fields) && strings.Trim(plain(fields[numeric]), "0123456789*?,-/lw") == "" {
		numeric++
	}
	hasStar := strings.Contains(strings.Join(fields[:numeric], ""), "*")
	if !hasStar && (numeric < 3 || len(fields) < cronFields) {
		return "", 0
	}
	if len(fields) < cronFields || (len(fields) > cronFields && strings.ContainsAny(fields[cronFields][:1], "*?") && numeric > cronFields) {
		r.fail(cronShape)
		return "", 0
	}
	return strings.TrimRight(plain(strings.Join(fields[:cronFields], " ")), ":,"), cronFields
}

func cronShorthand(lower string) string {
	switch lower {
	case "@hourly":
		return "0 * * * *"
	case "@daily", "@midnight":
		return "0 0 * * *"
	case "@weekly":
		return "0 0 * * 0"
	case "@monthly":
		return "0 0 1 * *"
	case "@yearly", "@annually":
		return "0 0 1 1 *"
	}
	return ""
}

func cronRule(line string) (Rule, error) {
	line = strings.ToUpper(line)
	fields := strings.Fields(line)
	if len(fields) != cronFields {
		return Rule{}, unclear(cronShape)
	}
	// Each field is tried alone, so that the refusal can name the one that is wrong.
	for i, name := range []string{"minute", "hour", "day of the month", "month", "weekday"} {
		alone := []string{"*", "*", "*", "*", "*"}
		alone[i] = fields[i]
		_, err := Rule{Cron: []string{strings.Join(alone, " ")}}.calendar()
		if err != nil || strings.Trim(fields[i], ",") == "" {
			return Rule{}, unclear("%s does not work as the %s. %s", text.Quote(fields[i]), name, cronShape)
		}
	}
	return Rule{Cron: []string{line}, Words: "By the cron line " + line}, nil
}
