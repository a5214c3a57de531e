package e2e

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/chat"
	"github.com/parley/parley/internal/chat/access"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/chat/schedule/when"
	"github.com/parley/parley/internal/library"
	parts "github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session/locate"
)

// probe is a platform that passes any call on to the bot.
type probe struct {
	*world
	library   *library.Library
	schedules schedule.Book
	host      parts.Host
	ready     chan struct{}
	mu        sync.Mutex
	posts     map[string]string // by workspace
}

func newProbe(t *testing.T) *probe {
	p := &probe{world: newWorld(t, openSlackSockets(t), onRedis), ready: make(chan struct{}), posts: map[string]string{}}
	a, err := app.Open(t.Context(), p.load(p.base), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	b, err := chat.New(chat.Config{
		Backend: a.Backend, Engine: a.Engine, Runner: a.Commands, Adapters: []adapters.Adapter{p}, Logger: a.Logger,
		Access: access.Policy{Deny: access.List{Users: []string{string(rankDenied)}}},
		Limits: chat.Limits{Concurrency: 10, Attempts: 5, SessionDepth: 10, TotalDepth: 1000, MaxAge: time.Hour},
	})
	if err != nil {
		t.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- b.Run(t.Context()) }()
	t.Cleanup(func() { equal(t, "the bot's end", errors.Join(<-done, a.Close()), nil) })
	<-p.ready
	p.library = a.Engine.Library
	p.schedules = a.Commands.Schedules
	return p
}

// prepare returns a call in a thread of a new team, which has an item of each kind.
func (p *probe) prepare(who rank, spec command.Spec) parts.Call {
	call := parts.Call{
		ID: rand.Text(), Place: adapters.Place{Workspace: rand.Text(), Channel: "channel", Thread: "thread"},
		Caller: adapters.Person{ID: string(who)}, Path: spec.Path, Line: spec.Path, Args: map[string]string{},
	}
	values := map[string]string{
		"name": "item", "old": "item", "new": "other", "text": "words", "version": "1", "code": "fr", "key": "topic", "value": "x", "who": "U1", "link": "x",
		"id": "x", "number": "1", "filename": "notes.md", "when": "in 2 days",
	}
	if spec.Path == "model use" || spec.Path == "model lock" {
		values["name"] = "default"
	}
	if spec.Path == "schedule remove" || spec.Path == "schedule resume" {
		values["id"] = p.addSchedule(call)
	}
	for _, arg := range spec.Args {
		call.Args[arg.Name] = values[arg.Name]
		call.Line += " " + values[arg.Name]
	}
	operator := library.OperatorVia("cli")
	for _, kind := range []library.Kind{library.Context, library.Pattern, library.Strategy} {
		saved, err := p.library.Save(p.t.Context(), operator, teamOf(call), library.Draft{Kind: kind, Name: "item", Text: "Secret."})
		if err == nil && kind == library.Context {
			err = p.library.Grant(p.t.Context(), operator, teamOf(call), saved.Item, library.Editor{Platform: "probe", ID: string(rankGrantee)})
		}
		if err == nil && kind == library.Context && spec.Path == "context detach" {
			read := func(context.Context) ([]byte, error) { return []byte("Secret."), nil }
			_, err = p.library.Attach(p.t.Context(), operator, teamOf(call), saved.Item, []library.Upload{{Name: values["filename"], Read: read}})
		}
		equal(p.t, "stocking the library", err, nil)
	}
	return call
}

func (p *probe) addSchedule(call parts.Call) (id string) {
	actor := library.Actor{Author: library.Author{ID: "probe:author"}, Role: library.Admin, Team: teamOf(call), Platform: "probe", Place: call.Place}
	rule := when.Rule{Zone: "UTC", At: time.Now().AddDate(0, 0, 2)}
	s, err := p.schedules.Add(p.t.Context(), actor, schedule.Draft{Place: call.Place, Rule: rule, Text: "Secret."})
	equal(p.t, "adding a schedule", err, nil)
	return s.ID
}

func teamOf(call parts.Call) string { return locate.Teams{}.Of("probe", call.Place.Workspace) }

func (p *probe) changes(call parts.Call) int {
	events, err := p.library.Audit(p.t.Context(), teamOf(call), "", 100)
	equal(p.t, "reading the audit log", err, nil)
	return len(events)
}

// run returns what the caller sees.
func (p *probe) run(route string, call parts.Call) string {
	switch route {
	case "text":
		said := adapters.Message{ID: call.ID, Place: call.Place, Author: call.Caller, Text: "!" + call.Line, Sent: time.Now(), Addressed: true}
		equal(p.t, "taking the message in", p.host.Receive(p.t.Context(), said), nil)
		p.finished(message{key: locate.MessageID("probe", call.Place, call.ID)})
		p.mu.Lock()
		defer p.mu.Unlock()
		return p.posts[call.Place.Workspace]
	case "slash":
		call.Path, call.Args = "", nil
	case "form":
		call.FormState = ":0"
	case "button":
		call.Turn = "turn"
	}
	return p.host.Command(p.t.Context(), call).Text
}

func (*probe) Name() string                                         { return "probe" }
func (*probe) Render(markdown string, _ int) []string               { return []string{markdown} }
func (*probe) Delete(context.Context, adapters.Place, string) error { return nil }

func (p *probe) Run(ctx context.Context, inbox adapters.Inbox) error {
	p.host = inbox.(parts.Host)
	close(p.ready)
	<-ctx.Done()
	return nil
}

func (p *probe) Send(_ context.Context, sent adapters.Post) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.posts[sent.Place.Workspace] += sent.Text
	return rand.Text(), nil
}

func (*probe) Person(_ context.Context, _ adapters.Place, id string) (parts.Profile, error) {
	if rank(id) == rankUnknown {
		return parts.Profile{Admin: true}, errors.New("the directory is down")
	}
	return parts.Profile{Name: id, Admin: rank(id) == rankAdmin || rank(id) == rankDenied}, nil
}

func (*probe) Channel(context.Context, adapters.Place) (parts.Channel, error) {
	return parts.Channel{}, nil
}

func (*probe) InGroup(context.Context, adapters.Place, string, string) (bool, error) {
	return false, nil
}
