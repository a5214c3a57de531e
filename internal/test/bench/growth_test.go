package bench

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
)

// BenchmarkHistory compares turns in threads of 3,000 turns with those in threads of 300.
func BenchmarkHistory(b *testing.B) {
	each(b, platforms[:1], func(b *testing.B, platform, store string) {
		compare(b, func(turns int) (*bot, []string) {
			p := newBot(b, platform, store).start()
			threads, sessions := p.converse(newThreads(), 1), p.openSessions()
			for _, thread := range threads {
				p.must(sessions.Update(b.Context(), p.addressOf(thread), 0, func(edit *session.Edit) error {
					edit.Append = slices.Repeat([]session.Turn{earlierTurn()}, turns-1)
					edit.ThreadHead.Summary = session.Summary{Text: "A summary.", Through: turns - 25}
					return nil
				}))
			}
			return p, threads
		}, 300, 3000)
	})
}

// BenchmarkSessions compares turns among 100,000 stored sessions with those among 10,000.
func BenchmarkSessions(b *testing.B) {
	each(b, platforms[:1], func(b *testing.B, platform, store string) {
		compare(b, func(count int) (*bot, []string) {
			p := newBot(b, platform, store)
			sessions := p.openSessions()
			var filling errgroup.Group
			filling.SetLimit(64)
			for i := range count {
				edit := session.Edit{Append: []session.Turn{earlierTurn()}}
				edit.Address = p.addressOf(strconv.Itoa(1_700_000_000+i) + ".000000")
				filling.Go(func() error { return sessions.Commit(b.Context(), edit) })
			}
			p.must(filling.Wait())
			return p.start(), newThreads()
		}, 10_000, 100_000)
	})
}

// compare alternates between a small bot and a large one, so that a change in the
// machine's speed meets both, and reports the ratio of their CPU time per turn.
func compare(b *testing.B, prepare func(size int) (*bot, []string), small, large int) {
	const rounds, turns = 10, 5
	var bots [2]*bot
	var threads [2][]string
	var spent [2]float64
	for i, size := range []int{small, large} {
		bots[i], threads[i] = prepare(size)
		bots[i].converse(threads[i], turns)
	}
	for range rounds {
		for i, p := range bots {
			round := p.spend(func() { p.converse(threads[i], turns) })
			spent[i] += round.bot + round.redis
		}
	}
	b.ReportMetric(spent[0]*1000/float64(rounds*turns*len(threads[0])), "small-ms/turn")
	b.ReportMetric(spent[1]/spent[0], "large/small")
}

func (p *bot) openSessions() *session.Store {
	backend := p.openBackend()
	p.b.Cleanup(func() { _ = backend.Close() })
	return session.NewStore(backend)
}

func (p *bot) addressOf(thread string) session.Address {
	return locate.Rules{}.Locate(p.platform, p.place(thread), false).Address
}

func earlierTurn() session.Turn {
	return session.Turn{ID: "earlier", At: time.Now(), Outcome: session.Answered, Messages: []session.Message{
		{Role: session.User, Text: "Please answer an earlier question"},
		{Role: session.Assistant, Text: strings.Join(words, "")},
	}}
}
