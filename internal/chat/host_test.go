package chat_test

import (
	"context"
	"log/slog"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/health/panics"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/pause"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/local"
)

// hookedStore runs a hook before it lists sessions, which forget-me does.
type hookedStore struct {
	store.Backend
	beforeList func(context.Context) error
}

type hookedSessions struct {
	store.Sessions
	beforeList func(context.Context) error
}

func (s hookedStore) Sessions() store.Sessions {
	return hookedSessions{s.Backend.Sessions(), s.beforeList}
}

func (s hookedSessions) List(ctx context.Context, prefix, after string, limit int) ([]store.Listing, error) {
	if err := s.beforeList(ctx); err != nil {
		return nil, err
	}
	return s.Sessions.List(ctx, prefix, after, limit)
}

// hostedChat is an adapter that hands the test its host, and what the bot posts.
type hostedChat struct {
	platform.Directory
	hosts  chan platform.Host
	posted chan string
}

// cursedPerson is someone whose lookup panics.
const cursedPerson = "cursed"

func (hostedChat) Name() string                                         { return "test" }
func (hostedChat) Render(text string, _ int) []string                   { return []string{text} }
func (hostedChat) Delete(context.Context, adapters.Place, string) error { return nil }

func (c hostedChat) Run(ctx context.Context, inbox adapters.Inbox) error {
	c.hosts <- inbox.(platform.Host)
	<-ctx.Done()
	return nil
}

func (c hostedChat) Send(_ context.Context, post adapters.Post) (string, error) {
	c.posted <- post.Text
	return "reply", nil
}

func (hostedChat) Person(_ context.Context, _ adapters.Place, id string) (platform.Profile, error) {
	if id == cursedPerson {
		panic("bug")
	}
	return platform.Profile{}, nil
}

// hostedBot is a running bot, seen from its adapter.
type hostedBot struct {
	platform.Host
	t      *testing.T
	posted chan string
	stop   context.CancelFunc
}

func runHosted(t *testing.T, beforeList func(context.Context) error) hostedBot {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	store, log := hookedStore{local.New(nil), beforeList}, slog.New(slog.DiscardHandler)
	shelves, err := library.New(store.Records(), nil)
	check(err)
	turns, err := engine.New(engine.Config{
		Backend: store, Library: shelves, Logger: log, Models: []engine.ModelConfig{{Name: engine.DefaultModel}},
		Lease: time.Minute, Timeout: time.Minute, ToolTimeout: time.Minute, ToolRounds: 1,
	})
	check(err)
	adapter := hostedChat{hosts: make(chan platform.Host), posted: make(chan string, 10)}
	made, err := chat.New(chat.Config{
		Backend: store, Engine: turns, Logger: log, Adapters: []adapters.Adapter{adapter},
		Runner: &command.Runner{
			Engine: turns, Mutes: command.Mutes{Records: store.Records()}, Logger: log,
			Schedules: schedule.Book{Records: store.Records(), Library: shelves},
		},
		Limits: chat.Limits{Concurrency: 1, Attempts: 3, SessionDepth: 10, TotalDepth: 10, MaxAge: time.Hour, Drain: 25 * time.Second},
	})
	check(err)
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- made.Run(ctx) }()
	t.Cleanup(func() {
		check(<-stopped)
		turns.Close(t.Context())
	})
	return hostedBot{Host: <-adapter.hosts, t: t, posted: adapter.posted, stop: stop}
}

func directCall(person, line string) platform.Call {
	return platform.Call{ID: "call", Place: adapters.Place{Workspace: "W", Channel: "D", Direct: true}, Caller: adapters.Person{ID: person}, Line: line}
}

func (b hostedBot) write(call platform.Call) error {
	return b.Receive(b.t.Context(), adapters.Message{ID: "message", Place: call.Place, Author: call.Caller, Text: "!" + call.Line, Sent: time.Now()})
}

var reference = regexp.MustCompile(`ref \w+`)

func TestBothFormsOfACommandEndAlike(t *testing.T) {
	taking := func(duration time.Duration) func(context.Context) error {
		return func(ctx context.Context) error {
			pause.For(ctx, duration)
			return ctx.Err()
		}
	}
	for name, test := range map[string]struct {
		beforeList func(context.Context) error
		want       string
	}{
		"it panics":           {func(context.Context) error { panic("bug") }, "a fault on Parley's side"},
		"it takes 50 seconds": {taking(50 * time.Second), "I have removed"},
		"it hangs":            {taking(time.Hour), "a fault on Parley's side"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b, call := runHosted(t, test.beforeList), directCall("person", "forget-me confirm")
				slash := reference.ReplaceAllString(b.Command(t.Context(), call).Text, "")
				if err := b.write(call); err != nil {
					t.Fatal(err)
				}
				typed := reference.ReplaceAllString(<-b.posted, "")
				if slash != typed || !strings.Contains(slash, test.want) {
					t.Errorf("the slash command gave %q, and the ! form %q", slash, typed)
				}
			})
		})
	}
}

func TestAPanicAroundACommandIsAnsweredAndKeepsTheFormsText(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, call := runHosted(t, nil), directCall(cursedPerson, "context set")
		call.FormState = "new"
		call.Args = map[string]string{"name": "notes", "text": "an hour's work"}
		response := b.Command(t.Context(), call)
		if !strings.Contains(response.Text, "a fault on Parley's side") || response.Form == nil || response.Form.Text != call.Args["text"] {
			t.Errorf("the response is %+v", response)
		}
		if values := b.Suggest(t.Context(), call, "name", 5); values != nil {
			t.Errorf("suggested %q", values)
		}
		// Intake checks access for this one command, so that it acts at once.
		if err := b.write(directCall(cursedPerson, "stop")); !panics.Caught(err) {
			t.Errorf("intake returned %v", err)
		}
	})
}

func TestASlashCommandEndsWithTheDrain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b hostedBot
		b = runHosted(t, func(ctx context.Context) error {
			b.stop()
			<-ctx.Done()
			return ctx.Err()
		})
		began := time.Now()
		told := b.Command(context.WithoutCancel(t.Context()), directCall("person", "forget-me confirm")).Text
		if took := time.Since(began); took != 25*time.Second || !strings.Contains(told, "try again") {
			t.Errorf("after %s the caller was told %q", took, told)
		}
	})
}
