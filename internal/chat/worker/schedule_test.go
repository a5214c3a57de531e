package worker_test

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/test/rig"
	"github.com/parley/parley/internal/usage"
)

func firstRunsThread() adapters.Place {
	thread := rig.Channel
	thread.Thread = "r1"
	return thread
}

func TestARunIsAnsweredInTheChannelAndFollowedUpInItsThread(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		p.start()
		p.start()
		s := p.add("daily 00:10")
		time.Sleep(10*time.Minute - time.Second)
		p.wantRuns()
		p.pass(0)
		rig.Equal(t, "the channel", p.Chat.Texts(rig.Channel), []string{"**Scheduled by asker:** \"report\" `" + s.ID + " 2000-01-01T00:10`\n\n" + reportNow})
		p.WantNextPrompt(firstRunsThread(), "asker: report", reportNow)
	})
}

func TestALongAnswerGoesInTheRunsThread(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		p.start()
		long := strings.Repeat("a", rig.MessageSize)
		p.Model.Next(rig.Answer{Rest: long})
		s := p.add("in 20 minutes")
		p.pass(20 * time.Minute)
		p.wantOne(rig.Channel, "Scheduled by asker")
		rig.Equal(t, "the thread", p.Chat.Texts(firstRunsThread()), []string{long})
		rig.Equal(t, "a schedule with no later run", p.stored(s), nil)
	})
}

func TestARunSurvivesCrashesOnce(t *testing.T) {
	for name, sabotage := range map[string]func(*planner){
		"the heading's response is lost": func(p *planner) { p.Chat.FailNext(rig.ErrLostResponse) },
		"the answer's response is lost":  func(p *planner) { p.Chat.FailNext(nil, rig.ErrLostResponse) },
		"no job is finished":             func(p *planner) { p.Bot.LoseFinishes() },
		"the schedule is not moved on":   func(p *planner) { p.records.failsWrites.Store(true) },
	} {
		t.Run(name, func(t *testing.T) {
			withPlanner(t, func(t *testing.T, p *planner) {
				p.start()
				s := p.add("daily 00:10")
				sabotage(p)
				p.pass(10 * time.Minute)
				p.Bot.Kill()
				p.records.failsWrites.Store(false)
				p.start()
				p.pass(5 * time.Minute)
				p.wantRuns("2000-01-01T00:10")
				rig.Equal(t, "the next run", p.stored(s).Next.Key, "2000-01-02T00:10")
			})
		})
	}
}

func TestARunIsNotRepeatedOnceTheQueueHasForgottenIt(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		p.start()
		s := p.add("saturdays 00:10")
		p.records.failsWrites.Store(true)
		p.pass(10 * time.Minute)
		p.Bot.Kill()
		p.records.failsWrites.Store(false)
		time.Sleep(5 * day)
		p.start()
		p.pass(time.Minute)
		p.wantRuns("2000-01-01T00:10")
		rig.Equal(t, "what the author is told", p.Chat.Texts(authorsDirect), nil)
		rig.Equal(t, "the skipped runs", p.stored(s).Skipped, 0)
	})
}

func TestAfterDowntimeTheLatestRunIsMadeUpAndTheRestAreReported(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		s := p.add("daily 09:00")
		time.Sleep(3*day + 14*time.Hour)
		p.start()
		p.pass(time.Minute)
		p.wantRuns("2000-01-04T09:00")
		p.wantOne(rig.Channel, "skipped 3 runs from Sat 1 Jan 2000 at 09:00 on")
		rig.Equal(t, "the skipped runs", p.stored(s).Skipped, 3)
	})
}

func TestARunPastTheWindowIsSkippedAndItsAuthorTold(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		s := p.add("daily 09:00")
		time.Sleep(day + 9*time.Hour + schedule.MakeUpWindow + time.Minute)
		p.start()
		p.pass(time.Minute)
		p.wantRuns()
		p.wantOne(authorsDirect, s.ID, "skipped 2 runs", "within 6 hours")
		rig.Equal(t, "the next run", p.stored(s).Next.Key, "2000-01-03T09:00")
	})
}

