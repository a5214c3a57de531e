package console_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/chat/schedule/when"
	"github.com/parley/parley/internal/library"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

const (
	schedulesPage   = "/console/schedules"
	newSchedulePage = "/console/new/schedules"
	listedID        = `<code>([0-9a-f]{8})</code>`
	listedRun       = `<li class="run">([^<]*)`
)

// schedule adds one as an admin would in chat. No bot has its workspace, so nothing runs it.
func (s *server) schedule(workspace, channel, author, text string) schedule.Schedule {
	place := adapters.Place{Workspace: workspace, Channel: channel, Direct: channel[0] == 'D'}
	actor := library.Actor{Author: library.Author{ID: "slack:" + author}, Role: library.Admin, Team: "slack:" + workspace, Platform: "slack", Place: place}
	rule := when.Rule{Zone: "Europe/Berlin", Cron: []string{"0 9 * * 1-5"}, Words: "Every weekday at 09:00"}
	return must(s.Commands.Schedules.Add(s.t.Context(), actor, schedule.Draft{Place: place, Rule: rule, Text: text}))
}

func (s *server) schedules() []schedule.Schedule {
	return must(s.Commands.Schedules.List(s.t.Context(), library.OperatorVia("test"), library.Global))
}

// keepFailing ends as many runs in failure as pause the schedule.
func (s *server) keepFailing(failing schedule.Schedule) {
	run := failing.Next
	for range schedule.MaxFailures {
		must(s.Commands.Schedules.Ended(s.t.Context(), schedule.Ticket{Schedule: failing.Name(), Run: run}, "model error", schedule.Failed))
		run = failing.After(run.At)
	}
}

func TestAnAdminPreviewsAndAddsAScheduleAsThemselves(t *testing.T) {
	c := newCompany(t)
	c.slack.AddUser(fakeslack.User{ID: "U0AKI", Name: "Aki", Admin: true, Zone: "Asia/Tokyo"})
	admin := c.person("U0AKI")
	form := admin.formIn(admin.get(newSchedulePage).is(http.StatusOK, `value="Asia/Tokyo"`), "/schedules")
	typed := []string{"channel", fakeslack.General, "when", "weekdays 9am", "zone", "new york", "text", "Sum up\r\nyesterday"}

	preview := admin.post(newSchedulePage+"/preview", typed...).is(http.StatusOK, "Every weekday at 09:00 (America/New_York)", "yesterday")
	equal(t, len(preview.find(listedRun)), 3)
	equal(t, len(c.schedules()), 0)

	form.send(typed...).is(http.StatusSeeOther)
	next := form.send(typed...).is(http.StatusSeeOther).header.Get("Location")
	equal(t, len(c.schedules()), 1)
	added := c.schedules()[0]
	equal(t, []string{added.Author.ID, added.Channel(), added.BotWorkspace, added.Text}, []string{"U0AKI", team + ":" + fakeslack.General, fakeslack.TeamID, "Sum up\nyesterday"})
	runs := admin.get(next).is(http.StatusOK, "is added", ">#general<", ">Aki<").find(listedRun)
	equal(t, len(runs), 3)
	equal(t, runs[0], added.Rule.Format(added.Next.At))
	admin.get("/console/audit").is(http.StatusOK, "added the schedule", added.ID)

	form.send(append(typed, "channel", "#General", "when", "daily 10:00 UTC", "zone", "")...).is(http.StatusSeeOther)
	form.send(append(typed, "channel", "https://home.slack.com/archives/"+fakeslack.General)...).is(http.StatusSeeOther)
	equal(t, len(c.schedules()), 3)
}

func TestARefusedScheduleSaysWhyAndKeepsWhatWasTyped(t *testing.T) {
	c := newCompany(t)
	c.slack.AddChannel(fakeslack.Channel{ID: "C0BOARD", Name: "board", Private: true, People: []string{fakeslack.Member}})
	admin := c.person(fakeslack.Admin)
	good := []string{"channel", fakeslack.General, "when", "weekdays 09:00", "zone", "UTC", "text", markup}
	for _, bad := range []struct{ field, value, why string }{
		{"when", "weekdays at teatime", "teatime"},
		{"when", "* * * * *", "15 minutes"},
		{"zone", "Atlantis", "know the time zone"},
		{"zone", "", "Give a time zone"},
		{"channel", "#nowhere", "not a known name"},
		{"channel", "C0BOARD", "no channel that you can read"},
		{"channel", otherWorkspace + ":C0THEIRS", "in this team"},
	} {
		got := admin.post(newSchedulePage, append(slices.Clone(good), bad.field, bad.value)...)
		if why := strings.Join(got.find(`role="alert">([^<]*)`), ""); !strings.Contains(why, bad.why) {
			t.Errorf("%s %q: got %d %q, want %q", bad.field, bad.value, got.status, why, bad.why)
		}
		equal(t, got.find(`name="`+bad.field+`" value="([^"]*)"`), []string{bad.value})
		equal(t, got.find(`required>\n([^<]*)</textarea>`), []string{markup})
	}
	c.get(newSchedulePage+"?team="+team).is(http.StatusOK, "/parley console").lacks("<textarea")
	c.post(newSchedulePage+"?team="+team, good...).is(http.StatusBadRequest, "needs a person in chat")
	equal(t, len(c.schedules()), 0)
}

