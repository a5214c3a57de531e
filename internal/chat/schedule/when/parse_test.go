package when_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parley/parley/internal/chat/schedule/when"
	"github.com/parley/parley/internal/refusal"
)

const berlin = "Europe/Berlin"

// now is a Thursday, at 13:00 in Berlin.
func now() time.Time { return time.Date(2026, time.December, 31, 12, 0, 0, 0, time.UTC) }

type reading struct{ typed, described, first string }

func readings() []reading {
	const weekdays, friday = "Every weekday at 09:00 (Europe/Berlin)", "2027-01-01T09:00"
	once := func(typed, shown, first string) reading {
		return reading{typed, "Once, on " + shown + " (Europe/Berlin)", first}
	}
	return []reading{
		{"weekdays 09:00", weekdays, friday},
		{"every weekday at 9am", weekdays, friday},
		{"EVERY WEEKDAY AT 9 A.M.", weekdays, friday},
		{"Monday to Friday, 9:00", weekdays, friday},
		{"Mon–Fri\u00a0０９：００", weekdays, friday},
		{"9am on business days", weekdays, friday},
		{"every weekday morning at 9", weekdays, friday},
		{"Mon, Wed and Fri 9.30", "Every Monday, Wednesday and Friday at 09:30 (Europe/Berlin)", "2027-01-01T09:30"},
		{"tue/thu 17h30", "Every Tuesday and Thursday at 17:30 (Europe/Berlin)", "2026-12-31T17:30"},
		{"mon-fri 17h", "Every weekday at 17:00 (Europe/Berlin)", "2026-12-31T17:00"},
		{"fri-mon 12am", "Every Monday, Friday, Saturday and Sunday at 00:00 (Europe/Berlin)", "2027-01-01T00:00"},
		{"daily at noon", "Every day at 12:00 (Europe/Berlin)", "2027-01-01T12:00"},
		{"daily at midnight", "Every day at 00:00 (Europe/Berlin)", "2027-01-01T00:00"},
		{"every day at 9am and 5:30pm", "Every day at 09:00 and 17:30 (Europe/Berlin)", "2026-12-31T17:30"},
		{"every evening at 8", "Every day at 20:00 (Europe/Berlin)", "2026-12-31T20:00"},
		{"every night at 11", "Every day at 23:00 (Europe/Berlin)", "2026-12-31T23:00"},
		{"nightly 02:00", "Every day at 02:00 (Europe/Berlin)", "2027-01-01T02:00"},
		{"every afternoon at 5:30", "Every day at 17:30 (Europe/Berlin)", "2026-12-31T17:30"},
		{"M-F @9am", weekdays, friday},
		{"every monday 8:00 Europe/Berlin", "Every Monday at 08:00 (Europe/Berlin)", "2027-01-04T08:00"},
		{"mondays 8:00 AMERICA/NEW_YORK", "Every Monday at 08:00 (America/New_York)", "2027-01-04T08:00"},
		{"daily 9am New York time", "Every day at 09:00 (America/New_York)", "2026-12-31T09:00"},
		{"daily 9am UTC+2", "Every day at 09:00 (UTC+02:00)", friday},
		{"daily 9am GMT -3:30", "Every day at 09:00 (UTC-03:30)", "2026-12-31T09:00"},
		{"9am PT", "Once, on Thu 31 Dec 2026 at 09:00 (America/Los_Angeles)", "2026-12-31T09:00"},
		{"hourly", "Every hour (Europe/Berlin)", "2026-12-31T14:00"},
		{"every 2 hours", "Every 2 hours (Europe/Berlin)", "2026-12-31T14:00"},
		{"every 90 min", "Every 90 minutes (Europe/Berlin)", "2026-12-31T13:30"},
		{"every hour 9-17 on weekdays", "Every hour from 09:00 to 17:00, every weekday (Europe/Berlin)", "2026-12-31T14:00"},
		{"every other monday 9am", "Every 2 weeks on Monday at 09:00 (Europe/Berlin)", "2027-01-04T09:00"},
		{"every 3 days at 9am", "Every 3 days at 09:00 (Europe/Berlin)", friday},
		{"1st of the month 9am", "On the 1st day of every month at 09:00 (Europe/Berlin)", friday},
		{"monthly on the 1st and 15th at 9am", "On the 1st and 15th day of every month at 09:00 (Europe/Berlin)", friday},
		{"31st of each month 9am", "On the 31st day of every month that has one at 09:00 (Europe/Berlin)", "2027-01-31T09:00"},
		{"last friday of the month 4pm", "On the last Friday of every month at 16:00 (Europe/Berlin)", "2027-01-29T16:00"},
		{"last working day of the month 9am", "On the last weekday of every month at 09:00 (Europe/Berlin)", "2027-01-29T09:00"},
		{"every 29 Feb 9am", "Every 29 February at 09:00 (Europe/Berlin)", "2028-02-29T09:00"},
		once("in 20 minutes", "Thu 31 Dec 2026 at 13:20", "2026-12-31T13:20"),
		once("in an hour and 30 minutes", "Thu 31 Dec 2026 at 14:30", "2026-12-31T14:30"),
		once("in 1h30m", "Thu 31 Dec 2026 at 14:30", "2026-12-31T14:30"),
		once("in 2 days", "Sat 2 Jan 2027 at 13:00", "2027-01-02T13:00"),
		once("tomorrow 9am", "Fri 1 Jan 2027 at 09:00", friday),
		once("tonight at 8 o’clock", "Thu 31 Dec 2026 at 20:00", "2026-12-31T20:00"),
		once("next monday 9am", "Mon 4 Jan 2027 at 09:00", "2027-01-04T09:00"),
		once("thursday 9am", "Thu 7 Jan 2027 at 09:00", "2027-01-07T09:00"),
		once("2027-01-05 14:00", "Tue 5 Jan 2027 at 14:00", "2027-01-05T14:00"),
		once("5 Jan 2pm", "Tue 5 Jan 2027 at 14:00", "2027-01-05T14:00"),
		once("Tue, January 5th, 2027 at 2 PM", "Tue 5 Jan 2027 at 14:00", "2027-01-05T14:00"),
		once("25/03 14:00", "Thu 25 Mar 2027 at 14:00", "2027-03-25T14:00"),
		{"2027-01-05T14:00:00Z", "Once, on Tue 5 Jan 2027 at 14:00 (UTC)", "2027-01-05T14:00"},
		{"0 9 * * mon-fri", "By the cron line 0 9 * * MON-FRI (Europe/Berlin)", friday},
		{"0,30 9 * * 7 Asia/Tokyo", "By the cron line 0,30 9 * * 7 (Asia/Tokyo)", "2027-01-03T09:00"},
		{"CRON_TZ=UTC 0 9 1 1 *", "By the cron line 0 9 1 1 * (UTC)", friday},
		{"@daily", "By the cron line 0 0 * * * (Europe/Berlin)", "2027-01-01T00:00"},
	}
}

