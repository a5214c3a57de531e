package discord

import (
	"strings"
	"testing"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
	fakediscord "github.com/parley/parley/internal/test/fakes/discord"
)

func TestAdminsAreOwnersAdministratorsAndManagers(t *testing.T) {
	l := newListener(t)
	all := l.discord.AddRole(fakediscord.Role{Name: "all", Permissions: fakediscord.Administrator})
	for id, want := range map[string]platform.Profile{
		fakediscord.Member: {Name: "member"},
		fakediscord.Admin:  {Name: "admin", Admin: true},
		fakediscord.Owner:  {Name: "owner", Admin: true},
		l.discord.AddUser(fakediscord.User{Name: "a", Nick: "Lead", Roles: []string{all}}): {Name: "Lead", Admin: true},
	} {
		for range 2 {
			expectEqual(t, want, valueOf(l.Person(t.Context(), generalPlace, id)))
		}
	}
	expectEqual(t, [2]int{1, 4}, [2]int{l.discord.Calls(fakediscord.GetGuild), l.discord.Calls(fakediscord.GetMember)})
}

func TestAChangedRoleAppliesAtOnce(t *testing.T) {
	l := newListener(t).listen()
	isAdmin := func() bool { return valueOf(l.Person(t.Context(), generalPlace, fakediscord.Admin)).Admin }
	expectEqual(t, true, isAdmin())
	l.discord.AddRole(fakediscord.Role{ID: fakediscord.AdminRole, Name: "admins"})
	l.until("the rights to lapse", func() bool { return !isAdmin() })
}

func TestAFailedLookupIsAnError(t *testing.T) {
	l := newListener(t)
	l.discord.FailStatus(fakediscord.GetMember, 2, 503)
	_, err := l.Person(t.Context(), generalPlace, fakediscord.Admin)
	expectError(t, err, "503")
	_, err = l.InGroup(t.Context(), generalPlace, fakediscord.Admin, fakediscord.AdminRole)
	expectError(t, err, "503")

	l.discord.Fail(fakediscord.GetChannel, 1, discordgo.ErrCodeMissingAccess)
	for range 2 { // a refusal is remembered
		_, err = l.Channel(t.Context(), generalPlace)
		expectError(t, err, "403")
	}
}

func TestADirectConversationHasTheServersThatAreShared(t *testing.T) {
	l := newListener(t)
	direct := adapters.Place{Channel: l.discord.DM(fakediscord.Admin), Direct: true}
	profile := func(l *listener, id string) platform.Profile { return valueOf(l.Person(t.Context(), direct, id)) }
	home := fakediscord.GuildID
	expectEqual(t, platform.Profile{Name: "admin", Admin: true, Workspaces: []string{home}}, profile(l, fakediscord.Admin))
	expectEqual(t, true, valueOf(l.InGroup(t.Context(), direct, fakediscord.Admin, fakediscord.AdminRole)))

	l.discord.Fail(fakediscord.GetMember, 1, discordgo.ErrCodeUnknownMember)
	expectEqual(t, platform.Profile{Name: "member", Outsider: true, Gone: true}, profile(l, fakediscord.Member))

	second := l.discord.AddGuild("", "Second")
	expectEqual(t, platform.Profile{Name: "admin", Workspaces: []string{home, second}}, profile(listenerOn(t, l.discord), fakediscord.Admin))

	for range maxSearchedServers {
		l.discord.AddGuild("", "Another")
	}
	_, err := listenerOn(t, l.discord).Person(t.Context(), direct, fakediscord.Admin)
	expectError(t, err, "Ask me in a server")
}

func TestGroupsAreRolesAndChannelsHaveCategories(t *testing.T) {
	l := newListener(t)
	for group, want := range map[string]bool{fakediscord.AdminRole: true, fakediscord.GuildID: true, fakediscord.BotRole: false, "S123": false} {
		expectEqual(t, want, valueOf(l.InGroup(t.Context(), generalPlace, fakediscord.Admin, group)))
	}
	category := l.discord.AddChannel(fakediscord.Channel{Type: fakediscord.Category, Name: "Support"})
	l.discord.ChangeChannel(fakediscord.General, func(c *fakediscord.Channel) { c.Parent = category })
	thread := l.openThread("", fakediscord.PublicThread)
	expectEqual(t, platform.Channel{Name: "general", Category: category}, valueOf(l.Channel(t.Context(), thread)))
}

func TestMentionsResolveToNamesInTheirOwnServer(t *testing.T) {
	l := newListener(t)
	foreign := l.discord.AddChannel(fakediscord.Channel{Guild: l.discord.AddGuild("", "Other"), Name: "merger"})
	kept := " <@1> <@&2> <#" + foreign + "> `<@" + fakediscord.Admin + ">`"
	text := "<@" + fakediscord.Admin + "> <@!" + fakediscord.Member + "> <@&" + fakediscord.AdminRole + "> <#" + fakediscord.Random + ">"
	expectEqual(t, "@admin @member @admins #random"+kept, l.Resolve(t.Context(), generalPlace, text+kept))
}

func TestALinkLeadsToItsMessage(t *testing.T) {
	l := newListener(t)
	thread := l.openThread("", fakediscord.PrivateThread)
	for link, want := range map[string]adapters.Message{
		"https://discord.com/channels/" + thread.Workspace + "/" + thread.Thread + "/7": {ID: "7", Place: thread},
		" <https://PTB.discord.com/channels/1/" + thread.Channel + "/8>\n":              {ID: "8", Place: generalPlace},
		"https://discordapp.com/channels/@me/5/9":                                       {ID: "9", Place: adapters.Place{Channel: "5", Direct: true}},
		"https://discord.com/channels/1/2":                                              {},
		"https://discord.com.example/channels/1/2/3":                                    {},
	} {
		place, id, err := l.Link(t.Context(), link)
		expectEqual(t, want, valueOf(adapters.Message{ID: id, Place: place}, err))
	}
}

func TestExaminingNamesEachFix(t *testing.T) {
	for fix, change := range map[string]func(*fakediscord.Settings){
		"":                       func(*fakediscord.Settings) {},
		"set DISCORD_BOT_TOKEN":  func(s *fakediscord.Settings) { s.Token = "another" },
		"Message Content Intent": func(s *fakediscord.Settings) { s.MessageContent = false },
		"used up":                func(s *fakediscord.Settings) { s.Identifies = 0 },
	} {
		l := newListener(t)
		l.discord.Configure(change)
		var problems string
		for _, finding := range l.Examine(t.Context()) {
			problems += finding.Problem
		}
		if !strings.Contains(problems, fix) || fix == "" && problems != "" {
			t.Errorf("got the problems %q, want %q", problems, fix)
		}
	}
}
