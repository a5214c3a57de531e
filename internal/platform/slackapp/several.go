package slackapp

import (
	"fmt"
	"strings"
)

// Settings names the settings of one app. It is the app's ID under slack.workspaces, or
// empty for the app in slack itself.
type Settings string

// Section is the part of the settings that holds the app's keys. It also names the app to the operator.
func (s Settings) Section() string {
	if s == "" {
		return "slack"
	}
	return "slack.workspaces." + string(s)
}

// Name returns what an operator calls one of the app's keys, such as "bot_token".
func (s Settings) Name(key string) string {
	if s == "" {
		return "SLACK_" + strings.ToUpper(key)
	}
	return s.Section() + "." + key
}

// Credentials are those of one app. Any may be empty.
type Credentials struct {
	Settings                          Settings
	BotToken, AppToken, SigningSecret string
}

// Clash returns an error if two sets of credentials are of one app. Slack gives each of an
// app's events to any one of its sockets, and signs all its requests with one secret, so
// neither would tell which bot token an event is for.
func Clash(a, b Credentials) error {
	const ownApp = "%s and %s are of one Slack app, whose events could reach the wrong workspace; create an app for each workspace, with parley slack manifest"
	switch {
	case same(a.BotToken, b.BotToken):
		return fmt.Errorf("%s and %s are the same token; list each app once", a.Settings.Name("bot_token"), b.Settings.Name("bot_token"))
	case same(a.AppToken, b.AppToken), same(appOf(a.AppToken), appOf(b.AppToken)):
		return fmt.Errorf(ownApp, a.Settings.Name("app_token"), b.Settings.Name("app_token"))
	case same(a.SigningSecret, b.SigningSecret):
		return fmt.Errorf(ownApp, a.Settings.Name("signing_secret"), b.Settings.Name("signing_secret"))
	}
	return nil
}

func same(a, b string) bool { return a != "" && a == b }

// appOf returns the app's ID in a token such as xapp-1-A0123ABCD-456-789, since an app can
// have several. It is empty for a token of another shape.
func appOf(appToken string) string {
	if parts := strings.Split(appToken, "-"); len(parts) == 5 && strings.HasPrefix(parts[2], "A") {
		return parts[2]
	}
	return ""
}