func TestARunFromAfterTheBackupIsNotRepeated(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		p.add("hourly")
		restore := p.backUp()
		p.start()
		p.pass(time.Hour)
		p.Bot.Stop()
		restore()
		p.start()
		p.pass(time.Hour)
		p.wantRuns("2000-01-01T01:00", "2000-01-01T02:00")
	})
}

func TestOnlyTheStoresClockSaysWhenARunIsDue(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		p.add("hourly")
		p.records.ahead.Store(int64(-time.Hour))
		p.start()
		p.pass(90 * time.Minute)
		p.wantRuns()
		p.records.ahead.Store(int64(time.Hour))
		p.pass(2 * time.Minute)
		p.wantRuns("2000-01-01T02:00")
		p.records.ahead.Store(int64(-time.Hour)) // so 01:00 and 02:00 come again
		p.pass(2 * time.Hour)
		p.wantRuns("2000-01-01T02:00")
	})
}

func TestATimeThatTheClocksRepeatRunsOnce(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		time.Sleep(time.Until(time.Date(2000, 10, 29, 0, 0, 0, 0, time.UTC)))
		p.add("daily 02:30 Europe/Berlin")
		p.start()
		p.pass(3 * time.Hour)
		p.wantRuns("2000-10-29T02:30")
	})
}

func TestARemovedScheduleDoesNotRunFromTheQueue(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		s := p.add("daily 00:10")
		p.start().Disconnect()
		p.pass(10 * time.Minute)
		rig.Equal(t, "the waiting sessions", len(p.Backlogs()), 1)
		_, err := p.book.Remove(t.Context(), adminAt(rig.Channel), rigTeam, s.ID)
		p.Check(err)
		p.Bot.Reconnect()
		p.Settle()
		p.wantRuns()
	})
}

func TestAScheduleRemovedAfterItsHeadingIsNotAnsweredByASuccessor(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		s := p.add("daily 00:10")
		p.Model.Next(rig.Slow)
		p.start()
		p.pass(10 * time.Minute)
		p.Bot.Kill()
		_, err := p.book.Remove(t.Context(), adminAt(rig.Channel), rigTeam, s.ID)
		p.Check(err)
		p.start()
		p.Settle()
		p.wantOne(rig.Channel, "This run was not made")
		rig.Equal(t, "the model's calls", p.Model.Calls(), 1)
	})
}

func TestASchedulePausesWhenItsAuthorOrChannelIsGone(t *testing.T) {
	for reason, c := range map[string]struct {
		loss func(*planner)
		told adapters.Place
	}{
		"no longer an admin":  {func(p *planner) { p.profile.Admin = false }, authorsDirect},
		"access rules refuse": {func(p *planner) { p.profile.Guest = true }, authorsDirect},
		"channel is gone":     {func(p *planner) { p.hidden = true }, authorsDirect},
		"is archived":         {func(p *planner) { p.Chat.FailNext(&adapters.RefusedError{Reason: "It is archived."}) }, authorsDirect},
		"author has left":     {func(p *planner) { p.profile.Gone = true }, rig.Channel},
	} {
		t.Run(reason, func(t *testing.T) {
			withPlanner(t, func(t *testing.T, p *planner) {
				s := p.add("every 15 minutes")
				c.loss(p)
				p.start().LoseFinishes()
				p.pass(15 * time.Minute)
				p.Bot.Kill()
				p.start()
				p.pass(30 * time.Minute)
				p.wantOne(c.told, s.ID, "is paused", reason, "!schedule remove "+s.ID)
				rig.Equal(t, "the posts", len(p.Chat.All()), 1)
				rig.Equal(t, "the model's calls", p.Model.Calls(), 0)
			})
		})
	}
}

