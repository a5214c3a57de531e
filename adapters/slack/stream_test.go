package slack

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

func newStreamer(t *testing.T) (*bench, adapters.Post) {
	b := newBench(t, overSocket, func(c *Config) { c.Streaming, c.AgentView = true, true })
	post := b.ask(fakeslack.General, true)
	post.Place.Workspace = fakeslack.TeamID
	return b, post
}

func (b *bench) sendRich(post adapters.Post, extras platform.Extras) string {
	b.t.Helper()
	id, err := b.SendRich(b.t.Context(), post, extras)
	must(b.t, err)
	return id
}

func (b *bench) preview(post *adapters.Post, draft string) {
	b.t.Helper()
	post.Text = b.Render(draft, 0)[0]
	post.ID = b.sendRich(*post, platform.Extras{Partial: true, Draft: draft})
}

// only returns the one message that the bot has at the post's place.
func (b *bench) only(post adapters.Post) fakeslack.Message {
	b.t.Helper()
	all := b.slack.BotMessages(post.Place.Channel, post.Place.Thread)
	if len(all) != 1 {
		b.t.Fatalf("the bot has %+v", all)
	}
	return all[0]
}

func (b *bench) finish(post adapters.Post) {
	b.t.Helper()
	post.Text = "the final text"
	b.sendRich(post, platform.Extras{
		Button: platform.Button{Label: "Retry", Path: "retry"},
		Up:     platform.Button{Label: "Helpful", Path: "feedback up"},
		Down:   platform.Button{Label: "Not helpful", Path: "feedback down"},
	})
	if m := b.only(post); m.Text != post.Text || m.Streaming || m.Markdown || len(m.Buttons) != 3 || m.Metadata.EventType != metadataType {
		b.t.Errorf("left %+v", m)
	}
}

func TestAStreamNotifiesNobodyWhereverItIsCut(t *testing.T) {
	b, post := newStreamer(t)
	b.slack.DisableRates()
	const draft = "a <!channel> <@U1> <!subteam^S1> b"
	for i := range len(draft) {
		b.preview(&post, draft[:i+1])
	}
	m := b.only(post)
	same(t, strings.ReplaceAll(m.Text, "\u200b", ""), draft)
	same(t, [2]bool{m.Streaming, m.Edits > 0}, [2]bool{true, false})
	b.finish(post)
	same(t, b.slack.LiveMentions(), nil)
}

func TestTheRestArrivesOnceWhenAStreamBreaks(t *testing.T) {
	for name, fault := range map[string]func(*fakeslack.Server, string){
		"closed by Slack": func(s *fakeslack.Server, id string) { s.CloseStream(fakeslack.General, id) },
		"lost response":   func(s *fakeslack.Server, _ string) { s.LoseResponse("chat.appendStream", 1) },
		"too long":        func(s *fakeslack.Server, _ string) { s.SetLengths(fakeslack.Lengths{Markdown: 5}) },
	} {
		t.Run(name, func(t *testing.T) {
			b, post := newStreamer(t)
			for _, draft := range []string{"a", "a b", "a b c", "a b c d", "a b c d e"} {
				if draft == "a b c d" {
					fault(b.slack, post.ID)
				}
				b.preview(&post, draft)
				same(t, b.only(post).Text, draft)
			}
			same(t, b.slack.Calls("chat.appendStream"), 3)
			b.finish(post)
		})
	}
}

func TestASuccessorFinishesTheSameStream(t *testing.T) {
	for name, c := range map[string]struct{ checkpointed, closed bool }{
		"after the checkpoint": {true, false}, "before it": {false, false}, "before it, and closed since": {false, true},
	} {
		t.Run(name, func(t *testing.T) {
			b, post := newStreamer(t)
			b.preview(&post, "the first try")
			if c.closed {
				b.slack.CloseStream(fakeslack.General, post.ID)
			}
			if !c.checkpointed {
				post.ID, post.Repeat = "", true
			}
			b.streamer.streams.Purge()
			b.preview(&post, "the first try, again")
			same(t, b.only(post).Text, "the first try, again")
			b.finish(post)
		})
	}
}

func TestALostStartIsFoundAndAnotherReplysStreamIsLeftAlone(t *testing.T) {
	b, post := newStreamer(t)
	b.slack.LoseResponse("chat.startStream", 1)
	if _, err := b.SendRich(t.Context(), post, platform.Extras{Partial: true, Draft: "a"}); err == nil {
		t.Fatal("no error")
	}
	post.Repeat = true
	b.finish(post)

	b, post = newStreamer(t)
	other := post
	other.Key, other.Repeat, other.Text = "another", true, "a notice"
	b.preview(&post, "a")
	if b.send(other) == post.ID {
		t.Error("the notice took the stream's place")
	}
}

func TestAStreamThatCannotStartIsAPost(t *testing.T) {
	for name, fault := range map[string]func(*fakeslack.Server){
		"rate":    func(s *fakeslack.Server) { s.Throttle("chat.startStream", 1, time.Minute) },
		"channel": func(s *fakeslack.Server) { s.Fail("chat.startStream", 1, "channel_type_not_supported") },
	} {
		t.Run(name, func(t *testing.T) {
			b, post := newStreamer(t)
			fault(b.slack)
			b.preview(&post, "a")
			b.finish(post)
			same(t, [2]bool{b.only(post).Streamed, b.streamer.streaming.on()}, [2]bool{false, true})
		})
	}
}

func TestFeaturesThatSlackRefusesAreDroppedWithOneWarningEach(t *testing.T) {
	b, _ := newStreamer(t)
	var logs bytes.Buffer
	b.log = slog.New(slog.NewTextHandler(&logs, nil))
	b.streamer.log = b.log
	b.slack.Fail("chat.startStream", 9, "unknown_method")
	b.slack.Fail("agents.sessions.setStatus", 9, "feature_disabled")
	for range 2 {
		post := b.ask(fakeslack.General, true)
		must(t, b.Typing(t.Context(), post.Place, *post.Asked))
		b.preview(&post, "a")
		b.finish(post)
	}
	same(t, []int{b.slack.Calls("chat.startStream"), b.slack.Calls("agents.sessions.setStatus"), strings.Count(logs.String(), "WARN")}, []int{1, 1, 2})
}

func TestWithoutTheOptionsNothingStreamsOrShowsAStatus(t *testing.T) {
	b := newSender(t)
	post := b.ask(fakeslack.General, true)
	must(t, b.Typing(t.Context(), post.Place, *post.Asked))
	b.preview(&post, "a")
	b.finish(post)
	same(t, b.slack.Calls("chat.startStream")+b.slack.Calls("agents.sessions.setStatus"), 0)
}

func TestTheAgentViewFollowsAnAnswer(t *testing.T) {
	b, post := newStreamer(t)
	host := b.play(platform.Response{})
	thread := post.Place.Thread
	post.Asked.Text = "Ask\n<@U0ADMIN>"
	status := func() string { return b.slack.AgentSession(fakeslack.General, thread).Status }
	must(t, b.Typing(t.Context(), post.Place, *post.Asked))
	b.preview(&post, "a")
	same(t, b.slack.AgentSession(fakeslack.General, thread), fakeslack.AgentSession{Status: "processing", Title: "Ask @\u200badmin"})
	b.finish(post)
	same(t, status(), "active")

	must(t, b.Typing(t.Context(), post.Place, *post.Asked))
	b.slack.PressAgentStop(member, fakeslack.General, thread)
	want := callIn(thread, "stop", map[string]string{})
	want.FormLimit = 0
	same(t, host.next(t), want)
	b.slack.Wait("the status to clear", func() bool { return status() == "active" })
}
