package e2e

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/chat/schedule/when"
	"github.com/parley/parley/internal/library"
	fakediscord "github.com/parley/parley/internal/test/fakes/discord"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
)

// plan stores a schedule in the office's channel that runs once, as if an admin had added it.
func (o office) plan(by person, in time.Duration, text string) schedule.Schedule {
	o.t.Helper()
	platform, workspace, _ := strings.Cut(o.team(), ":")
	at := adapters.Place{Workspace: workspace, Channel: o.channel.channel}
	draft := schedule.Draft{Place: at, Text: text, Rule: when.Rule{Zone: "Asia/Tokyo", At: time.Now().Add(in)}}
	if platform == "slack" {
		draft.Installation.Workspace = workspace
	}
	admin := library.Actor{Author: library.Author{ID: platform + ":" + o.idOf(by)}, Role: library.Admin, Team: o.team(), Platform: platform, Place: at}
	s, err := schedule.Book{Records: o.backend.Records(), Library: o.shelves()}.Add(o.t.Context(), admin, draft)
	if err != nil {
		o.t.Fatal(err)
	}
	return s
}

func (w *world) hasSchedule(s schedule.Schedule) bool {
	w.t.Helper()
	stored, err := schedule.Book{Records: w.backend.Records()}.Get(w.t.Context(), s.Name())
	if err != nil {
		w.t.Fatal(err)
	}
	return stored != nil
}

func TestAScheduledRunReadsItsChannelInItsOwnZoneAndIsFollowedUp(t *testing.T) {
	inEachOffice(t, func(t *testing.T, o office) {
		o.start("PARLEY_DEFAULT_CONTEXT=assistant")
		o.say(post{by: colleague, at: o.channel, text: "we launch on zebraday"})
		o.modelCalls("read_channel", `{"since":"yesterday"}`)
		o.model.Next(fakemodel.Says("A launch is planned."))
		s := o.plan(librarian, time.Second, "Summarise yesterday in this channel @everyone")
		o.until("the run's end", func() bool { return !o.hasSchedule(s) })
		has(t, string(o.model.WaitRequest(2).Body), "UTC+09:00", "Times are in Asia/Tokyo", "we launch on zebraday")
		posts := o.replies(o.channel)
		equal(t, "the posts", len(posts), 1)
		has(t, posts[0].text, "Scheduled by librarian", s.ID, "A launch is planned.")
		lines(t, "the pings", o.pings())

		thread := place{o.channel.channel, posts[0].id}
		o.either(func(*slackChat) {}, func(d *discordChat) { d.OpenThread(d.users[asker], thread.thread) })
		asked := strings.Join(dialogue(o.request(o.mention(thread, "when?"))), "\n")
		has(t, asked, "librarian: Summarise yesterday", "A launch is planned.", "when?")
		lacks(t, asked, "Scheduled by")
	})
}

func TestARestoreOnTheOtherStoreKeepsSchedulesAndRepeatsNoRun(t *testing.T) {
	t.Parallel()
	for from, to := range map[storeKind]storeKind{onRedis: onSQLite, onSQLite: onRedis} {
		t.Run(string(from), func(t *testing.T) {
			onEachPlatform(t, from, func(t *testing.T, w *world) {
				w.either(func(*slackChat) {}, func(d *discordChat) { d.Configure(func(s *fakediscord.Settings) { s.NonceLife = 0 }) })
				o := newOffice(w)
				past, coming := o.plan(librarian, time.Second, "one"), o.plan(librarian, time.Hour, "two")
				backup := filepath.Join(t.TempDir(), "parley.backup")
				w.reports("backup", backup)
				first := w.start()
				w.until("the run's end", func() bool { return !w.hasSchedule(past) })
				first.stop()
				before := texts(w.replies(w.channel))

				next := newWorld(t, w.stage, to)
				next.reports("restore", backup)
				next.reports("restore", backup)
				equal(t, "whether both are back", next.hasSchedule(past) && next.hasSchedule(coming), true)
				next.start()
				next.until("the run to be found done", func() bool { return !next.hasSchedule(past) })
				lines(t, "the channel", texts(w.replies(w.channel)), before...)
				equal(t, "the model's calls", next.model.Count(), 0)
			})
		})
	}
}

func TestAnAuthorWhoIsNoAdminNowIsToldDirectlyOfThePause(t *testing.T) {
	inEachOffice(t, func(t *testing.T, o office) {
		o.start()
		s := o.plan(colleague, time.Second, "report")
		direct := o.dm(colleague)
		o.until("the notice", func() bool { return len(o.replies(direct)) > 0 })
		has(t, o.replies(direct)[0].text, s.ID, "no longer an admin")
		lines(t, "the channel", texts(o.replies(o.channel)))
	})
}
