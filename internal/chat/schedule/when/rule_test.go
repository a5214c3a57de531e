package when_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parley/parley/internal/chat/schedule/when"
)

func parse(t *testing.T, typed string, at time.Time, zone string) when.Rule {
	t.Helper()
	rule, err := when.Parse(typed, at, zone)
	if err != nil {
		t.Fatalf("%q in %s: %v", typed, zone, err)
	}
	return rule
}

func TestTheNextRuns(t *testing.T) {
	for _, c := range []struct {
		name, typed, from string
		want              []string
	}{
		{"a skipped time runs as the gap ends", "daily 2:30am", "2027-03-13", []string{"03-13 02:30 EST", "03-14 03:00 EDT", "03-15 02:30 EDT"}},
		{"a repeated time runs once", "daily 01:30", "2027-11-06", []string{"11-06 01:30 EDT", "11-07 01:30 EDT", "11-08 01:30 EST"}},
		{"cron's two days are alternatives", "0 9 5 * mon", "2027-01-01", []string{"01-04 09:00 EST", "01-05 09:00 EST", "01-11 09:00 EST"}},
		{"a stepped star leaves the other day in force", "0 9 */2 * mon", "2027-01-01", []string{"01-11 09:00 EST", "01-25 09:00 EST", "02-01 09:00 EST"}},
		{"skipped weeks keep the time of day", "every other monday 9am", "2027-03-02", []string{"03-08 09:00 EST", "03-22 09:00 EDT", "04-05 09:00 EDT"}},
		{"one time runs once", "14 March 02:30", "2027-03-01", []string{"03-14 03:00 EDT"}},
	} {
		from, _ := time.Parse(time.DateOnly, c.from)
		rule := parse(t, c.typed, from, "America/New_York")
		var got []string
		for _, run := range rule.Upcoming(from, 3) {
			got = append(got, run.At.In(rule.Location()).Format("01-02 15:04 MST"))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}

func TestTheShortestGap(t *testing.T) {
	for typed, want := range map[string]time.Duration{
		"tomorrow 9am": 0, "hourly": time.Hour, "*/25 * * * *": 10 * time.Minute, "daily 0:05 and 23:55": 10 * time.Minute,
		"mondays 0:05 and 23:55": 23*time.Hour + 50*time.Minute, "mon and thu 9am": 72 * time.Hour, "0 9 1,31 * *": 24 * time.Hour,
		"1st of the month 9am": 28 * 24 * time.Hour, "every other friday 9am": 14 * 24 * time.Hour,
	} {
		if got := parse(t, typed, now(), berlin).ShortestGap(); got != want {
			t.Errorf("%s: got %v, want %v", typed, got, want)
		}
	}
}

// watchClock is the runs of someone who looks at a clock each minute, and acts
// when it has first reached or passed one of their times.
func watchClock(zone *time.Location, from, to time.Time, isDue func(hour, minute int) bool) (runs []when.Run) {
	shown := func(at time.Time) time.Time {
		_, offset := at.In(zone).Zone()
		return at.UTC().Add(time.Duration(offset) * time.Second)
	}
	latest := shown(from)
	for at := from.Add(time.Minute); at.Before(to); at = at.Add(time.Minute) {
		due := false
		for latest.Before(shown(at)) {
			latest = latest.Add(time.Minute)
			due = due || isDue(latest.Hour(), latest.Minute())
		}
		if due {
			runs = append(runs, when.Run{At: at.UTC(), Key: latest.Format("2006-01-02T15:04")})
		}
	}
	return runs
}

func TestRunsFollowTheWallClockAcrossItsChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// Among these the clocks change at midnight, by half an hour, by two hours and by a whole day.
	for name, year := range map[string]int{
		"America/New_York": 2027, "Europe/Berlin": 2045, "Europe/Dublin": 2027, "America/Santiago": 2027, "America/Havana": 2027,
		"Australia/Lord_Howe": 2027, "Pacific/Chatham": 2027, "Antarctica/Troll": 2027, "Africa/Casablanca": 2024, "Pacific/Apia": 2011,
	} {
		zone := parse(t, "hourly", now(), name).Location()
		change := time.Date(year, time.January, 2, 0, 0, 0, 0, zone)
		for range 3 {
			_, change = change.ZoneBounds()
			for range 12 {
				minute, minuteStep, hour, hourStep := random.IntN(4)*15, 10+random.IntN(50), random.IntN(4), 1+random.IntN(4)
				from, to := change.Add(-36*time.Hour), change.Add(36*time.Hour)
				rule := parse(t, fmt.Sprintf("%d-59/%d %d-23/%d * * *", minute, minuteStep, hour, hourStep), from, name)
				want := watchClock(zone, from, to, func(h, m int) bool {
					return h >= hour && (h-hour)%hourStep == 0 && m >= minute && (m-minute)%minuteStep == 0
				})
				if diff := cmp.Diff(want, rule.Upcoming(from, len(want))); diff != "" {
					t.Fatalf("%s near %v: -want +got:\n%s", rule.Describe(), change, diff)
				}
				after := change.Add(time.Duration(random.IntN(4*3600)-2*3600) * time.Second)
				next := want[slices.IndexFunc(want, func(run when.Run) bool { return run.At.After(after) })]
				if got, _ := rule.Next(after); !cmp.Equal(got, next) {
					t.Fatalf("%s after %v: got %v, want %v", rule.Describe(), after, got, next)
				}
			}
		}
	}
}
