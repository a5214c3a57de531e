package discord

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/parley/parley/adapters"
	fakediscord "github.com/parley/parley/internal/test/fakes/discord"
)

func TestMentionsAreReadHoweverTheyAreSpelt(t *testing.T) {
	l := newListener(t).listen()
	const user, other, admins = "<@" + fakediscord.BotUserID + ">", "<@" + fakediscord.Admin + ">", "<@&" + fakediscord.AdminRole + ">"
	type reading struct {
		Text                string
		Addressed, ToOthers bool
	}
	for typed, want := range map[string]reading{
		user + " hello": {"hello", true, false},
		user:            {"", true, false},
		"<@!" + fakediscord.BotUserID + ">:\u00a0!help": {"!help", true, false},
		"<@&" + fakediscord.BotRole + "> hello":         {"hello", true, false},
		user + " " + user + " twice":                    {"twice", true, false},
		user + ":wave:":                                 {":wave:", true, false},
		user + "\n    indented\nnext":                   {"    indented\nnext", true, false},
		"hi " + user + ", and bye " + user:              {"hi, and bye " + user, true, false},
		"can " + user + " ask " + other:                 {"can " + user + " ask " + other, true, true},
		user + " what is `" + user + "`?":               {"what is `" + user + "`?", true, false},
		admins + " look":                                {admins + " look", false, true},
		user + " !context set a You are " + user + ".":  {"!context set a You are " + user + ".", true, false},
		"just talk": {"just talk", false, false},
	} {
		l.say("", typed)
		got := l.next()
		expectEqual(t, want, reading{got.Text, got.Addressed, got.ToOthers})
	}
}

func TestAMessageCarriesItsAuthorTimeAndFiles(t *testing.T) {
	l := newListener(t).listen()
	asker := l.discord.AddUser(fakediscord.User{Name: "asker1", GlobalName: "Asker", Nick: "On call"})
	said := l.discord.Say(fakediscord.Post{User: asker, Files: []fakediscord.File{{Name: "a.log", ContentType: "text/plain", Data: []byte("abc")}}})
	got := l.next()
	expectEqual(t, adapters.Message{
		ID: said.ID, Place: generalPlace, Author: adapters.Person{ID: asker, Name: "On call"}, Sent: got.Sent,
		Files: []adapters.File{{ID: said.Files[0].ID, Name: "a.log", Type: "text/plain", Size: 3, URL: said.Files[0].URL}},
	}, got.Message)
	expectEqual(t, true, time.Since(got.Sent).Abs() < time.Minute)
}

func TestRepliesQuoteAndAddress(t *testing.T) {
	l := newListener(t).listen()
	for author, want := range map[string][2]bool{
		fakediscord.BotUserID: {true, false}, fakediscord.Admin: {false, true}, fakediscord.Member: {false, false},
	} {
		earlier := l.discord.Compose(fakediscord.Post{User: author, Text: "earlier"})
		l.discord.Say(fakediscord.Post{Text: "why?", ReplyTo: earlier.ID, Quiet: true})
		got := l.next()
		expectEqual(t, want, [2]bool{got.Addressed, got.ToOthers})
		expectEqual(t, []string{earlier.ID, author, "earlier"}, []string{got.Quoted.ID, got.Quoted.Author.ID, got.Quoted.Text})
	}
}

func TestARepliedToMessageIsFetchedOnlyIfDiscordDidNotLook(t *testing.T) {
	l := newListener(t).listen()
	answer := l.discord.Compose(fakediscord.Post{User: fakediscord.BotUserID, Text: "answer"})
	for field, quoted := range map[string]bool{``: true, `"referenced_message":null,`: false} {
		l.discord.DispatchRaw("MESSAGE_CREATE", json.RawMessage(`{`+field+`"id":"5","type":19,"author":{"id":"6"},"guild_id":"`+
			answer.Guild+`","channel_id":"`+answer.Channel+`","message_reference":{"message_id":"`+answer.ID+`"}}`))
		got := l.next()
		expectEqual(t, [2]bool{quoted, quoted}, [2]bool{got.Quoted != nil, got.Addressed})
	}
}

func TestAForwardIsQuotedAndNeverACommand(t *testing.T) {
	l := newListener(t).listen()
	original := l.discord.Compose(fakediscord.Post{Text: "!session reset\nnow", Files: []fakediscord.File{{Name: "a.txt", Data: []byte("a")}}})
	l.discord.Say(fakediscord.Post{Channel: l.discord.DM(fakediscord.Member), Forward: original.ID})
	got := l.next()
	expectEqual(t, "Forwarded message:\n> !session reset\n> now", got.Text)
	expectEqual(t, 1, len(got.Files))
}

func TestBotsWebhooksAndNoticesAreLeftOut(t *testing.T) {
	l := newListener(t).listen()
	monitor := l.discord.AddUser(fakediscord.User{Name: "monitor", Bot: true})
	for _, post := range []fakediscord.Post{{User: monitor}, {User: fakediscord.BotUserID}, {Webhook: true}, {Type: 6}, {Type: 18}} {
		post.Text = "@parley ignored"
		l.discord.Say(post)
	}
	l.say("", "a person")
	l.expectTexts("a person")
}

func TestEachKindOfConversationHasItsPlace(t *testing.T) {
	l := newListener(t).listen()
	for _, kind := range []fakediscord.ChannelType{fakediscord.PublicThread, fakediscord.PrivateThread} {
		thread := l.openThread("", kind)
		l.say(thread.Thread, "hello")
		expectEqual(t, thread, l.next().Place)
	}
	dm := l.discord.DM(fakediscord.Member)
	l.say(dm, "hello")
	expectEqual(t, adapters.Place{Channel: dm, Direct: true}, l.next().Place)

	forum := l.discord.AddChannel(fakediscord.Channel{Type: fakediscord.Forum, Name: "help"})
	post := l.discord.PostInForum("title", fakediscord.Post{Channel: forum, Text: "@parley help"})
	expectEqual(t, adapters.Place{Workspace: fakediscord.GuildID, Channel: forum, Thread: post.ID}, l.next().Place)
}

func TestAnswersStayInPlaceWhereNoThreadCanOpen(t *testing.T) {
	l := newListener(t).listen()
	expectInPlace := func(want bool, channel string) {
		t.Helper()
		l.say(channel, "@parley hello")
		expectEqual(t, want, l.next().InPlace)
	}
	expectInPlace(true, l.discord.AddChannel(fakediscord.Channel{Type: fakediscord.Voice, Name: "voice"}))
	expectInPlace(false, l.discord.AddChannel(fakediscord.Channel{Type: fakediscord.Announcements, Name: "news"}))
	expectInPlace(false, l.discord.AddChannel(fakediscord.Channel{Private: true, Name: "hidden"}))
	for _, denied := range []fakediscord.Permissions{0, fakediscord.CreateThreads, 0, fakediscord.SendInThreads} {
		l.discord.ChangeChannel(fakediscord.General, func(c *fakediscord.Channel) { c.Deny = denied })
		expectInPlace(denied != 0, fakediscord.General)
	}

	setTo := newListener(t)
	setTo.config.InPlace = true
	expectEqual(t, true, valueOf(setTo.StaysInPlace(t.Context(), generalPlace)))
}
