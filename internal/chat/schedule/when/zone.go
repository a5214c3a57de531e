package when

import (
	"fmt"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // a small container has no zone files

	"github.com/parley/parley/internal/text"
)

// loadedZones spares reading a zone's file for each run. Only IANA's few hundred names get in.
var loadedZones sync.Map

// loadZone takes a name as Rule.Zone has it.
func loadZone(name string) (*time.Location, error) {
	if offset, ok := strings.CutPrefix(name, "UTC"); ok {
		if minutes, ok := offsetMinutes(offset); ok {
			return time.FixedZone(name, minutes*60), nil
		}
	}
	cached, _ := loadedZones.Load(name)
	if zone, ok := cached.(*time.Location); ok {
		return zone, nil
	}
	zone, err := time.LoadLocation(name)
	if err == nil {
		loadedZones.Store(name, zone)
	}
	return zone, err
}

// Zone reads a time zone as people type it, and returns its name for Rule.Zone.
func Zone(typed string) (string, error) {
	lower := strings.Join(strings.Fields(plain(typed)), "_")
	for _, ending := range []string{"_time", "_timezone", "_time_zone"} {
		lower = strings.TrimSuffix(lower, ending)
	}
	if name, ok := namedZone(lower); ok {
		return name, nil
	}
	if name, ok := cityZone(lower); ok {
		return name, nil
	}
	return "", unknownZone(typed)
}

func unknownZone(typed string) error {
	if choices := sharedAbbreviation(plain(typed)); choices != "" {
		return unclear("%s stands for more than one time zone. Write %s.", text.Quote(typed), choices)
	}
	return unclear("I don't know the time zone %s. Write one such as Europe/Berlin, America/New_York or UTC+2.", text.Quote(typed))
}

// namedZone knows abbreviations, offsets and IANA names, all in lower case.
func namedZone(lower string) (string, bool) {
	if name := abbreviation(lower); name != "" {
		return name, true
	}
	offset := strings.TrimPrefix(strings.TrimPrefix(lower, "utc"), "gmt")
	if minutes, ok := offsetMinutes(offset); ok {
		return offsetName(minutes), true
	}
	if !strings.Contains(lower, "/") {
		return "", false
	}
	return ianaZone(lower)
}

// regions begin IANA's names.
const regions = "europe america asia australia africa pacific atlantic indian antarctica arctic us canada etc"

func cityZone(lower string) (string, bool) {
	for region := range strings.FieldsSeq(regions) {
		if name, ok := ianaZone(region + "/" + lower); ok {
			return name, true
		}
	}
	return "", false
}

// ianaZone restores the capitals of an IANA name, which the database insists on.
func ianaZone(lower string) (string, bool) {
	if strings.Trim(lower, "abcdefghijklmnopqrstuvwxyz0123456789/_+-") != "" || strings.Contains(lower, "//") {
		return "", false
	}
	letters := []byte(lower)
	for i, letter := range letters {
		if letter >= 'a' && (i == 0 || strings.ContainsRune("/_-", rune(letters[i-1]))) {
			letters[i] -= 'a' - 'A'
		}
	}
	name := strings.NewReplacer("_Of_", "_of_", "_Es_", "_es_", "-Au-", "-au-", "Us/", "US/", "/Gmt", "/GMT", "/Utc", "/UTC",
		"Mcmurdo", "McMurdo", "Dumontdurville", "DumontDUrville").Replace(string(letters))
	_, err := loadZone(name)
	return name, err == nil
}

// offsetMinutes reads +2, -08:00 or +0530.
func offsetMinutes(s string) (int, bool) {
	if s == "" || (s[0] != '+' && s[0] != '-') {
		return 0, false
	}
	hourText, minuteText, hasMinutes := strings.Cut(s[1:], ":")
	switch {
	case !hasMinutes && len(hourText) == 4:
		hourText, minuteText = hourText[:2], hourText[2:]
	case !hasMinutes:
		minuteText = "00"
	}
	hours, okHours := digits(hourText)
	minutes, okMinutes := digits(minuteText)
	if !okHours || !okMinutes || len(minuteText) != 2 || minutes > 59 || hours*60+minutes > 14*60 {
		return 0, false
	}
	if s[0] == '-' {
		return -(hours*60 + minutes), true
	}
	return hours*60 + minutes, true
}

func offsetName(minutes int) string {
	switch {
	case minutes == 0:
		return "UTC"
	case minutes < 0:
		return fmt.Sprintf("UTC-%02d:%02d", -minutes/60, -minutes%60)
	}
	return fmt.Sprintf("UTC+%02d:%02d", minutes/60, minutes%60)
}
