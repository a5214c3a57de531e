package e2e

import (
	"regexp"
	"strings"
	"testing"

	fakemodel "github.com/parley/parley/internal/test/fakes/model"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

func TestATimeReachesTheScheduleAsItWasTyped(t *testing.T) {
	inEachOffice(t, func(t *testing.T, o office) {
		zone := "(UTC)"
		o.either(func(s *slackChat) {
			s.users[librarian] = s.AddUser(fakeslack.User{Name: "traveller", Admin: true, Zone: "Asia/Kolkata"})
			zone = "(Asia/Kolkata)"
		}, func(*discordChat) {})
		o.start()
		for typed, want := range map[string]string{
			"“Mon & Wed 9 AM”":        "Every Monday and Wednesday at 09:00 " + zone,
			"0 9 * 2 *":               "By the cron line 0 9 * 2 * " + zone,
			"fridays 17:30 US/Hawaii": "Every Friday at 17:30 (US/Hawaii)",
		} {
			o.finished(o.send(post{by: librarian, at: o.channel, text: "!schedule add " + typed + " Count to three", mention: true}))
			listed := plainly(o.slash(colleague, o.channel, "schedule list"))
			has(t, listed, want, "Count to three")
			id := regexp.MustCompile("`(\\w+)`").FindStringSubmatch(listed)[1]
			has(t, o.order("schedule remove "+id), "is removed")
		}
		added := plainly(o.order("schedule add hourly Greet @everyone <!channel>"))
		has(t, added, "Every hour "+zone)
		equal(t, "the runs that are shown", len(regexp.MustCompile(`at \d\d:00`).FindAllString(added, -1)), 3)
		lines(t, "the pings", o.pings())
	})
}

// plainly drops what the adapters add to keep text from being formatted.
func plainly(shown string) string {
	return strings.NewReplacer(`\`, "", "\u00ad", "", "\u200b", "").Replace(shown)
}

func TestAScheduleThatIsAddedInChatRuns(t *testing.T) {
	inEachOffice(t, func(t *testing.T, o office) {
		o.start()
		o.model.Next(fakemodel.Says("One, two, three."))
		o.finished(o.send(post{by: librarian, at: o.channel, text: "!schedule add in 2 seconds Count to three", mention: true}))
		o.until("the run's answer", func() bool {
			return strings.Contains(plainly(strings.Join(texts(o.replies(o.channel)), "\n")), "One, two, three.")
		})
		has(t, strings.Join(dialogue(o.model.WaitRequest(1)), "\n"), "librarian: Count to three")
	})
}
