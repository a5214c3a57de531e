// Package config loads Parley's settings from flags, the environment, a .env
// file and a YAML file, and explains whatever is wrong with them.
//
// A setting is one tagged field under Config, plus its row in
// docs/configuration.md. Its type is a string, Secret, bool, int, float64 or
// time.Duration, a pointer to one (nil when unset) or a []string. Structs, and
// maps from strings to any of these, group settings. The tags are:
//
//	key      the name in YAML, from which the PARLEY_ name follows
//	env      the ecosystem's own name for the variable, if it has one
//	default  the value when no source gives one
//	oneof    the values allowed, separated by commas
//	min, max the range of a number or duration; min is 0 unless given
//	form     a shape known to checkForm; on a map, the shape of its keys
package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Off is the value of Listen or Address that turns that listener off.
const Off = "off"

// Config holds every setting.
type Config struct {
	// Listen is the public listener as given; ListenAddress resolves it.
	Listen string `key:"listen" form:"address"`
	// Address is the operator's listener, or Off.
	Address string `key:"address" form:"address" default:"127.0.0.1:8080"`
	APIKey  Secret `key:"api_key"`
	// Home is the data folder as given; DatabasePath resolves it.
	Home           string             `key:"home"`
	DefaultContext string             `key:"default_context"`
	Scope          string             `key:"scope" oneof:"thread,channel" default:"thread"`
	Channels       map[string]Channel `key:"channels" form:"channel"`

	Log     Log     `key:"log"`
	Slack   Slack   `key:"slack"`
	Redis   Redis   `key:"redis"`
	Model   Model   `key:"model"`
	History History `key:"history"`
	Turns   Turns   `key:"turns"`
	Queue   Queue   `key:"queue"`

	origins map[string]origin // by variable name, for the messages of later checks
}

// Channel overrides settings for one channel. An empty field overrides nothing.
type Channel struct {
	Scope string `key:"scope" oneof:"thread,channel"`
}

// Log says what is logged, and how.
type Log struct {
	Level  string `key:"level" oneof:"debug,info,warn,error" default:"info"`
	Format string `key:"format" oneof:"text,json" default:"text"`
}

// Slack holds the Slack app's credentials.
type Slack struct {
	BotToken      Secret `key:"bot_token" env:"SLACK_BOT_TOKEN"`
	AppToken      Secret `key:"app_token" env:"SLACK_APP_TOKEN"`
	SigningSecret Secret `key:"signing_secret" env:"SLACK_SIGNING_SECRET"`
	// APIURL ends in a slash, or is empty for Slack's own.
	APIURL string `key:"api_url" env:"SLACK_API_URL" form:"api-url"`
}

// Redis selects the Redis store when URL is set.
type Redis struct {
	URL    Secret `key:"url" env:"REDIS_URL" form:"redis-url"`
	Prefix string `key:"prefix" form:"key-prefix" default:"parley"`
}

// Model describes an OpenAI-compatible server and how to ask it.
type Model struct {
	BaseURL         string        `key:"base_url" env:"OPENAI_BASE_URL" form:"model-url"`
	APIKey          Secret        `key:"api_key" env:"OPENAI_API_KEY"`
	Name            string        `key:"name" env:"OPENAI_MODEL"`
	Temperature     *float64      `key:"temperature" max:"2"`
	TopP            *float64      `key:"top_p" max:"1"`
	MaxTokens       int           `key:"max_tokens" max:"10000000"`
	TokenField      string        `key:"token_field" oneof:"max_tokens,max_completion_tokens"`
	ReasoningEffort string        `key:"reasoning_effort" form:"word"`
	AzureAPIVersion string        `key:"azure_api_version" form:"word"`
	Retries         int           `key:"retries" max:"10" default:"3"`
	StallTimeout    time.Duration `key:"stall_timeout" min:"100ms" max:"24h" default:"2m"`
}

// History bounds what a turn reads.
type History struct {
	MaxMessages int `key:"max_messages" min:"1" max:"10000" default:"100"`
}

// Turns bounds the work on each turn, and how many run at once.
type Turns struct {
	Concurrency int           `key:"concurrency" min:"1" max:"100000" default:"2000"`
	Timeout     time.Duration `key:"timeout" min:"1s" max:"24h" default:"10m"`
	Lease       time.Duration `key:"lease" min:"100ms" max:"10m" default:"10s"`
	Attempts    int           `key:"attempts" min:"1" max:"100" default:"5"`
	Drain       time.Duration `key:"drain" min:"0s" max:"1h" default:"20s"`
}

// Queue bounds the messages that wait.
type Queue struct {
	SessionDepth int           `key:"session_depth" min:"1" max:"10000" default:"50"`
	TotalDepth   int           `key:"total_depth" min:"1" max:"10000000" default:"10000"`
	MaxAge       time.Duration `key:"max_age" min:"1s" max:"720h" default:"1h"`
}

// ListenAddress returns the public listener's address, or Off. Unless set, the
// listener is on only when a platform needs a webhook.
func (c Config) ListenAddress() string {
	switch {
	case c.Listen != "":
		return c.Listen
	case c.needsWebhook():
		return ":3000"
	default:
		return Off
	}
}

func (c Config) needsWebhook() bool {
	return c.Slack.SigningSecret != "" && c.Slack.AppToken == ""
}

// DatabasePath returns where the embedded store lives, and creates nothing.
// Call it only when that store is used: a container may have no home folder.
func (c Config) DatabasePath() (string, error) {
	base, folder := "", c.Home
	var err error
	switch {
	case folder == "":
		base, err = os.UserConfigDir()
		folder = "parley"
	case folder == "~" || strings.HasPrefix(filepath.ToSlash(folder), "~/"):
		base, err = os.UserHomeDir()
		folder = folder[1:]
	}
	if err != nil {
		return "", fmt.Errorf("no folder for the database (%w); set PARLEY_HOME to a folder's full path, or set REDIS_URL", err)
	}
	return filepath.Join(base, folder, "parley.db"), nil
}
