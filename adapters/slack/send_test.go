package slack

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

var general = adapters.Place{Workspace: fakeslack.TeamID, Channel: fakeslack.General}

// newSender has no listener, so nothing here depends on Run.
func newSender(t *testing.T) *bench { return newBench(t, overSocket) }

func (b *bench) send(post adapters.Post) string {
	b.t.Helper()
	id, err := b.Send(b.t.Context(), post)
	must(b.t, err)
	return id
}

// ask stores a question and returns a post that answers it.
func (b *bench) ask(channel string, threaded bool) adapters.Post {
	place := adapters.Place{Channel: channel}
	asked := &adapters.Message{
		ID:    b.slack.Compose(fakeslack.Post{Channel: channel, Text: "question"}).TS,
		Place: place, Author: adapters.Person{ID: fakeslack.Member},
	}
	if threaded {
		place.Thread = asked.ID
	}
	return adapters.Post{Place: place, Text: confidential, Key: "key-0", Asked: asked}
}

func (b *bench) replies(place adapters.Place) (texts []string) {
	for _, message := range b.slack.BotMessages(place.Channel, place.Thread) {
		texts = append(texts, message.Text)
	}
	return texts
}

func TestALongAnswerArrivesWholeAndInOrder(t *testing.T) {
	b := newSender(t)
	post := b.ask(fakeslack.General, true)
	var words []string
	for i := range 1500 {
		words = append(words, fmt.Sprintf("word%04d", i))
	}
	for _, piece := range b.Render(strings.Join(words, " "), 100_000) {
		post.ID, post.Text = "", "preview"
		post.ID, post.Text = b.send(post), piece
		if id := b.send(post); id != post.ID {
			t.Fatalf("editing %s returned %s", post.ID, id)
		}
	}
	if diff := cmp.Diff(words, strings.Fields(strings.Join(b.replies(post.Place), " "))); diff != "" {
		t.Error(diff)
	}
	if pieces := b.Render(strings.Join(words[:100], " "), 300); len(pieces) < 3 {
		t.Errorf("a limit of 300 gave %d pieces", len(pieces))
	}
}

type formSpy struct {
	http.RoundTripper
	last url.Values
}

func (s *formSpy) RoundTrip(request *http.Request) (*http.Response, error) {
	body, err := request.GetBody()
	if err != nil {
		return nil, err
	}
	encoded, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	if s.last, err = url.ParseQuery(string(encoded)); err != nil {
		return nil, err
	}
	return s.RoundTripper.RoundTrip(request)
}

func TestPostsNotifyNobodyAndUnfurlNothing(t *testing.T) {
	b := newSender(t)
	spy := &formSpy{RoundTripper: b.web.client.Transport}
	b.web.client.Transport = spy
	post := adapters.Post{Place: general, Key: "k", Text: b.Render("<!channel> <@U0ADMIN> @here", 0)[0]}
	want := url.Values{
		"token": {fakeslack.BotToken}, "channel": {fakeslack.General}, "text": {post.Text}, "parse": {"none"},
		"unfurl_links": {"false"}, "unfurl_media": {"false"},
		"metadata": {`{"event_type":"parley_reply","event_payload":{"key":"k"}}`},
	}
	post.ID = b.send(post)
	if diff := cmp.Diff(want, spy.last); diff != "" {
		t.Error(diff)
	}
	b.send(post)
	if live := b.slack.LiveMentions(); len(live) != 0 || spy.last.Get("parse") != "none" {
		t.Errorf("mentions %q; the edit had parse=%s", live, spy.last.Get("parse"))
	}
}

func TestARepeatEditsThePostWhoseResponseWasLost(t *testing.T) {
	for _, name := range []string{"thread", "long thread", "direct", "announcement"} {
		t.Run(name, func(t *testing.T) {
			b := newSender(t)
			post := b.ask(fakeslack.General, name != "announcement")
			switch name {
			case "long thread":
				for range pageSize + 1 {
					b.slack.Compose(fakeslack.Post{Thread: post.Place.Thread, Text: "chatter"})
				}
			case "direct":
				post = b.ask(b.slack.DM(fakeslack.Member), false)
			case "announcement":
				post.Asked = nil
			}
			b.send(adapters.Post{Place: post.Place, Text: "other", Key: "key-1", Repeat: true, Asked: post.Asked})
			b.slack.LoseResponse("chat.postMessage", 1)
			if _, err := b.Send(t.Context(), post); err == nil {
				t.Fatal("a lost response was no error")
			}
			post.Repeat, post.Text = true, "final"
			id := b.send(post)
			posted := b.slack.BotMessages(post.Place.Channel, post.Place.Thread)
			if got := b.replies(post.Place); !slices.Equal(got, []string{"other", "final"}) || posted[1].TS != id {
				t.Errorf("replies %q, ID %s", got, id)
			}
		})
	}
}

