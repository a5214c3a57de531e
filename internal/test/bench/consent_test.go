package bench

import (
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session/locate"
	fakemcp "github.com/parley/parley/internal/test/fakes/mcp"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
)

// BenchmarkWaitingRequests leaves 10,000 calls waiting for approval, each in a thread of its
// own. It fails if that takes 10 MiB more than a bot that has answered as many threads.
func BenchmarkWaitingRequests(b *testing.B) {
	const threads, limitMiB = 10_000, 10
	each(b, platforms[:1], func(b *testing.B, platform, store string) {
		answering := newBot(b, platform, store).withTools().start()
		answering.model.Handle(fakemodel.Says("No call is needed."))
		baseline := answering.memoryAfter(threads, "No call is needed.")

		waiting := newBot(b, platform, store).withTools().start()
		waiting.model.Handle(func(call *fakemodel.Call) {
			for _, tool := range call.Request.Tools {
				if strings.HasSuffix(tool.Name, fakemcp.Write) {
					call.Tools(fakemodel.OpenAI, fakemodel.ToolCall{Name: tool.Name, Arguments: `{"key":"a","value":"b"}`})
				}
			}
		})
		more := waiting.memoryAfter(threads, "as shown?") - baseline
		b.ReportMetric(more, "more-MiB")
		if more >= limitMiB {
			b.Errorf("the waiting requests take %.1f MiB", more)
		}
	})
}

func (p *bot) withTools() *bot { return p.withToolsOf(fakemcp.New(p.b, fakemcp.Options{})) }

// withToolsOf makes a context with a server's tools the team's default. It comes before start.
func (p *bot) withToolsOf(server *fakemcp.Server) *bot {
	ctx, operator := p.b.Context(), library.OperatorVia("cli")
	p.environ = append(p.environ, server.Environ("TICKETS")...)
	backend := p.openBackend()
	defer func() { p.must(backend.Close()) }()
	shelves, err := library.New(backend.Records(), nil)
	p.must(err)
	team := locate.Teams{}.Of(p.platform, p.place("").Workspace)
	saved, err := shelves.Save(ctx, operator, team, library.Draft{Kind: library.Context, Name: "desk", Text: "Help."})
	p.must(err)
	saved, err = shelves.SetTools(ctx, operator, team, saved.Item, []string{"tickets"})
	p.must(err)
	p.must(shelves.SetTeamDefault(ctx, operator, team, saved.Item))
	return p
}

// memoryAfter opens threads until each shows some words, and returns the bot's own resident
// memory in MiB, without the files that it maps.
func (p *bot) memoryAfter(threads int, words string) float64 {
	for range threads / conversations {
		open := make([]question, conversations)
		for i := range open {
			open[i] = p.send(p.newQuestion(""))
		}
		for _, q := range open {
			p.Wait("a reply", func() bool { return strings.Contains(p.latest(q.thread), words) })
		}
	}
	time.Sleep(time.Second) // the last jobs finish
	status, err := p.process.NewStatus()
	p.must(err)
	return float64(status.RssAnon) / (1 << 20)
}
