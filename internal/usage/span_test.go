package usage

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAMonthIsReadAsPeopleTypeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2000, time.March, 30, 23, 59, 0, 0, time.UTC)))
		for want, spellings := range map[string][]string{
			"March 2000, 30 days":    {"this", "This  Month", "month", "mar", "2000-03"},
			"February 2000, 29 days": {"last", "last month", "Feb", "2000-2", "02/2000", "february 2000"},
			"September 1999, 30":     {"sept", "Sep 1999"},
			"has not begun":          {"2000-04"},
			"kept for 400 days":      {"1999-02", "0001-01"},
			"cannot read":            {"", "ju", "2000-13", "7"},
		} {
			for _, typed := range spellings {
				span, err := ParseMonth(typed)
				if got := fmt.Sprintf("%s, %d days, %v", span, span.Days, err); !strings.Contains(got, want) {
					t.Errorf("%q is %s, want %s", typed, got, want)
				}
			}
		}
	})
}
