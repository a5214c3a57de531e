package discord

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/internal/content"
	"github.com/parley/parley/internal/platform"
	fakediscord "github.com/parley/parley/internal/test/fakes/discord"
)

const openPoll = `"poll":{"question":{"text":"Ship?"},"answers":[{"answer_id":1,"poll_media":{"text":"Yes"}},{"answer_id":2,"poll_media":{"text":"No"}}]`

// heldTexts has the text that comes of some fields of a person's message.
var heldTexts = map[string]string{
	openPoll + `}`: "Poll: Ship?\n| Yes |\n| No |\n[You cannot see the votes of an open poll]",
	openPoll + `,"results":{"is_finalized":true,"answer_counts":[{"id":2,"count":3}]}}`:                 "Poll: Ship?\n| Yes | votes: 0 |\n| No | votes: 3 |",
	`"sticker_items":[{"name":"Wave"}]`:                                                                 `[You cannot see a sticker: "Wave"]`,
	`"type":99,"content":"hi"`:                                                                          "hi\n[You cannot see content of an unknown kind: \"message type 99\"]",
	`"activity":{"type":1}`:                                                                             "[You cannot see an invitation to an activity]",
	`"content":"see","embeds":[{"type":"article","title":"A page","thumbnail":{"url":"u"}}]`:            "see\nLink preview:\n> A page",
	`"content":"ha","embeds":[{"type":"gifv"}]`:                                                         "ha\nLink preview:\n> [You cannot see a video]",
	`"content":"https://discord.com/channels/1/2/3"`:                                                    "https://discord.com/channels/1/2/3\n[You cannot see a linked or forwarded message]",
	`"content":"the disk","thread":{"name":"db1 is down","owner_id":"6"}`:                               "Thread title: db1 is down\nthe disk",
	`"content":"the disk","thread":{"name":"The disk","owner_id":"` + fakediscord.BotUserID + `"}`:      "the disk",
	`"message_snapshots":[{"message":{"embeds":[{"title":"Firing","image":{"url":"u"}}]}}]`:             "Forwarded message:\n> Firing\n> [You cannot see an embedded image]",
	`"message_snapshots":[{"message":{"components":[{"type":99,"content":{"new":"shape"}}]}}]`:          "Forwarded message:\n> [You cannot see content of an unknown kind: \"component 99\"]",
	`"components":[` + strings.Repeat(`{"type":17,"components":[`, 99) + strings.Repeat("]}", 99) + `]`: "[You cannot see content past the limits on size and nesting]",
}

func TestAllThatAMessageHoldsIsReadOrNamedInEventsAndEdits(t *testing.T) {
	l := newListener(t).listen()
	for fields, want := range heldTexts {
		for i, event := range []string{"MESSAGE_CREATE", "MESSAGE_UPDATE"} {
			l.discord.DispatchRaw(event, json.RawMessage(fmt.Sprintf(
				`{"content":"","attachments":[],"timestamp":"2026-01-01T00:00:00Z",`+
					`%s,"id":"5","author":{"id":"6"},"channel_id":"7","edited_timestamp":"2026-01-01T00:00:0%dZ"}`, fields, i)))
			got := l.next()
			expectEqual(t, want, got.Text)
			expectEqual(t, strings.Count(want, "You cannot see"), len(got.Unseen))
		}
	}
}

func TestAForumPostsTitleComesWithItsFirstMessage(t *testing.T) {
	l := newListener(t).listen()
	forum := l.discord.AddChannel(fakediscord.Channel{Type: fakediscord.Forum, Name: "help"})
	post := l.discord.PostInForum("db1 is down", fakediscord.Post{Channel: forum, Text: "@parley why?"})
	l.discord.Edit(post.ID, "@parley how?")
	l.say(post.ID, "same here")
	l.expectTexts("Thread title: db1 is down\nwhy?", "Thread title: db1 is down\nhow?", "same here")
	place := adapters.Place{Workspace: fakediscord.GuildID, Channel: forum, Thread: post.ID}
	expectEqual(t, []string{"Thread title: db1 is down\nhow?", "same here"}, l.textsIn(place, platform.Span{Limit: 10}))
}

func TestAPrivateThreadsTitleComesWithAMention(t *testing.T) {
	l := newListener(t).listen()
	thread := l.openThread("", fakediscord.PrivateThread).Thread
	l.say(thread, "@parley why?")
	l.say(thread, "go on")
	l.expectTexts("Thread title: thread\nwhy?", "go on")
}

