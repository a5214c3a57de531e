package config

import (
	"net"
	"net/netip"
	"strings"
	"unicode/utf8"
)

// DefaultAddress is the operator's listener unless the settings give another.
const DefaultAddress = "127.0.0.1:8080"

// minKeyLength is in characters. The right key is never locked out, so its length is
// what keeps it from being guessed.
const minKeyLength = 16

// CheckServe reports the settings that are each well formed but cannot serve
// together. Having no platform at all is not an error.
func (c Config) CheckServe() error {
	return c.checkTogether(len(c.Slack.Apps()) > 0 || c.Discord.BotToken != "")
}

// CheckConnections is CheckServe without what CheckModel reports.
func (c Config) CheckConnections() error { return c.checkTogether(false) }

func (c Config) checkTogether(needsModel bool) error {
	var p problems
	c.checkSlack(&p)
	if c.Discord.PublicKey != "" && c.Discord.BotToken == "" {
		p.addf("%s needs a bot token; set DISCORD_BOT_TOKEN (under the app's Bot page)", c.named("discord.public_key"))
	}
	if needsModel {
		c.checkModel(&p)
	}
	c.checkBudgetsHavePrices(&p)
	c.checkKey(&p)
	c.checkListeners(&p)
	return p.err()
}

// CheckModel says what is still to be set before a model can be asked.
func (c Config) CheckModel() error {
	var p problems
	c.checkModel(&p)
	return p.err()
}

// named returns a setting as the user gave it, or else its key.
func (c Config) named(key string) string {
	if at, ok := c.origins[variableName(strings.Split(key, "."))]; ok {
		return at.String()
	}
	return key
}

func (c Config) checkModel(p *problems) {
	switch {
	case c.Model.BaseURL != "":
	case c.Model.AzureAPIVersion != "":
		p.addf("%s needs the Azure resource's endpoint; set OPENAI_BASE_URL", c.named("model.azure_api_version"))
	default:
		p.addf("no model server is set; set OPENAI_API_KEY to use OpenAI, or OPENAI_BASE_URL to use a compatible server (such as http://localhost:11434/v1)")
	}
	if c.Model.Name == "" {
		p.addf("no model is named; set OPENAI_MODEL to the name of a model that the server offers")
	}
}

func (c Config) checkKey(p *problems) {
	if key := c.APIKey.Reveal(); key != "" && utf8.RuneCountInString(key) < minKeyLength {
		p.addf("%s: must have at least %d characters; make a key with: openssl rand -hex 32", c.named("api_key"), minKeyLength)
	}
}

func (c Config) checkListeners(p *problems) {
	if c.Listen == Off && c.Discord.PublicKey != "" {
		p.addf("%s is off, so Discord's interactions cannot arrive over HTTP; give it an address, or unset %s", c.named("listen"), c.named("discord.public_key"))
	}
	for _, app := range c.Slack.Apps() {
		if c.Listen == Off && app.usesHTTP() {
			p.addf("%s is off, so Slack's events cannot arrive over HTTP; give it an address, or set %s for Socket Mode", c.named("listen"), app.Settings.Name("app_token"))
		}
	}
	host, port, err := net.SplitHostPort(c.Address)
	if err != nil { // off
		return
	}
	if c.APIKey == "" && !isLoopback(host) {
		p.addf("%s can be reached from other machines; set PARLEY_API_KEY, or use 127.0.0.1:%s or off", c.named("address"), port)
	}
	publicHost, publicPort, _ := net.SplitHostPort(c.ListenAddress())
	if port == publicPort && port != "0" && (host == publicHost || isEveryInterface(host) || isEveryInterface(publicHost)) {
		p.addf("%s and %s both use port %s; give each its own, or set PARLEY_ADDRESS to off", c.named("listen"), c.named("address"), port)
	}
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

func isEveryInterface(host string) bool {
	return host == "" || net.ParseIP(host).IsUnspecified()
}
