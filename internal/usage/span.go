package usage

import (
	"strings"
	"time"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

// MonthLayout is how a month is written in a link or a flag.
const MonthLayout = "2006-01"

// Span is a run of whole days in UTC.
type Span struct {
	First time.Time
	Days  int
	// IsMonth marks a calendar month. The present one ends today.
	IsMonth bool
}

func today() time.Time { return time.Now().UTC().Truncate(day) }

// LastDays is so many days, today included, and at most MaxDays.
func LastDays(days int) Span {
	days = min(days, MaxDays)
	return Span{First: today().AddDate(0, 0, 1-days), Days: days}
}

// MonthsAgo is this calendar month for 0, and the one before it for 1.
func MonthsAgo(months int) Span {
	now := today()
	return monthOf(now.Year(), now.Month()-time.Month(months))
}

func monthOf(year int, month time.Month) Span {
	first := time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
	whole := first.AddDate(0, 1, 0).Sub(first)
	passed := today().Add(day).Sub(first)
	return Span{First: first, Days: int(min(whole, passed) / day), IsMonth: true}
}

// ParseMonth reads 2026-11, 11/2026, November 2026, nov (the latest one), this or last.
// It refuses a month that is not kept whole, since its total would be wrong.
func ParseMonth(typed string) (Span, error) {
	span, ok := readMonth(strings.Join(strings.Fields(strings.ToLower(typed)), " "))
	switch {
	case !ok:
		return Span{}, refusal.New(refusal.Invalid, "I cannot read %s as a month. Use this, last, a month's name or a form such as %s.", text.Quote(typed), today().Format(MonthLayout))
	case span.Days < 1:
		return Span{}, refusal.New(refusal.Invalid, "%s has not begun.", span)
	case span.First.Before(LastDays(MaxDays).First):
		return Span{}, refusal.New(refusal.Invalid, "%s began too long ago: usage is kept for %d days.", span, MaxDays)
	}
	return span, nil
}

func readMonth(words string) (Span, bool) {
	switch strings.TrimSuffix(words, " month") {
	case "this", "current", "month":
		return MonthsAgo(0), true
	case "last", "previous":
		return MonthsAgo(1), true
	}
	for _, layout := range []string{"2006-1", "2006/1", "1/2006", "1-2006", "1.2006", "January 2006", "Jan 2006"} {
		if at, err := time.Parse(layout, words); err == nil {
			return monthOf(at.Year(), at.Month()), true
		}
	}
	for ago := range 12 {
		if span := MonthsAgo(ago); len(words) >= 3 && strings.HasPrefix(strings.ToLower(span.First.Month().String()), words) {
			return span, true
		}
	}
	return Span{}, false
}

// Day returns the span's first day for 0, and so on.
func (s Span) Day(index int) time.Time { return s.First.AddDate(0, 0, index) }

// Has reports whether a row's day is in the span.
func (s Span) Has(row Row) bool {
	return row.Day >= s.First.Format(time.DateOnly) && row.Day < s.Day(s.Days).Format(time.DateOnly)
}

// String is as "November 2026" or "7 days".
func (s Span) String() string {
	if s.IsMonth {
		return s.First.Format("January 2006")
	}
	return text.Count(s.Days, "day")
}
