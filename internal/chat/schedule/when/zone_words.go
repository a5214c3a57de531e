package when

import (
	"slices"
	"strings"
)

// abbreviation gives the zone that a short name stands for. People write PST all
// year round, so the names for winter and summer both follow the place's clocks.
func abbreviation(lower string) string {
	switch lower {
	case "utc", "gmt", "z":
		return "UTC"
	case "pt", "pst", "pdt", "pacific":
		return "America/Los_Angeles"
	case "mt", "mdt", "mountain":
		return "America/Denver"
	case "ct", "cdt", "central":
		return "America/Chicago"
	case "et", "est", "edt", "eastern":
		return "America/New_York"
	case "bst", "uk":
		return "Europe/London"
	case "cet", "cest":
		return "Europe/Berlin"
	case "eet", "eest":
		return "Europe/Athens"
	case "msk":
		return "Europe/Moscow"
	case "sast":
		return "Africa/Johannesburg"
	case "brt":
		return "America/Sao_Paulo"
	case "sgt":
		return "Asia/Singapore"
	case "hkt":
		return "Asia/Hong_Kong"
	case "jst":
		return "Asia/Tokyo"
	case "kst":
		return "Asia/Seoul"
	case "aet", "aedt":
		return "Australia/Sydney"
	case "nzt", "nzst", "nzdt":
		return "Pacific/Auckland"
	}
	return ""
}

// sharedAbbreviation lists the zones behind a short name that several places use.
func sharedAbbreviation(lower string) string {
	switch lower {
	case "ist":
		return "Asia/Kolkata, Europe/Dublin or Asia/Jerusalem"
	case "cst":
		return "America/Chicago, America/Mexico_City or Asia/Shanghai"
	case "mst":
		return "America/Denver or America/Phoenix"
	case "ast":
		return "America/Halifax, America/Puerto_Rico or Asia/Riyadh"
	case "aest":
		return "Australia/Sydney or Australia/Brisbane"
	}
	return ""
}

// zone reads "Europe/Berlin", "PT", "UTC +2" or "in New York time".
func (r *reader) zone() bool {
	r.take("in")
	first, start := r.peek(0), r.pos
	name, length := r.zoneAhead()
	if length == 0 {
		if looksLikeZone(first) {
			return r.refuse(unknownZone(r.typed(start, start+1)))
		}
		return false
	}
	r.pos += length
	saysTime := r.take("time", "timezone")
	// Paris, Central and Pacific may as well begin the prompt.
	isName := strings.ContainsAny(first, "/+-") || (abbreviation(first) != "" && len(first) <= 4 && first != "uk")
	if !isName && !saysTime {
		r.doubtEnd(start)
	}
	if r.found.zone != "" && r.found.zone != name {
		return r.fail("That names two time zones, %s and %s. Keep one.", r.found.zone, name)
	}
	r.found.zone = name
	return true
}

// zoneAhead finds a zone in the next words, and says how many it takes.
func (r *reader) zoneAhead() (name string, length int) {
	first, second := r.peek(0), r.peek(1)
	if first == "" {
		return "", 0
	}
	if (first == "utc" || first == "gmt") && second != "" {
		if name, ok := namedZone(first + second); ok {
			return name, 2
		}
		if name, ok := namedZone(first + second + r.peek(2)); ok {
			return name, 3
		}
	}
	if name, ok := namedZone(first); ok {
		return name, 1
	}
	if name, ok := namedZone(first + "_" + second); ok {
		return name, 2
	}
	if name, ok := cityZone(first + "_" + second); ok {
		return name, 2
	}
	if name, ok := cityZone(first); ok {
		return name, 1
	}
	return "", 0
}

func looksLikeZone(lower string) bool {
	region, _, hasSlash := strings.Cut(lower, "/")
	if hasSlash && slices.Contains(strings.Fields(regions), region) {
		return true
	}
	isOffset := slices.ContainsFunc([]string{"utc+", "utc-", "gmt+", "gmt-"}, func(prefix string) bool { return strings.HasPrefix(lower, prefix) })
	return isOffset || sharedAbbreviation(lower) != ""
}
