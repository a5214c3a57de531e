package reading

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

// learnZone leaves the zone at UTC if the platform gives none. A result names its zone.
func (r *read) learnZone(ctx context.Context) {
	if r.call.Zone != nil {
		r.zone = r.call.Zone
		return
	}
	asker, _ := r.adapter.Person(ctx, r.call.Place, r.call.Person.ID)
	if zone, err := time.LoadLocation(asker.Zone); err == nil {
		r.zone = zone
	}
}

func (r *read) spanOf(given arguments) (span platform.Span, err error) {
	now := time.Now().In(r.zone)
	since, _, err := parseTime(given.Since, now)
	if err != nil {
		return span, err
	}
	_, until, err := parseTime(given.Until, now)
	if err != nil {
		return span, err
	}
	if !since.IsZero() {
		span.After = r.adapter.Browser.IDAt(since.Add(-time.Millisecond))
	}
	if !until.IsZero() {
		if !until.After(since) {
			return span, refusal.New(refusal.Invalid, "The argument until must be later than since.")
		}
		span.Before = r.adapter.Browser.IDAt(until)
	}
	if given.Before != "" && (span.Before == "" || compareIDs(given.Before, span.Before) < 0) {
		span.Before = given.Before
	}
	return span, nil
}

var timeAgo = regexp.MustCompile(`^-?(\d{1,4}) ?(m|mins?|minutes?|h|hours?|d|days?|w|weeks?)(?: ago)?$`)

// parseTime returns when what was typed starts and ends, which differ for a day. Nothing gives zero.
func parseTime(typed string, now time.Time) (start, end time.Time, err error) {
	typed = strings.TrimSpace(typed)
	words := strings.ToLower(typed)
	if parts := timeAgo.FindStringSubmatch(words); parts != nil {
		count, _ := strconv.Atoi(parts[1])
		units := map[byte]time.Duration{'m': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour, 'w': 7 * 24 * time.Hour}
		start = now.Add(-time.Duration(count) * units[parts[2][0]])
		return start, start, nil
	}
	switch words {
	case "":
		return start, end, nil
	case "now":
		return now, now, nil
	}
	today := now.Format(time.DateOnly)
	dated := strings.NewReplacer("today", today, "yesterday", now.AddDate(0, 0, -1).Format(time.DateOnly)).Replace(words)
	dated = strings.Replace(strings.ToUpper(dated), "T", " ", 1)
	if day, err := time.ParseInLocation(time.DateOnly, dated, now.Location()); err == nil {
		return day, day.AddDate(0, 0, 1), nil
	}
	for _, candidate := range []string{dated, today + " " + dated} {
		for _, clock := range []string{"15:04", "15:04:05", "15:04Z07:00", "15:04:05Z07:00"} {
			if at, err := time.ParseInLocation(time.DateOnly+" "+clock, candidate, now.Location()); err == nil {
				return at, at, nil
			}
		}
	}
	return start, end, refusal.New(refusal.Invalid, "%s is not a time. Give one such as today, %s, %s 09:00 or 3h.", text.Quote(typed), today, today)
}
