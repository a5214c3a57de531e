package reading

import (
	"cmp"
	"log/slog"
	"testing"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/discord"
	"github.com/parley/parley/internal/test/expect"
	fake "github.com/parley/parley/internal/test/fakes/discord"
)

func onDiscord(t *testing.T) (*bench, *fake.Server) {
	d := fake.New(t)
	adapter, err := discord.New(discord.Config{BotToken: fake.BotToken, APIURL: d.APIURL(), Logger: slog.New(slog.DiscardHandler)})
	expect.NoError(t, err)
	return newBench(t, adapter, adapters.Place{Workspace: fake.GuildID, Channel: fake.General}, fake.Member), d
}

func linkTo(guild, channel, id string) arguments {
	return arguments{Link: "https://discord.com/channels/" + cmp.Or(guild, "@me") + "/" + channel + "/" + id}
}

func TestADiscordChannelComesWithItsPublicThreads(t *testing.T) {
	b, d := onDiscord(t)
	d.ComposeAt(time.Now().Add(-5*time.Hour), fake.Post{Text: "stale"})
	root := d.Compose(fake.Post{Text: "which day?"})
	d.OpenThread("", root.ID)
	reply := d.Compose(fake.Post{Channel: root.ID, User: fake.Admin, Text: "Friday"})
	hush := d.AddChannel(fake.Channel{Type: fake.PrivateThread, Parent: fake.General, People: []string{fake.Member}})
	d.Compose(fake.Post{Channel: hush, Text: "secret"})
	toRoot, toReply := linkTo(fake.GuildID, fake.General, root.ID), linkTo(fake.GuildID, root.ID, reply.ID)

	b.lacks(b.reads(arguments{Since: "2h"}, "member "+toRoot.Link, "which day?", "admin "+toReply.Link, "    > Friday"), "stale", "secret")
	b.reads(toRoot, "(the linked message) "+toRoot.Link, "which day?", "Friday")
	b.reads(toReply, "which day?", "(the linked message)", "Friday")

	forum := d.AddChannel(fake.Channel{Type: fake.Forum, Name: "help"})
	d.Compose(fake.Post{Channel: d.PostInForum("title", fake.Post{Channel: forum, Text: "first"}).ID, Text: "second"})
	b.reads(arguments{Channel: "#help"}, "title", "first", "second")
}

func TestDiscordsPermissionsDecideWhatIsReadAndWhere(t *testing.T) {
	b, d := onDiscord(t)
	say := func(channel fake.Channel) (id string, link arguments) {
		id = d.AddChannel(channel)
		return id, linkTo(cmp.Or(channel.Guild, fake.GuildID), id, d.Compose(fake.Post{Channel: id, Text: "said"}).ID)
	}
	asker := []string{fake.Member}
	_, toOpen := say(fake.Channel{Name: "open"})
	ours, toOurs := say(fake.Channel{Name: "ours", Private: true, People: asker})
	_, toBarred := say(fake.Channel{Name: "barred", Barred: []string{fake.AdminRole}})
	thread, toThread := say(fake.Channel{Type: fake.PrivateThread, Parent: fake.General, People: asker})
	theirs, toTheirs := say(fake.Channel{Name: "theirs", Private: true})
	theirThread, toTheirThread := say(fake.Channel{Type: fake.PrivateThread, Parent: fake.General})
	_, toNoHistory := say(fake.Channel{Deny: fake.ReadHistory})
	_, toOtherServer := say(fake.Channel{Guild: d.AddGuild("", "Other")})
	dm, theirDM := d.DM(fake.Member), d.DM(fake.Admin)
	inTheirDM := d.Compose(fake.Post{Channel: theirDM, User: fake.Admin, Text: "said"})
	never := []arguments{
		toTheirs, toTheirThread, toNoHistory, toOtherServer, {Channel: "theirs"}, {Channel: theirThread}, {Channel: theirDM}, {Channel: "nowhere"},
		linkTo("", theirDM, inTheirDM.ID), linkTo(fake.GuildID, theirDM, inTheirDM.ID), linkTo(fake.GuildID, "999999999999999999", "1"),
		// These give a channel's ID where a message's belongs.
		linkTo(fake.GuildID, fake.General, theirs), linkTo(fake.GuildID, fake.General, theirThread), linkTo("", dm, theirs), linkTo("", dm, theirDM),
	}
	private := []arguments{toOurs, toBarred, toThread}

	b.reads(toOpen, "said")
	b.refuses(errOutOfReach, append(private, never...)...)
	b.call.Place.Thread, b.call.Place.Private = thread, true
	b.reads(toThread, "said")
	b.call.Place = adapters.Place{Workspace: fake.GuildID, Channel: ours}
	b.reads(arguments{}, "said")
	b.call.Place = adapters.Place{Channel: dm, Direct: true}
	for _, given := range append(private, arguments{Channel: "ours"}, linkTo("", dm, d.Compose(fake.Post{Channel: dm, Text: "said"}).ID)) {
		b.reads(given, "said")
	}
	b.refuses(errOutOfReach, never...)
}