func TestAThreadWithNoOpeningMessageBeginsWithItsTitle(t *testing.T) {
	l := newListener(t).listen()
	place := l.openThread("", fakediscord.PublicThread)
	l.say(place.Thread, "why?")
	listing, err := l.History(t.Context(), place, platform.Span{Limit: 10})
	expectEqual(t, nil, err)
	expectEqual(t, []string{"Thread title: thread", "why?"}, l.textsIn(place, platform.Span{Limit: 10}))
	rechecked, err := l.History(t.Context(), place, platform.Span{}, listing.Messages[0].ID)
	expectEqual(t, nil, err)
	expectEqual(t, 0, len(rechecked.Deleted))
}

func TestAWordlessMessageOfAnUnknownTypeIsHeardAndNotAnswered(t *testing.T) {
	l := newListener(t)
	l.listenForPreviews()
	for _, kind := range []int{6, 99} { // the first tells of a pin
		l.discord.DispatchRaw("MESSAGE_CREATE", json.RawMessage(fmt.Sprintf(`{"type":%d,"id":"5","author":{"id":"6"},"channel_id":"7"}`, kind)))
	}
	got := l.next()
	expectEqual(t, "overheard", got.Kind)
	expectEqual(t, `[You cannot see content of an unknown kind: "message type 99"]`, got.Text)
}

// previewEar also hears other bots, and late previews.
type previewEar struct{ *ear }

// listenForPreviews is listen with a previewEar.
func (l *listener) listenForPreviews() {
	l.t.Helper()
	var running sync.WaitGroup
	running.Go(func() { _ = l.Run(l.t.Context(), previewEar{l.ear}) })
	l.t.Cleanup(running.Wait)
	l.until("the adapter to be ready", func() bool { return l.Ready() == nil })
}

func (e previewEar) Previewed(_ context.Context, m adapters.Message) error {
	return e.hear("previewed", m)
}

func (e previewEar) Overheard(_ context.Context, said platform.Said, _ bool) error {
	return e.hear("overheard", said.Message)
}

func TestALatePreviewIsPassedOnAsOneWhoeverWroteTheLink(t *testing.T) {
	l := newListener(t)
	l.listenForPreviews()
	for _, author := range []string{fakediscord.Member, l.discord.AddUser(fakediscord.User{Name: "monitor", Bot: true})} {
		l.discord.Unfurl(l.discord.Say(fakediscord.Post{User: author, Text: "see"}).ID, "https://a.test")
		l.expectTexts("see")
		got := l.next()
		expectEqual(t, "previewed", got.Kind)
		expectEqual(t, true, strings.Contains(got.Text, "A page"))
	}
}

func TestACommandGainsNoTitleOrPreview(t *testing.T) {
	l := newListener(t).listen()
	forum := l.discord.AddChannel(fakediscord.Channel{Type: fakediscord.Forum, Name: "help"})
	l.discord.PostInForum("Setup", fakediscord.Post{
		Channel: forum, Text: "@parley !context set a https://a.test", Embeds: []fakediscord.Embed{{Type: "link", Title: "A page"}},
	})
	got := l.next()
	expectEqual(t, "!context set a https://a.test", got.Text)
	expectEqual(t, []adapters.Unseen{adapters.UnseenPreview}, got.Unseen)
}

func TestFilesInComponentsAreTakenOnce(t *testing.T) {
	var posted wireMessage
	err := json.Unmarshal([]byte(`{"webhook_id":"1","attachments":[{"id":"8","filename":"cpu.png"}],"components":[
		{"type":12,"items":[{"media":{"attachment_id":"8"}}]},{"type":13,"name":"a.log","size":3,"file":{"attachment_id":"9","url":"u"}}]}`), &posted)
	var read adapters.Message
	valueOf(posted, err).body().Fill(&read)
	expectEqual(t, []adapters.File{{ID: "8", Name: "cpu.png"}, {ID: "9", Name: "a.log", Size: 3, URL: "u"}}, read.Files)
}

func FuzzMessageContent(f *testing.F) {
	for fields := range heldTexts {
		f.Add([]byte("{" + fields + "}"))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		var posted wireMessage
		if json.Unmarshal(payload, &posted) != nil {
			return
		}
		text := posted.text()
		becameCommand := content.New(text).IsCommand() && !content.New(posted.Content).IsCommand()
		if !utf8.ValidString(text) || len(text) > 3*(len(posted.Content)+content.MaxBytes)+200 || becameCommand {
			t.Errorf("read as %.200q", text)
		}
	})
}
