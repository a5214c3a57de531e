package e2e

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	fakediscord "github.com/parley/parley/internal/test/fakes/discord"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

func scheduleForm(channel, when, text string) url.Values {
	return url.Values{"channel": {channel}, "when": {when}, "zone": {"UTC"}, "text": {text}}
}

// librariansConsole starts an instance, and returns a browser in which the admin has signed in.
func librariansConsole(o office) func(string, url.Values) string {
	browse := consoleOf(o.t, o.start(slices.Concat(withMetrics, []string{withConsoleURL})...))
	browse("enter", url.Values{"token": {tokenIn(o.t, o.slash(librarian, o.channel, "console"))}})
	return browse
}

func TestAScheduleThatIsAddedInTheConsoleRuns(t *testing.T) {
	inEachOffice(t, func(t *testing.T, o office) {
		browse := librariansConsole(o)
		o.model.Next(fakemodel.Says("One, two, three."))
		has(t, browse("new/schedules", scheduleForm(o.channel.channel, "in 2 seconds", "Count to three")), "is added")
		o.until("the run's answer", func() bool {
			return strings.Contains(plainly(strings.Join(texts(o.replies(o.channel)), "\n")), "One, two, three.")
		})
		has(t, strings.Join(dialogue(o.model.WaitRequest(1)), "\n"), "librarian: Count to three")
	})
}

func TestAScheduleIsRefusedWhereItCouldNeverRun(t *testing.T) {
	inEachOffice(t, func(t *testing.T, o office) {
		const add = "schedule add hourly Count to three"
		browse := librariansConsole(o)
		o.either(func(s *slackChat) {
			uninvited := s.AddChannel(fakeslack.Channel{Name: "elsewhere", Left: true})
			has(t, o.slash(librarian, place{channel: uninvited}, add), "Invite the bot")
		}, func(d *discordChat) {
			forum := d.AddChannel(fakediscord.Channel{Name: "help", Type: fakediscord.Forum})
			topic := place{channel: forum, thread: d.PostInForum("Help", fakediscord.Post{Channel: forum, Text: "the disk is full"}).ID}
			has(t, plainly(o.slash(librarian, topic, add)), "a forum has only threads")
			has(t, browse("new/schedules", scheduleForm(forum, "hourly", "Count to three")), "a forum has only threads")
		})
		has(t, browse("schedules", nil), "Nothing is scheduled")
	})
}

func TestAnAdminOfTwoWorkspacesIsInOneAtATimeInTheConsole(t *testing.T) {
	t.Parallel()
	n := newNeighbours(t, onSQLite, siblingApp(), slices.Concat(withMetrics, []string{withConsoleURL})...)
	admin := n.home.AddUser(fakeslack.User{Name: "bo", Admin: true, Grid: true})
	enter := func(browse func(string, url.Values) string, server *fakeslack.Server) {
		link := n.command(server, fakeslack.Slash{User: admin, Text: "console"})
		browse("enter", url.Values{"token": {tokenIn(t, link)}})
	}
	atHome, away := consoleOf(t, n.in), consoleOf(t, n.in)
	enter(atHome, n.home)
	enter(away, n.away)
	has(t, atHome("new/schedules", scheduleForm(n.shared, "monthly on the 1st 9am", "for home")), "is added")
	has(t, away("new/schedules", scheduleForm(n.shared, "monthly on the 1st 9am", "for away")), "is added")
	homeList := atHome("schedules", nil)
	has(t, homeList, "for home")
	lacks(t, homeList, "for away")
	lacks(t, away("schedules", nil), "for home")
	homeID := regexp.MustCompile(`<code>([0-9a-f]{8})</code>`).FindStringSubmatch(homeList)[1]
	has(t, away("schedules/remove", url.Values{"id": {homeID}}), "There is no schedule")

	// A form that was opened before the second sign-in must not act in the other workspace.
	openForm := regexp.MustCompile(`action="/console/(new/schedules\?[^"]*)"`).FindStringSubmatch(atHome("new/schedules", nil))[1]
	enter(atHome, n.away)
	has(t, atHome(openForm, scheduleForm(n.shared, "hourly", "meant for home")), "signed in for another team")
	awayList := atHome("schedules", nil)
	has(t, awayList, "for away")
	lacks(t, awayList, "for home")
}
