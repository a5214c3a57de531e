package reading

import (
	"encoding/json"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/gate"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/store/local"
	"github.com/parley/parley/internal/test/expect"
	"github.com/parley/parley/internal/tools"
)

// bench is the set over a real adapter. Its call says who asks where.
type bench struct {
	Platform
	t    *testing.T
	set  *Set
	call tools.Call
}

func newBench(t *testing.T, adapter adapters.Adapter, here adapters.Place, asker string) *bench {
	t.Helper()
	backend, log := local.New(nil), slog.New(slog.DiscardHandler)
	items, err := library.New(backend.Records(), nil)
	expect.NoError(t, err)
	unused := llm.Config{BaseURL: "http://127.0.0.1:1/v1", Model: "m"}
	turns, err := engine.New(engine.Config{
		Backend: backend, Library: items, Logger: log, Budget: prompt.Budget{Messages: 100, Tokens: 64000},
		Models: []engine.ModelConfig{{Name: engine.DefaultModel, Config: unused}, {Name: "local", Config: unused}},
		Lease:  time.Minute, Timeout: time.Minute, ToolTimeout: time.Minute, ToolRounds: 1,
	})
	expect.NoError(t, err)
	t.Cleanup(func() { turns.Close(t.Context()) })
	able := platform.WithAbilities(adapter)
	able.Installed = nil // only a running adapter knows its installation
	b := &bench{t: t, set: NewSet(), Platform: Platform{
		Gate: &gate.Gate{Adapter: able, Library: items, Log: log}, Queue: &entry.Queue{Meters: backend.Meters(), Adapter: able}, Engine: turns,
	}}
	registry := &tools.Registry{}
	expect.NoError(t, registry.Add(b.set))
	Serve(registry, b.Platform)
	b.call = tools.Call{
		Platform: adapter.Name(), Team: b.Queue.Rules.Teams.Of(adapter.Name(), here.Workspace),
		Place: here, Person: adapters.Person{ID: asker}, Models: []string{engine.DefaultModel},
	}
	return b
}

// read calls read_message if there is a link, and else read_channel.
func (b *bench) read(given arguments) tools.Result {
	b.t.Helper()
	name := "read_channel"
	if given.Link != "" {
		name = "read_message"
	}
	tool, _ := b.set.Status().Find(name)
	call := b.call
	var err error
	call.Arguments, err = json.Marshal(given)
	expect.NoError(b.t, err)
	result, err := tool.Run(b.t.Context(), call)
	expect.NoError(b.t, err)
	return result
}

// reads checks that the result has these texts, in this order.
func (b *bench) reads(given arguments, wanted ...string) tools.Result {
	b.t.Helper()
	result := b.read(given)
	rest := result.Text
	for _, want := range wanted {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found || result.IsError {
			b.t.Fatalf("%+v lacks %q in its place:\n%s", given, want, result.Text)
		}
	}
	return result
}

func (b *bench) refuses(why error, all ...arguments) {
	b.t.Helper()
	for _, given := range all {
		if result := b.read(given); !result.IsError || result.Text != failed(why.Error()).Text {
			b.t.Errorf("%+v gave:\n%s", given, result.Text)
		}
	}
}

func (b *bench) lacks(result tools.Result, unwanted ...string) {
	b.t.Helper()
	for _, text := range unwanted {
		if strings.Contains(result.Text, text) {
			b.t.Errorf("the result has %q:\n%s", text, result.Text)
		}
	}
}
