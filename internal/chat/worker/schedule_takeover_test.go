package worker_test

import (
	"testing"
	"time"

	"github.com/parley/parley/internal/chat"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/chat/schedule/when"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/test/rig"
)

// newApp is a bot that has taken another's place in the rig's workspace.
type newApp struct{ plannedChat }

func (newApp) Installation() platform.Installation {
	return platform.Installation{ID: "new", Workspace: "W"}
}

func TestAFrequentScheduleGoesOnAfterItsAppIsReplaced(t *testing.T) {
	withPlanner(t, func(t *testing.T, p *planner) {
		rule, err := when.Parse("hourly", time.Now(), "UTC")
		p.Check(err)
		draft := schedule.Draft{Place: rig.Channel, Installation: platform.Installation{ID: "old", Workspace: "W"}, Rule: rule, Text: "report"}
		_, err = p.book.Add(t.Context(), adminAt(rig.Channel), draft)
		p.Check(err)
		p.Start(func(c *chat.Config) {
			c.Adapters[0] = newApp{plannedChat{Chat: p.Chat, running: c.Adapters[0], planner: p}}
			// With an hour, a run would be taken over at the very instant when the next falls due.
			c.Limits.MaxAge = rig.MaxAge + 5*time.Minute
		})
		// The first two runs wait for the old app, and each is overtaken meanwhile.
		p.pass(3*time.Hour + 30*time.Minute)
		p.wantRuns("2000-01-01T03:00")
		p.wantOne(rig.Channel, "skipped 2 runs")
	})
}