func TestSchedulesAreResumedAndRemovedOnlyInOnesTeam(t *testing.T) {
	c := newCompanyWithNeighbour(t)
	hidden := c.schedule(fakeslack.TeamID, "D0DIRECT", "U0CONFIDANT", "hush")
	c.keepFailing(hidden)
	admin, stranger := c.person(fakeslack.Admin), c.person(otherAdmin)
	admin.get(schedulesPage).is(http.StatusOK, "A private place", "1 paused", "Its last 5 runs failed", ">model error<").lacks("hush")
	for _, search := range []string{"hush", "D0DIRECT", "U0CONFIDANT"} {
		equal(t, admin.get(schedulesPage+"?q="+search).find(listedID), nil)
	}
	equal(t, c.get(schedulesPage+"?q=hush").find(listedID), []string{hidden.ID})
	for _, act := range []string{"/resume", "/remove"} {
		stranger.post(schedulesPage+act, "id", hidden.ID).is(http.StatusNotFound)
		admin.with("Sec-Fetch-Site: cross-site").post(schedulesPage+act, "id", hidden.ID).is(http.StatusForbidden)
	}
	equal(t, c.schedules()[0].Paused != nil, true)

	admin.post(schedulesPage+"/resume", "id", hidden.ID).is(http.StatusSeeOther)
	admin.get(schedulesPage).is(http.StatusOK, "Next: ").lacks("paused")
	c.form(schedulesPage+"?q=hush", "/remove").send().leadsTo(schedulesPage + "?q=hush&page=1&done=schedule-removed")
	equal(t, len(c.schedules()), 0)
}

func TestAThousandSchedulesArePagedAndSearched(t *testing.T) {
	s := serve(t)
	var all []string
	var last schedule.Schedule
	for i := range 1000 {
		last = s.schedule(fakeslack.TeamID, fmt.Sprintf("C%03d", i/10), "U1", fmt.Sprintf("Report n%d.", i))
		all = append(all, last.ID)
	}
	s.keepFailing(last)
	equal(t, s.walk(schedulesPage, listedID), slices.Concat(all[999:], all[:999]))
	equal(t, len(s.get(schedulesPage+"?page=99").is(http.StatusOK, "Page 20 of 20").find(listedID)), 50)
	equal(t, s.walk(schedulesPage+"?q=REPORT+n512.", listedID), all[512:513])
	equal(t, s.walk(schedulesPage+"?q=paused", listedID), all[999:])
}

func TestBrowserAddsAndRemovesASchedule(t *testing.T) {
	c := newCompany(t)
	b := c.as("").tab(t)
	b.open("/console/enter?token=" + c.linkFor(fakeslack.Admin))
	b.follow("main button")
	b.do(chromedp.EmulateViewport(360, 740))
	const tooWide = "document.documentElement.scrollWidth > innerWidth"
	b.open(newSchedulePage)
	b.fill("#zone", "Berlin")
	b.load(chromedp.SendKeys(chromedp.CSS("#when"), "every Monday at 9am"+kb.Enter))
	equal(t, len(b.texts("#coming li")), 3)
	equal(t, evaluate[bool](b, tooWide), false)
	b.fill("#channel", fakeslack.General)
	b.fill("#text", markup)
	b.follow("#add")
	equal(t, b.texts(".asked"), []string{markup})
	equal(t, evaluate[bool](b, tooWide), false)

	c.keepFailing(c.schedules()[0])
	b.open(schedulesPage)
	b.follow("td [formaction]")
	b.shows("td", "Next: Mon")
	b.do(chromedp.Click(chromedp.CSS("td form summary")))
	b.follow(".danger")
	b.shows("main", "Nothing is scheduled")
}
