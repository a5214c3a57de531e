package discord

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
	fakediscord "github.com/parley/parley/internal/test/fakes/discord"
)

const pingingText = "@everyone @here <@&123> <@456>"

// sender is a new instance of the adapter, which remembers nothing.
func sender(t *testing.T, apiURL string, changes ...func(*Config)) *adapter {
	t.Helper()
	config := Config{BotToken: fakediscord.BotToken, APIURL: apiURL, Logger: slog.New(slog.DiscardHandler)}
	for _, change := range changes {
		change(&config)
	}
	made, err := New(config)
	noFault(t, err)
	return made.(*adapter)
}

func noFault(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectSame[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func expectRefusal(t *testing.T, err error, reason string) {
	t.Helper()
	if refused, ok := errors.AsType[*adapters.RefusedError](err); !ok || refused.Reason != reason {
		t.Fatalf("got %v, want the refusal %q", err, reason)
	}
}

func shownTexts(messages []fakediscord.Message) (texts []string) {
	for _, message := range messages {
		texts = append(texts, message.Text)
	}
	return texts
}

// answerTo has a member ask at the top level, and returns the first piece of a
// reply in the thread on that question.
func answerTo(d *fakediscord.Server, question string) adapters.Post {
	asked := adapters.Message{
		ID: d.Compose(fakediscord.Post{Text: question}).ID, Text: question, Author: adapters.Person{ID: fakediscord.Member},
		Place: adapters.Place{Workspace: fakediscord.GuildID, Channel: fakediscord.General},
	}
	place := asked.Place
	place.Thread = asked.ID
	return adapters.Post{Place: place, Text: "answer", Key: asked.ID + "-0-0", Asked: &asked}
}

// followUpAnswer is answerTo for a question inside a thread that exists.
func followUpAnswer(d *fakediscord.Server) adapters.Post {
	post := answerTo(d, "opening")
	thread := d.AddChannel(fakediscord.Channel{ID: post.Place.Thread, Type: fakediscord.PublicThread, Parent: fakediscord.General, Name: "thread"})
	post.Asked.ID, post.Asked.Place = d.Compose(fakediscord.Post{Channel: thread, Text: "more"}).ID, post.Place
	return post
}

// sent sends a post, and returns it with its ID, ready to be edited.
func sent(t *testing.T, a *adapter, post adapters.Post) adapters.Post {
	t.Helper()
	var err error
	post.ID, err = a.Send(t.Context(), post)
	noFault(t, err)
	return post
}

func denyInGeneral(d *fakediscord.Server, denied fakediscord.Permissions) {
	d.ChangeChannel(fakediscord.General, func(c *fakediscord.Channel) { c.Deny = denied })
}

func TestSendOpensOneTitledThread(t *testing.T) {
	for name, announced := range map[string]bool{"an answer": false, "an announcement": true} {
		t.Run(name, func(t *testing.T) {
			d := fakediscord.New(t)
			post := answerTo(d, "Why is **the build**\nred?")
			if announced {
				post.Asked = nil
			}
			sent(t, sender(t, d.APIURL()), post)
			post.Key, post.Text = "next-1-0", "second"
			sent(t, sender(t, d.APIURL()), post)

			thread, _ := d.Channel(post.Place.Thread)
			expectSame(t, "title", thread.Name, "Why is the build red?")
			expectSame(t, "thread", shownTexts(d.BotMessages(thread.ID)), []string{"answer", "second"})
			expectSame(t, "channel", shownTexts(d.BotMessages(fakediscord.General)), nil)
		})
	}
}

func TestThreadTitles(t *testing.T) {
	for subject, want := range map[string]string{
		"":                            untitled,
		"!ask <@1> is @everyone `ok`": "is ok",
		"!asking":                     "asking",
		strings.Repeat("👨‍👩‍👧", 9):    strings.Repeat("👨‍👩‍👧", 5) + "…",
	} {
		expectSame(t, subject, threadTitle(subject), want)
	}
}

func TestReplyStaysInTheChannelWhereNoThreadMayBeOpened(t *testing.T) {
	d := fakediscord.New(t)
	denyInGeneral(d, fakediscord.CreateThreads)
	a, first := sender(t, d.APIURL()), answerTo(d, "question")
	noFault(t, a.Typing(t.Context(), first.Place, *first.Asked))
	post := sent(t, a, first)
	expectSame(t, "tries at a thread", d.Calls(fakediscord.StartThread), 1)

	successor := sender(t, d.APIURL())
	post.Text = "edited"
	sent(t, successor, post)
	shown := d.BotMessages(fakediscord.General)
	expectSame(t, "channel", shownTexts(shown), []string{"edited"})
	expectSame(t, "replied to", shown[0].ReplyTo, post.Asked.ID)

	noFault(t, successor.Delete(t.Context(), post.Place, post.ID))
	noFault(t, successor.Delete(t.Context(), post.Place, post.ID))
	expectSame(t, "channel", shownTexts(d.BotMessages(fakediscord.General)), nil)
}

func TestReplyNeedsNoPermissionToReadHistory(t *testing.T) {
	d := fakediscord.New(t)
	post := followUpAnswer(d)
	denyInGeneral(d, fakediscord.ReadHistory)
	post.Repeat = true
	sent(t, sender(t, d.APIURL()), post)
	expectSame(t, "thread", shownTexts(d.BotMessages(post.Place.Thread)), []string{"answer"})
}

func TestNoSendOrEditNotifiesAnyone(t *testing.T) {
	d := fakediscord.New(t)
	a, post := sender(t, d.APIURL()), followUpAnswer(d)
	post.Text = a.Render(pingingText, 0)[0]
	post = sent(t, a, post)
	post.Text += " again"
	sent(t, a, post)
	expectSame(t, "thread", shownTexts(d.BotMessages(post.Place.Thread)), []string{pingingText + " again"})
	expectSame(t, "live mentions", d.LiveMentions(), nil)
}

func TestLongTextArrivesInPiecesThatDiscordTakes(t *testing.T) {
	d := fakediscord.New(t)
	a, text := sender(t, d.APIURL()), strings.Repeat("🙂", 4500)
	for _, piece := range a.Render(text, 9000) {
		sent(t, a, adapters.Post{Place: adapters.Place{Channel: fakediscord.General}, Text: piece})
	}
	expectSame(t, "text", strings.Join(shownTexts(d.BotMessages(fakediscord.General)), ""), text)
}

func TestAnEditReplacesTheButton(t *testing.T) {
	d := fakediscord.New(t)
	a, post := sender(t, d.APIURL()), answerTo(d, "question")
	var err error
	post.ID, err = a.SendRich(t.Context(), post, platform.Extras{Button: platform.Button{Label: "Stop", Path: "stop", Turn: "t1"}})
	noFault(t, err)
	expectSame(t, "buttons", len(d.BotMessages(post.Place.Thread)[0].Controls()), 1)
	sent(t, a, post)
	expectSame(t, "buttons", len(d.BotMessages(post.Place.Thread)[0].Controls()), 0)
}

func TestEditWakesAnArchivedThread(t *testing.T) {
	d := fakediscord.New(t)
	a := sender(t, d.APIURL())
	post := sent(t, a, followUpAnswer(d))
	d.ChangeChannel(post.Place.Thread, func(c *fakediscord.Channel) { c.Archived = true })
	post.Text = "edited"
	sent(t, a, post)
	expectSame(t, "thread", shownTexts(d.BotMessages(post.Place.Thread)), []string{"edited"})
}

func TestEditOfADeletedMessageIsGone(t *testing.T) {
	d := fakediscord.New(t)
	a := sender(t, d.APIURL())
	post := sent(t, a, answerTo(d, "question"))
	d.Delete(post.ID)
	if _, err := a.Send(t.Context(), post); !errors.Is(err, adapters.ErrGone) {
		t.Fatalf("got %v, want ErrGone", err)
	}
}

func TestARefusalIsFinalAndTheAskerHearsWhyOnce(t *testing.T) {
	lock := func(c *fakediscord.Channel) { c.Archived, c.Locked = true, true }
	for name, test := range map[string]struct {
		spoil  func(d *fakediscord.Server, thread string)
		edit   bool
		reason string
	}{
		"no permission":   {func(d *fakediscord.Server, _ string) { denyInGeneral(d, fakediscord.SendInThreads) }, false, reasonForbidden},
		"locked":          {func(d *fakediscord.Server, thread string) { d.ChangeChannel(thread, lock) }, false, reasonLocked},
		"locked, editing": {func(d *fakediscord.Server, thread string) { d.ChangeChannel(thread, lock) }, true, reasonLocked},
		"deleted":         {(*fakediscord.Server).DeleteChannel, false, reasonDeleted},
		"deleted editing": {(*fakediscord.Server).DeleteChannel, true, reasonDeleted},
	} {
		t.Run(name, func(t *testing.T) {
			d := fakediscord.New(t)
			post := followUpAnswer(d)
			if test.edit {
				post = sent(t, sender(t, d.APIURL()), post)
			}
			test.spoil(d, post.Place.Thread)
			for range 2 {
				_, err := sender(t, d.APIURL()).Send(t.Context(), post)
				expectRefusal(t, err, test.reason)
			}
			told := shownTexts(d.BotMessages(d.DM(fakediscord.Member)))
			if len(told) != 1 || !strings.Contains(told[0], test.reason) {
				t.Fatalf("the asker was told %q", told)
			}
			expectSame(t, "channel", shownTexts(d.BotMessages(fakediscord.General)), nil)
			expectSame(t, "tries at a thread", d.Calls(fakediscord.StartThread), 0)
		})
	}
}

func TestAcknowledgeReactsOrElseTypes(t *testing.T) {
	d := fakediscord.New(t)
	a, asked := sender(t, d.APIURL()), *answerTo(d, "question").Asked
	noFault(t, a.Acknowledge(t.Context(), asked))
	message, _ := d.Message(asked.ID)
	expectSame(t, "reactions", message.Reactions, []string{takenReaction})

	denyInGeneral(d, fakediscord.AddReactions)
	noFault(t, a.Acknowledge(t.Context(), asked))
	expectSame(t, "typing", d.Typing(fakediscord.General), 1)
}

func TestTypingShowsInTheThreadToCome(t *testing.T) {
	d := fakediscord.New(t)
	post := answerTo(d, "question")
	noFault(t, sender(t, d.APIURL()).Typing(t.Context(), post.Place, *post.Asked))
	expectSame(t, "typing", d.Typing(post.Place.Thread), 1)
}

func TestUploadGoesToThePersonAlone(t *testing.T) {
	d := fakediscord.New(t)
	var files platform.FileSender = sender(t, d.APIURL())
	upload := func(to string, content []byte) error {
		_, err := files.SendFile(t.Context(), platform.FilePost{
			Document: platform.Document{Name: "session.json", Content: content},
			Place:    adapters.Place{Channel: fakediscord.General}, Only: adapters.Person{ID: to},
		})
		return err
	}
	noFault(t, upload(fakediscord.Member, []byte("{}")))
	file := d.BotMessages(d.DM(fakediscord.Member))[0].Files[0]
	expectSame(t, "file", file.Name+" "+string(file.Data), "session.json {}")

	expectRefusal(t, upload(d.AddUser(fakediscord.User{Name: "closed", ClosedDMs: true}), []byte("{}")), reasonNoDMs)
	expectRefusal(t, upload(fakediscord.Member, make([]byte, maxUpload+1)), reasonTooLarge)
}

func TestASuccessorEditsWhatWasPosted(t *testing.T) {
	places := map[string]func(*fakediscord.Server) adapters.Post{
		"new thread": func(d *fakediscord.Server) adapters.Post { return answerTo(d, "question") },
		"follow-up":  followUpAnswer,
	}
	for place, start := range places {
		for nonce, life := range map[string]time.Duration{"live": time.Minute, "lapsed": 0} {
			t.Run(place+", nonce "+nonce, func(t *testing.T) {
				d := fakediscord.New(t)
				d.DisableRates()
				d.Configure(func(s *fakediscord.Settings) { s.NonceLife = life })
				post := start(d)
				put := func(key, text string) {
					post.Key, post.Text = key, text
					sent(t, sender(t, d.APIURL()), post)
				}
				put("ref-0-0", "same")
				put("ref-1-0", "sa …")
				post.Repeat = true
				for _, key := range []string{"ref-0-0", "ref-1-0", "ref-2-0"} {
					put(key, "same")
				}
				expectSame(t, "thread", shownTexts(d.BotMessages(post.Place.Thread)), []string{"same", "same", "same"})
			})
		}
	}
}

func TestAPostThatLostItsSessionDoesNotEditTheSuccessorsMessage(t *testing.T) {
	d := fakediscord.New(t)
	d.DisableRates()
	post := followUpAnswer(d)
	post.Key, post.Text = "ref-0-0", "Withdrawn"
	sent(t, sender(t, d.APIURL()), post)

	lost, requests := errors.New("another worker has the session"), 0
	frozen := platform.WithGuard(t.Context(), func() error {
		requests++
		if requests > 1 {
			return lost
		}
		return nil
	})
	post.Text = "Approve?"
	if _, err := sender(t, d.APIURL()).Send(frozen, post); !errors.Is(err, lost) {
		t.Errorf("Send() = %v, want the guard's error", err)
	}
	expectSame(t, "thread", shownTexts(d.BotMessages(post.Place.Thread)), []string{"Withdrawn"})
}

func TestARepeatLeavesOtherRepliesAlone(t *testing.T) {
	d := fakediscord.New(t)
	a, earlier := sender(t, d.APIURL()), followUpAnswer(d)
	later, asked := earlier, *earlier.Asked
	asked.ID = d.Compose(fakediscord.Post{Channel: earlier.Place.Thread, Text: "and this?"}).ID
	later.Asked, later.Key, later.Repeat = &asked, "later-0-0", true
	sent(t, a, earlier)
	sent(t, a, later)
	expectSame(t, "thread", shownTexts(d.BotMessages(later.Place.Thread)), []string{"answer", "answer"})
}

func TestAPostWhoseResponseWasLostIsNotDoubled(t *testing.T) {
	d := fakediscord.New(t)
	a, post := sender(t, d.APIURL()), adapters.Post{Place: adapters.Place{Channel: fakediscord.General}, Text: "old", Key: "key"}
	d.LoseResponse(fakediscord.CreateMessage, 1)
	if _, err := a.Send(t.Context(), post); err == nil {
		t.Fatal("a lost response gave no error")
	}
	post.Text, post.Repeat = "new", true
	sent(t, a, post)
	expectSame(t, "channel", shownTexts(d.BotMessages(fakediscord.General)), []string{"new"})
}
