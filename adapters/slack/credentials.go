package slack

import (
	"errors"
	"fmt"
	"strings"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform/slackapp"
)

// credentials word their own faults, with the names that this app's settings have.
type credentials slackapp.Credentials

func (c credentials) botTokenFix() string {
	return "set " + c.Settings.Name("bot_token") + " to the Bot User OAuth Token (xoxb-) under the app's OAuth & Permissions"
}

func (c credentials) appTokenFix() string {
	return "set " + c.Settings.Name("app_token") + " to an app-level token (xapp-) with the scope connections:write, made under the app's Basic Information"
}

func (c credentials) signingSecretFix() string {
	return "set " + c.Settings.Name("signing_secret") + " to the Signing Secret under the app's Basic Information"
}

func (c credentials) check() error {
	switch {
	case c.BotToken == "":
		return errors.New("the bot token is missing: " + c.botTokenFix())
	case slackapp.Rotates(c.BotToken):
		return errors.New("the bot token " + slackapp.RotationFix)
	case slackapp.Rotates(c.AppToken):
		return errors.New("the app token " + slackapp.RotationFix)
	case strings.HasPrefix(c.BotToken, "xapp-"), strings.HasPrefix(c.BotToken, "xoxp-"):
		return errors.New("the bot token is another kind of token: " + c.botTokenFix())
	case strings.HasPrefix(c.AppToken, "xox"):
		return errors.New("the app token is another kind of token: " + c.appTokenFix())
	case c.AppToken == "" && c.SigningSecret == "":
		return fmt.Errorf("set %s for Socket Mode, or %s for HTTP", c.Settings.Name("app_token"), c.Settings.Name("signing_secret"))
	}
	return nil
}

func (a *adapter) Label() string { return a.credentials.Settings.Section() }

func (a *adapter) Clash(other adapters.Adapter) error {
	sibling, ok := other.(*adapter)
	if !ok {
		return errors.New("two kinds of adapter have the name slack")
	}
	return slackapp.Clash(slackapp.Credentials(a.credentials), slackapp.Credentials(sibling.credentials))
}