func TestTimesAsPeopleTypeThemAreRead(t *testing.T) {
	for _, want := range readings() {
		rule, err := when.Parse(want.typed, now(), berlin)
		run, _ := rule.Next(now())
		if got := (reading{want.typed, rule.Describe(), run.Key}); err != nil || got != want {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}

func TestATimeIsPartedFromItsPromptWithAnyQuotesOrNone(t *testing.T) {
	const prompt = "Summarise \"yesterday\" in <#C1>,\n  for <@U1>"
	for _, r := range readings() {
		for _, quotes := range [][2]string{{"", ""}, {"", ":"}, {`"`, `"`}, {"“", "”"}, {"„", "“"}, {"‘", "’"}, {"`", "`"}} {
			line := quotes[0] + r.typed + quotes[1] + " " + prompt
			typed, rest, err := when.Cut(line)
			rule, _ := when.Parse(typed, now(), berlin)
			if err != nil || rest != prompt || rule.Describe() != r.described {
				t.Errorf("%q: got %q, %q and %v", line, typed, rest, err)
			}
		}
	}
}

func TestAPromptKeepsWordsThatOnlyLookLikeATime(t *testing.T) {
	for _, prompt := range []string{"the top stories", "morning briefing", "today's news", "last week's tickets", "May I have a summary?", "In one line, what is new?"} {
		if _, got, err := when.Cut("weekdays 9am " + prompt); got != prompt {
			t.Errorf("got %q and %v, want %q", got, err, prompt)
		}
	}
	if _, got, err := when.Cut("mondays 9am\nFriday recap"); got != "Friday recap" {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestAZoneJustAfterTheQuotesBelongsToTheTime(t *testing.T) {
	for line, want := range map[string][2]string{
		`"daily 9am" Asia/Tokyo News`:    {"daily 9am Asia/Tokyo", "News"},
		`"0 9 * * *" (UTC+2) News`:       {"0 9 * * * (UTC+2)", "News"},
		`"daily 9am" EST: News`:          {"daily 9am EST:", "News"},
		`"daily 9am" CT scans`:           {"daily 9am", "CT scans"},
		`"daily 9am" Paris weather`:      {"daily 9am", "Paris weather"},
		`"daily 9am" +1 counts`:          {"daily 9am", "+1 counts"},
		`"daily 9am UTC" US/Central up?`: {"daily 9am UTC", "US/Central up?"},
	} {
		if typed, prompt, err := when.Cut(line); [2]string{typed, prompt} != want {
			t.Errorf("%s: got %q, %q and %v", line, typed, prompt, err)
		}
	}
}

func TestAShortZoneThatStandsApartFromThePromptNeedsNoQuotes(t *testing.T) {
	for _, line := range []string{
		"daily 9am CT Summarise", "daily 9am CT: summarise", "daily 9am CT, summarise", "daily 9am CT\nsummarise", "daily 9am CT time summarise",
		"9am CT daily: summarise", "daily 9am (CT) summarise", "daily 9am CDT summarise",
	} {
		typed, prompt, err := when.Cut(line)
		if rule, _ := when.Parse(typed, now(), berlin); rule.Zone != "America/Chicago" || !strings.EqualFold(prompt, "summarise") {
			t.Errorf("%q: got %q, %q and %v", line, typed, prompt, err)
		}
	}
}

func TestAnUnclearEndOfTheTimeAsksForQuotes(t *testing.T) {
	for _, line := range []string{
		"every monday 9am Friday recap", "monday 9am weekly report", "daily 9am 3 things to do", "daily 9am, 15 headlines", "daily 9am Paris weather",
		"weekdays 9am except Friday Summarise", "daily 9am for 2 weeks Summarise", "daily 9am WAT Summarise", "daily 9am India time Summarise",
		"daily 9am Erope/Berlin Summarise", `"daily 9am Summarise`, "9am daily Friday recap",
		"daily 9am CT scan report", "in 20 minutes pt session", "daily 9am Z scores",
	} {
		if typed, _, err := when.Cut(line); err == nil || !strings.Contains(err.Error(), "in quotes") {
			t.Errorf("%q: got %q and %v", line, typed, err)
		}
	}
}

func TestWhatNoRuleCanDoGetsAdviceWithOrWithoutQuotes(t *testing.T) {
	for typed, want := range map[string]string{
		"every day at 9am except weekends": "Name those that run",
		"daily 9am, but not Friday":        "Name those that run",
		"daily 9am until friday":           "no end date",
		"daily 9am for 2 weeks":            "no end date",
		"every monday 9am starting 1 Feb":  "no start date",
		"biweekly on tuesday 10am":         "every other Monday",
		"quarterly":                        "1,4,7,10",
		"end of month 5pm":                 "last day of the month",
	} {
		_, quoted := when.Parse(typed, now(), berlin)
		_, _, bare := when.Cut(typed + " Summarise")
		for _, err := range []error{quoted, bare} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %q", typed, err, want)
			}
		}
	}
}

func TestAZoneOnItsOwnMayEndInTime(t *testing.T) {
	for _, typed := range []string{"Eastern Time", "New York time", "eastern time zone", "ET timezone"} {
		if name, err := when.Zone(typed); name != "America/New_York" {
			t.Errorf("%q: got %q and %v", typed, name, err)
		}
	}
}

func refusals() map[string]string {
	return map[string]string{
		"":                          "is missing",
		"03/04 9am":                 "could be 3 April or 4 March",
		"5.1.2027 9am":              "could be 5 January or 1 May",
		"13/13 9am":                 "no such date",
		"tomorrow":                  "no time of day",
		"weekdays":                  "no time of day",
		"1st of the month":          "no time of day",
		"daily at 5":                "5am or 5pm",
		"daily at 5:30":             "5:30am or 5:30pm",
		"daily 1:00 and 5:00pm":     "1am or 1pm",
		"tonight at 1":              "1am or 1pm",
		"every evening at 12:30":    "12:30am or 12:30pm",
		"20 minutes":                `Put "in" before it`,
		"daily 25:00":               "not a time of day",
		"daily 13am":                "not a time of day",
		"friday midnight":           "start or the end",
		"next friday 9am":           "1 January or 8 January",
		"daily 9am IST":             "Asia/Kolkata, Europe/Dublin or Asia/Jerusalem",
		"daily 9am Europe/Berln":    `time zone "Europe/Berln"`,
		"daily 9am UTC+15":          `time zone "UTC+15"`,
		"daily 9am PT UTC":          "two time zones",
		"30 February 9am":           `no such date as "30 February"`,
		"2027-02-29 9am":            "no such date",
		"0 9 30 2 *":                "never run",
		"today 9am":                 "is in the past",
		"30 Dec 9am":                "is in the past",
		"2020-01-05 14:00":          "is in the past",
		"Mon 5 Jan 2pm":             "is a Tuesday",
		"weekly 9am":                "which day of the week",
		"monthly 9am":               "which day of the month",
		"the 15th 9am":              "which month",
		"every 5 hours":             "does not divide",
		"every 30 seconds":          "whole minutes",
		"daily tomorrow 9am":        "both one day",
		"weekdays 9am except lunch": `"except lunch"`,
		"61 9 * * *":                `"61" does not work as the minute`,
		"0 9 * *":                   "five fields",
		"0 0 9 * * *":               "five fields",
		strings.Repeat("at ", 100):  "at most 200",
	}
}

func TestWhatIsUnclearIsNamed(t *testing.T) {
	for typed, want := range refusals() {
		rule, err := when.Parse(typed, now(), berlin)
		if !refusal.Is(err, refusal.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q and %v, want %q", typed, rule.Describe(), err, want)
		}
	}
}

func FuzzALineIsRefusedOrGivesARuleThatRuns(f *testing.F) {
	for _, r := range readings() {
		f.Add(r.typed)
	}
	for typed := range refusals() {
		f.Add(typed + " Summarise")
	}
	f.Add("TZ=UTC")
	f.Add("daily \xff9am,")
	f.Fuzz(func(t *testing.T, line string) {
		typed, prompt, err := when.Cut(line)
		if err != nil {
			typed = line
		}
		if !strings.Contains(line, prompt) || err != nil && !refusal.Is(err, refusal.Invalid) {
			t.Fatalf("got %q and %v", prompt, err)
		}
		rule, err := when.Parse(typed, now(), berlin)
		if refusal.Is(err, refusal.Invalid) {
			return
		}
		var stored when.Rule
		encoded, err := json.Marshal(rule)
		if err != nil || json.Unmarshal(encoded, &stored) != nil {
			t.Fatalf("%+v cannot be stored: %v", rule, err)
		}
		runs := rule.Upcoming(now(), 3)
		if len(runs) == 0 || !cmp.Equal(runs, stored.Upcoming(now(), 3)) || rule.Repeats() != (rule.ShortestGap() > 0) {
			t.Fatalf("%s has the runs %v", encoded, runs)
		}
	})
}
