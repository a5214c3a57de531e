package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/parley/parley/internal/platform/slackapp"
)

// maxWorkspaces bounds the connections of an instance, and the secrets that a request is checked against.
const maxWorkspaces = 50

// SlackApp holds the credentials of one Slack app.
type SlackApp struct {
	BotToken      Secret `key:"bot_token"`
	AppToken      Secret `key:"app_token"`
	SigningSecret Secret `key:"signing_secret"`
	APIURL        string `key:"api_url" form:"api-url"`
	// Settings is filled in by Slack.Apps.
	Settings slackapp.Settings
}

// Apps returns the app in slack itself, if any of its credentials is set, and then the workspaces by ID.
func (s Slack) Apps() []SlackApp {
	var apps []SlackApp
	if s.BotToken != "" || s.AppToken != "" || s.SigningSecret != "" {
		apps = append(apps, SlackApp{BotToken: s.BotToken, AppToken: s.AppToken, SigningSecret: s.SigningSecret, APIURL: s.APIURL})
	}
	for _, id := range slices.Sorted(maps.Keys(s.Workspaces)) {
		app := s.Workspaces[id]
		app.Settings = slackapp.Settings(id)
		app.APIURL = cmp.Or(app.APIURL, s.APIURL)
		apps = append(apps, app)
	}
	return apps
}

func (a SlackApp) usesHTTP() bool { return a.SigningSecret != "" && a.AppToken == "" }

func (a SlackApp) credentials() slackapp.Credentials {
	return slackapp.Credentials{Settings: a.Settings, BotToken: a.BotToken.Reveal(), AppToken: a.AppToken.Reveal(), SigningSecret: a.SigningSecret.Reveal()}
}

func (c Config) checkSlack(p *problems) {
	if count := len(c.Slack.Workspaces); count > maxWorkspaces {
		p.addf("slack.workspaces: has %d apps, and the limit is %d; serve the rest from another deployment", count, maxWorkspaces)
		return
	}
	apps := c.Slack.Apps()
	for i, app := range apps {
		c.checkSlackApp(p, app.credentials())
		for _, earlier := range apps[:i] {
			if err := slackapp.Clash(earlier.credentials(), app.credentials()); err != nil {
				p.addf("%v", err)
				break
			}
		}
	}
}

func (c Config) checkSlackApp(p *problems, given slackapp.Credentials) {
	bot, app, signing := given.BotToken, given.AppToken, given.SigningSecret
	section, name := given.Settings.Section(), given.Settings.Name
	botName, appName, signingName := c.named(section+".bot_token"), c.named(section+".app_token"), c.named(section+".signing_secret")
	const setBot = "%s needs a bot token; set %s (xoxb-..., under OAuth & Permissions)"
	switch {
	case bot == "" && app != "":
		p.addf(setBot, appName, name("bot_token"))
	case bot == "" && signing != "":
		p.addf(setBot, signingName, name("bot_token"))
	case bot == "":
		p.addf(setBot, section, name("bot_token"))
	case app == "" && signing == "":
		p.addf("%s is not enough to receive events; set %s for Socket Mode, or %s for HTTP", botName, name("app_token"), name("signing_secret"))
	}
	if strings.HasPrefix(signing, "xox") || strings.HasPrefix(signing, "xapp-") {
		p.addf("%s: holds a token; copy the Signing Secret from the app's Basic Information", signingName)
	}
	if strings.HasPrefix(bot, "xapp-") && strings.HasPrefix(app, "xoxb-") {
		p.addf("%s and %s are swapped; the bot token starts with xoxb- and the app token with xapp-", botName, appName)
		return
	}
	if slackapp.Rotates(bot) {
		p.addf("%s: %s", botName, slackapp.RotationFix)
	} else if bot != "" && !strings.HasPrefix(bot, "xoxb-") {
		p.addf("%s: must start with xoxb-; copy the Bot User OAuth Token from the app's OAuth & Permissions", botName)
	}
	if slackapp.Rotates(app) {
		p.addf("%s: %s", appName, slackapp.RotationFix)
	} else if app != "" && !strings.HasPrefix(app, "xapp-") {
		p.addf("%s: must start with xapp-; make an app-level token with connections:write in the app's Basic Information", appName)
	}
}