func TestAResumedScheduleGoesOnWithItsNextRun(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		s := p.add("hourly")
		p.hidden = true
		p.start()
		p.pass(150 * time.Minute)
		p.change(func() { p.hidden = false })
		_, err := p.book.Resume(t.Context(), adminAt(rig.Channel), rigTeam, s.ID)
		p.Check(err)
		p.pass(30 * time.Minute)
		p.wantRuns("2000-01-01T03:00")
		rig.Equal(t, "the skipped runs", p.stored(s).Skipped, 0)
	})
}

func TestAScheduleThatKeepsFailingPauses(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		p.Limits = usage.Limits{User: usage.Limit{TokensPerDay: 1}}
		s := p.add("every 15 minutes")
		p.start()
		p.pass(3 * time.Hour)
		rig.Equal(t, "the runs", len(p.Chat.Texts(rig.Channel)), 1+schedule.MaxFailures)
		p.wantOne(authorsDirect, s.ID, "last 5 runs failed (over budget)")
	})
}

func TestAPlatformsOutagePausesNothing(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		s := p.add("every 15 minutes")
		p.outage = errors.New("HTTP status 503")
		p.start()
		p.pass(2*time.Hour + time.Minute)
		p.change(func() { p.outage = nil })
		p.pass(time.Minute)
		p.wantRuns("2000-01-01T02:00")
		p.wantOne(rig.Channel, "skipped 7 runs")
		rig.Equal(t, "the pause", p.stored(s).Paused, nil)
	})
}

func TestManyRunsAtOnceLeaveWorkersToPeople(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		const runs, workers = 40, 8
		for i := range runs {
			p.addAt(adapters.Place{Workspace: "W", Channel: "c" + strconv.Itoa(i)}, "daily 00:10")
		}
		p.Model.Next(rig.Slow, rig.Slow)
		p.start(func(c *chat.Config) { c.Limits.Concurrency = workers })
		p.pass(10 * time.Minute)
		rig.Equal(t, "the runs under way", p.Model.Calls(), workers/4)
		m := p.Say(rig.Channel, "@bot hello")
		rig.Equal(t, "the answer, at once", p.Chat.Texts(rig.ThreadOf(m)), []string{"Re asker: hello"})
		p.pass(5 * time.Minute)
		answers := slices.DeleteFunc(p.Chat.All(), func(shown rig.Shown) bool {
			return !strings.HasSuffix(shown.Text, reportNow) && !strings.HasSuffix(shown.Text, rig.SlowText)
		})
		rig.Equal(t, "the answered runs", len(answers), runs)
	})
}

func TestIdleSchedulesCostOneRecordForEachSweep(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		for i := range 300 {
			p.addAt(adapters.Place{Workspace: "W", Channel: "c" + strconv.Itoa(i)}, "daily 09:00")
		}
		p.records.scans.Store(0)
		p.records.read.Store(0)
		p.start()
		p.pass(56 * time.Second)
		rig.Equal(t, "the scans and their records", []int64{p.records.scans.Load(), p.records.read.Load()}, []int64{31, 30}) // one scan a minute finds none ahead of the clock
	})
}

func TestAMembersListReadsOnlyTheirChannelsSchedules(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		here := p.add("daily 09:00")
		for i := range 30 {
			p.addAt(adapters.Place{Workspace: "W", Channel: "c" + strconv.Itoa(i)}, "daily 09:00")
		}
		p.profile.Admin = false
		p.start()
		p.records.read.Store(0)
		listed := p.Bot.Command(t.Context(), platform.Call{ID: "call", Place: rig.Channel, Caller: rig.Colleague, Path: "schedule list"})
		rig.Equal(t, "whether it is listed", strings.Contains(listed.Text, here.ID), true)
		rig.Equal(t, "the records that were read", p.records.read.Load(), 1)
	})
}
