package e2e

import (
	"testing"
	"time"

	"github.com/parley/parley/internal/session/locate"
	fakediscord "github.com/parley/parley/internal/test/fakes/discord"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

// venue is a Slack workspace or a Discord server, and so one team.
type venue struct {
	errandChat
	platform, workspace string
	// bot and admin are the platform's IDs of the installation and of someone who may add schedules.
	bot, admin string
	// slack and neighbour, which is the other workspace, are nil on Discord.
	slack     *slackChat
	neighbour *venue
}

func (v *venue) team() string { return locate.Teams{}.Of(v.platform, v.workspace) }

// newSharedChannel returns a Slack Connect channel with both workspaces' bots in it.
func (v *venue) newSharedChannel() place {
	return place{channel: v.slack.ShareChannel(v.neighbour.slack.Server, fakeslack.Channel{Name: "partners", Shared: true})}
}

func slackVenue(chat *slackChat) *venue {
	chat.DisableRates()
	chat.SetTiming(fakeslack.Timing{Ack: 3 * time.Second, Retries: []time.Duration{0, 2 * time.Second, 10 * time.Second}})
	return &venue{errandChat: chat, platform: "slack", workspace: chat.App.TeamID, bot: chat.App.BotUserID, admin: chat.App.Admin, slack: chat}
}

// openPlatforms starts two Slack workspaces and a Discord server. The load is far above the
// platforms' own rates, so those are lifted, and 429s come only as faults.
func (s *faultSuite) openPlatforms(t *testing.T) suiteChats {
	home := slackVenue(newSlackChat(t, s.run.overHTTP < 2))
	away := slackVenue(home.slack.addNeighbour(s.run.overHTTP < 1))
	home.neighbour = away
	away.neighbour = home
	s.workspaces = []*slackChat{home.slack, away.slack}
	if s.run.overHTTP > 0 {
		s.balancer = newBalancer(t, s.counts)
	}
	for _, workspace := range s.workspaces {
		if !workspace.sockets {
			workspace.AddEndpoint(s.balancer.url + "/slack/events")
		}
	}
	s.discord = newDiscordChat(t)
	s.discord.DisableRates()

	chats := suiteChats{stage: home.slack, all: []stage{home.slack, away.slack}}
	s.venues = []*venue{home, away}
	if s.run.withDiscord {
		server := &venue{errandChat: s.discord, platform: "discord", workspace: fakediscord.GuildID, bot: fakediscord.AppID, admin: fakediscord.Admin}
		chats.all = append(chats.all, s.discord)
		s.venues = []*venue{home, server, away, server}
	}
	return chats
}

// suiteChats connects each instance to all of a run's platforms. Talk through those themselves.
type suiteChats struct {
	stage
	all []stage
}

func (c suiteChats) settings() (settings []string) {
	for _, platform := range c.all {
		settings = append(settings, platform.settings()...)
	}
	return settings
}

func (c suiteChats) secrets() (secrets []string) {
	for _, platform := range c.all {
		secrets = append(secrets, platform.secrets()...)
	}
	return secrets
}

// attach keeps no track of sockets, which come and go here.
func (suiteChats) attach(*instance) func() { return nil }

func (c suiteChats) flush() {
	for _, platform := range c.all {
		platform.flush()
	}
}
