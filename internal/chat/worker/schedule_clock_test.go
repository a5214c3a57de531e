package worker_test

import (
	"testing"
	"time"

	"github.com/parley/parley/internal/test/rig"
)

const year = 366 * day

// setClock puts the store's clock off the true time, and gives the bot time to notice.
func (p *planner) setClock(ahead time.Duration) {
	p.records.ahead.Store(int64(ahead))
	p.pass(2 * time.Minute)
}

func TestARunThatAWrongClockMadeEarlyIsMadeAtItsRightTimeToo(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		s := p.add("daily 09:00")
		p.start()
		p.start()
		p.setClock(day + 9*time.Hour)
		p.wantRuns("2000-01-02T09:00")
		p.setClock(0)
		p.pass(9 * time.Hour)
		rig.Equal(t, "the last run", p.stored(s).Last.Key, "2000-01-01T09:00")
		p.pass(day)
		p.wantRuns("2000-01-02T09:00", "2000-01-01T09:00", "2000-01-02T09:00")
	})
}

func TestSchedulesGoOnAfterTheClockWasFarAhead(t *testing.T) {
	for name, underWrongClock := range map[string]func(*planner){
		"its runs were skipped": func(p *planner) {
			p.add("daily 01:00")
			p.start()
			p.setClock(year + 12*time.Hour)
			p.wantOne(authorsDirect, "did not run")
		},
		"its run still waits": func(p *planner) {
			p.add("daily 01:00")
			p.start().Disconnect()
			p.setClock(year + time.Hour)
			rig.Equal(p.t, "the waiting sessions", len(p.Backlogs()), 1)
		},
		"its only run still waits": func(p *planner) {
			p.add("in 1 hour")
			p.start().Disconnect()
			p.setClock(year)
			rig.Equal(p.t, "the waiting sessions", len(p.Backlogs()), 1)
		},
		"it was added then": func(p *planner) {
			p.start()
			p.setClock(year)
			p.add("daily 01:00")
		},
	} {
		t.Run(name, func(t *testing.T) {
			withPlanner(t, func(_ *testing.T, p *planner) {
				underWrongClock(p)
				p.Bot.Kill()
				p.records.ahead.Store(0)
				p.start().Disconnect()
				p.pass(2 * time.Minute)
				p.Bot.Reconnect()
				p.pass(time.Hour)
				p.wantRuns("2000-01-01T01:00")
			})
		})
	}
}

func TestAPausedScheduleStaysPausedWhenTheClockIsCorrected(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		s := p.add("hourly")
		p.hidden = true
		p.start()
		p.setClock(year)
		p.change(func() { p.hidden = false })
		p.setClock(0)
		p.pass(time.Hour)
		p.wantRuns()
		_, err := p.book.Resume(t.Context(), adminAt(rig.Channel), rigTeam, s.ID)
		p.Check(err)
		p.pass(time.Hour)
		p.wantRuns("2000-01-01T02:00")
	})
}

func TestAOneOffScheduleThatAWrongClockRanOrReportedIsOver(t *testing.T) {
	withPlanner(t, func(_ *testing.T, p *planner) {
		skipped := p.add("in 1 hour")
		p.add("in 12 hours")
		p.start()
		p.setClock(12 * time.Hour)
		p.setClock(0)
		p.pass(13 * time.Hour)
		p.wantRuns("2000-01-01T12:00")
		p.wantOne(authorsDirect, skipped.ID, "did not run")
	})
}

func TestAClockThatIsWronglyFarBehindRepeatsNoRun(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		s := p.add("daily 00:10")
		p.start()
		p.pass(time.Hour)
		p.setClock(-12 * time.Hour)
		rig.Equal(t, "the next run", p.stored(s).Next.Key, "2000-01-01T00:10")
		p.setClock(0)
		p.wantRuns("2000-01-01T00:10")
		p.pass(day)
		p.wantRuns("2000-01-01T00:10", "2000-01-02T00:10")
		rig.Equal(t, "the skipped runs", p.stored(s).Skipped, 0)
	})
}
