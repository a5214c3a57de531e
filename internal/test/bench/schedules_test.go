package bench

import (
	"strconv"
	"testing"
	"time"

	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/chat/schedule/when"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session/locate"
)

// BenchmarkIdleSchedules runs a bot with 10,000 schedules that are not due beside one with none.
// It fails if they cost the bot and Redis 0.5% of a core.
func BenchmarkIdleSchedules(b *testing.B) {
	const idle, limitPercent = 10 * time.Second, 0.5
	each(b, platforms[:1], func(b *testing.B, platform, store string) {
		bare := newBot(b, platform, store).start()
		full := newBot(b, platform, store).withSchedules(schedule.MaxPerWorkspace).start()
		time.Sleep(3 * time.Second) // the work of starting ends
		var with cost
		without := bare.spend(func() { with = full.spend(func() { time.Sleep(idle) }) })
		more := 100 * (with.bot + with.redis - without.bot - without.redis) / idle.Seconds()
		b.ReportMetric(more, "more-%core")
		if more >= limitPercent {
			b.Errorf("the idle schedules take %.2f%% of a core", more)
		}
	})
}

// withSchedules stores Slack schedules that run tomorrow. It comes before start.
func (p *bot) withSchedules(count int) *bot {
	ctx := p.b.Context()
	backend := p.openBackend()
	defer func() { p.must(backend.Close()) }()
	shelves, err := library.New(backend.Records(), nil)
	p.must(err)
	book := schedule.Book{Records: backend.Records(), Library: shelves}
	draft := schedule.Draft{Place: p.place(""), Text: "Summarise yesterday.", Rule: when.Rule{Zone: "UTC", At: time.Now().Add(24 * time.Hour)}}
	draft.Installation.Workspace = draft.Place.Workspace
	admin := library.Actor{
		Author: library.Author{ID: p.platform + ":admin"}, Role: library.Admin, Platform: p.platform,
		Team: locate.Teams{}.Of(p.platform, draft.Place.Workspace),
	}
	for i := range count {
		draft.Place.Channel = "C" + strconv.Itoa(i)
		admin.Place = draft.Place
		_, err := book.Add(ctx, admin, draft)
		p.must(err)
	}
	return p
}