func TestARepeatThatLostItsSessionDuringTheSearchEditsNothing(t *testing.T) {
	b := newSender(t)
	post := b.ask(fakeslack.General, true)
	post.Text = "Withdrawn"
	b.send(post)

	frozen := platform.WithGuard(t.Context(), func() error {
		if b.slack.Calls("conversations.replies") > 0 {
			return errors.New("another worker has the session")
		}
		return nil
	})
	post.Repeat, post.Text = true, "Approve?"
	_, err := b.Send(frozen, post)
	if got := b.replies(post.Place); err == nil || !slices.Equal(got, []string{"Withdrawn"}) {
		t.Errorf("Send() = %v, and the replies are %q", err, got)
	}
}

func TestARepeatPostsOnlyIfSearchingCannotHelp(t *testing.T) {
	for code, wantPosts := range map[string]int{"internal_error": 0, "missing_scope": 1} {
		b := newSender(t)
		post := b.ask(fakeslack.General, true)
		post.Repeat = true
		b.slack.Fail("conversations.replies", 1, code)
		_, err := b.Send(t.Context(), post)
		if got := len(b.replies(post.Place)); got != wantPosts || (err == nil) != (wantPosts == 1) {
			t.Errorf("%s: %d posts, error %v", code, got, err)
		}
	}
}

func kindOf(err error) string {
	limited, isLimited := errors.AsType[*adapters.RateLimitError](err)
	switch {
	case err == nil:
		return "no error"
	case isLimited:
		return "wait " + limited.RetryAfter.String()
	case errors.Is(err, adapters.ErrTooLong):
		return "too long"
	case errors.Is(err, adapters.ErrGone):
		return "gone"
	case isRefused(err):
		return "refused"
	}
	return "temporary"
}

func TestFailuresBecomeTheContractsErrorsAfterOneTry(t *testing.T) {
	b := newSender(t)
	for method, id := range map[string]string{"chat.postMessage": "", "chat.update": b.send(adapters.Post{Place: general, Text: "x"})} {
		check := func(want string) {
			t.Helper()
			before := b.slack.Calls(method)
			_, err := b.Send(t.Context(), adapters.Post{Place: general, Text: confidential, ID: id})
			if got, tries := kindOf(err), b.slack.Calls(method)-before; got != want || tries != 1 {
				t.Fatalf("%s: %v is %s after %d tries, want %s", method, err, got, tries, want)
			}
			checkDiscreet(t, err.Error())
		}
		for code, want := range map[string]string{
			"msg_too_long": "too long", "msg_blocks_too_long": "too long", "invalid_blocks": "too long",
			"message_not_found": "gone", "not_in_channel": "refused", "is_archived": "refused", "token_revoked": "temporary",
			"missing_scope": "refused", "ratelimited": "wait 1s", "fatal_error": "temporary", "not_yet_invented": "temporary",
		} {
			b.slack.Fail(method, 1, code)
			check(want)
		}
		b.slack.Throttle(method, 1, 10*time.Second)
		check("wait 10s")
		b.slack.FailStatus(method, 1, http.StatusBadGateway)
		check("temporary")
		b.slack.LoseResponse(method, 1)
		check("temporary")
	}
}

func TestTheEditBudgetFitsSlacksRate(t *testing.T) {
	b := newSender(t)
	budget := b.EditBudget(general)
	if other := b.EditBudget(adapters.Place{Workspace: general.Workspace, Channel: fakeslack.Random}); other != budget || budget.Window != time.Minute {
		t.Errorf("budgets %+v and %+v", budget, other)
	}
	post := adapters.Post{Place: general, Text: "x"}
	post.ID = b.send(post)
	for range budget.Uses {
		b.send(post)
	}
}

func TestDeletingTwiceIsNoError(t *testing.T) {
	b := newSender(t)
	id := b.send(adapters.Post{Place: general, Text: "x"})
	must(t, b.Delete(t.Context(), general, id))
	must(t, b.Delete(t.Context(), general, id))
	if _, err := b.Send(t.Context(), adapters.Post{Place: general, Text: "y", ID: id}); !errors.Is(err, adapters.ErrGone) {
		t.Errorf("editing a deleted message: %v", err)
	}
}

func TestAcknowledgeReactsOrElseWhispers(t *testing.T) {
	b := newSender(t)
	asked := *b.ask(fakeslack.General, true).Asked
	must(t, b.Acknowledge(t.Context(), asked))
	must(t, b.Acknowledge(t.Context(), asked))
	if got := b.slack.Reactions(fakeslack.General, asked.ID); !slices.Equal(got, []string{"eyes"}) || len(b.slack.Ephemerals()) != 0 {
		t.Errorf("reactions %q, notes %+v", got, b.slack.Ephemerals())
	}

	asked.Place.Thread = asked.ID
	b.slack.Throttle("reactions.add", 1, time.Minute)
	b.slack.Fail("reactions.add", 1, "missing_scope")
	must(t, b.Acknowledge(t.Context(), asked))
	must(t, b.Acknowledge(t.Context(), asked))
	note := fakeslack.Ephemeral{Channel: fakeslack.General, Thread: asked.ID, User: fakeslack.Member, Text: takenNote}
	if diff := cmp.Diff([]fakeslack.Ephemeral{note, note}, b.slack.Ephemerals()); diff != "" {
		t.Error(diff)
	}
}
