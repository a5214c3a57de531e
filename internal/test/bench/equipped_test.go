package bench

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	fakemcp "github.com/parley/parley/internal/test/fakes/mcp"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

// BenchmarkEquipped measures the first turn of a thread with nothing, with a call of a tool, with a
// document and with a context's files, each at a usual size and at ten times that.
func BenchmarkEquipped(b *testing.B) {
	b.Run("plain", func(b *testing.B) {
		measureEquipped(newBot(b, "slack", "redis"), "Please answer")
	})
	for _, times := range []int{1, 10} {
		size := strconv.Itoa(times) + "x"
		b.Run("tools/"+size, func(b *testing.B) {
			measureEquipped(newBot(b, "slack", "redis").withLookups(10*times, 2000*times), handbookWords)
		})
		b.Run("document/"+size, func(b *testing.B) {
			p := newBot(b, "slack", "redis")
			p.chat = sharingChat{p.chat.(*slackChat), fakeslack.File{Name: "handbook.txt", Type: "text/plain", Content: []byte(handbook(0, 20_000*times))}}
			measureEquipped(p, handbookWords)
		})
		b.Run("context-files/"+size, func(b *testing.B) {
			measureEquipped(newBot(b, "slack", "redis").withContextFiles(10*times, 50_000), handbookWords)
		})
	}
}

// measureEquipped fails unless the model is sent some words for each answer.
func measureEquipped(p *bot, sent string) {
	const rounds = 25
	var lacking atomic.Int64
	p.model.Handle(func(call *fakemodel.Call) {
		lookup := slices.IndexFunc(call.Request.Tools, func(tool fakemodel.Tool) bool { return strings.HasSuffix(tool.Name, "search0") })
		if messages := call.Request.Messages; lookup >= 0 && messages[len(messages)-1].Role != "tool" {
			call.Tools(fakemodel.OpenAI, fakemodel.ToolCall{Name: call.Request.Tools[lookup].Name, Arguments: `{"query":"leave"}`})
			return
		}
		if !strings.Contains(string(call.Request.Body), sent) {
			lacking.Add(1)
		}
		p.answer(call, func() {})
	})
	p.start().converse(newThreads(), 1)
	spent := p.spend(func() {
		for range rounds {
			p.converse(newThreads(), 1)
		}
	})
	if count := lacking.Load(); count > 0 {
		p.b.Errorf("%d requests lacked %q", count, sent)
	}
	p.b.ReportMetric((spent.bot+spent.redis)*1000/(conversations*rounds), "ms/turn")
	p.b.ReportMetric(0, "ns/op")
	p.reportPeakMemory()
}

// handbookWords are in each rule of a handbook, and share a word with each question.
const handbookWords = "to answer for"

// handbook is a text of about so many bytes, which differs with its number.
func handbook(number, size int) string {
	var text strings.Builder
	for rule := 0; text.Len() < size; rule++ {
		fmt.Fprintf(&text, "Rule %d of part %d says that a team has %s form F%d within %d days of signing it.\n\n", rule, number, handbookWords, rule*7+number, rule%90)
	}
	return text.String()
}

// withLookups gives the team so many tools that only read, with results of so many bytes.
func (p *bot) withLookups(count, size int) *bot {
	server := fakemcp.New(p.b, fakemcp.Options{})
	server.Remove(fakemcp.Lookup)
	server.Remove(fakemcp.Write)
	for i := range count {
		server.Add(fakemcp.Tool{
			Name: "search" + strconv.Itoa(i), Description: "Searches one part of the handbook, and returns the rules that match.", ReadOnly: true,
			Schema: `{"type":"object","properties":{"query":{"type":"string"}},"required":["query"]}`, Answer: fakemcp.Says(handbook(i, size)),
		})
	}
	p.environ = append(p.environ, "PARLEY_MCP_TICKETS_UNATTENDED=search0")
	return p.withToolsOf(server)
}

// withContextFiles gives the team's default context so many files, of so many bytes each.
func (p *bot) withContextFiles(count, size int) *bot {
	files := make([]string, count)
	for i := range files {
		files[i] = p.write("part"+strconv.Itoa(i)+".txt", handbook(i, size))
	}
	p.environ = append(p.environ, "PARLEY_DEFAULT_CONTEXT=desk")
	p.run("context", "set", "desk", p.write("desk.md", "Help."))
	p.run(append([]string{"context", "attach", "desk"}, files...)...)
	return p
}

// sharingChat attaches a file to each question.
type sharingChat struct {
	*slackChat
	file fakeslack.File
}

func (s sharingChat) mention(thread, text string) string {
	said := s.Compose(fakeslack.Post{Thread: thread, Text: "@parley " + text, Files: []fakeslack.File{s.file}})
	s.Dispatch(said.Message)
	return cmp.Or(thread, said.TS)
}
