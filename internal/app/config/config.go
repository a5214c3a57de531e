// Package config loads Parley's settings from flags, the environment, a .env
// file and a YAML file, and explains whatever is wrong with them.
//
// A setting is one tagged field under Config, plus its row in
// docs/configuration.md. Its type is a string, Secret, Pairs, JSONSchema, bool, int,
// float64, time.Duration, usage.Money or usage.Currency, a pointer to one (nil when
// unset) or a []string. Structs, and maps from strings to any of these, group settings.
// The tags are:
//
//	key      the name in YAML, from which the PARLEY_ name follows
//	env      the ecosystem's own name for the variable, if it has one; ignored under a map
//	default  the value when no source gives one
//	oneof    the values allowed, separated by commas
//	min, max the range of a number or duration; min is 0 unless given
//	form     a shape known to checkForm; on a map, the shape of its keys
package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/internal/usage"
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
	// ConsoleURL is the scheme and host at which people reach the console, if they can.
	ConsoleURL string `key:"console_url" form:"console-url"`
	// Home is the data folder as given; DatabasePath resolves it.
	Home           string             `key:"home"`
	DefaultContext string             `key:"default_context"`
	FallbackModel  string             `key:"fallback_model" form:"word"`
	Currency       usage.Currency     `key:"currency"`
	Scope          string             `key:"scope" oneof:"thread,channel" default:"thread"`
	Follow         string             `key:"follow" oneof:"asker,everyone,nobody" default:"asker"`
	Buttons        bool               `key:"buttons" default:"true"`
	Channels       map[string]Channel `key:"channels" form:"channel"`
	// Teams joins workspaces and servers, by their IDs, under a name.
	Teams map[string][]string `key:"teams" form:"word"`

	Log     Log              `key:"log"`
	Slack   Slack            `key:"slack"`
	Discord Discord          `key:"discord"`
	Redis   Redis            `key:"redis"`
	Model   Model            `key:"model"`
	Models  map[string]Model `key:"models" form:"word"`
	Access  Access           `key:"access"`
	Limits  usage.Limits     `key:"limits"`
	State   State            `key:"state"`
	History History          `key:"history"`
	Turns   Turns            `key:"turns"`
	Queue   Queue            `key:"queue"`
	Web     Web              `key:"web"`

	MCP map[string]MCPServer `key:"mcp" form:"server"`
	// MCPFile lists more servers, which Load adds to MCP.
	MCPFile string `key:"mcp_file"`

	origins map[string]origin // by variable name, for the messages of later checks
}

// Channel overrides settings for one channel. An empty field overrides nothing.
type Channel struct {
	Scope  string   `key:"scope" oneof:"thread,channel"`
	Follow string   `key:"follow" oneof:"asker,everyone,nobody"`
	Models []string `key:"models" form:"word"`
}

// Log says what is logged, and how.
type Log struct {
	Level  string `key:"level" oneof:"debug,info,warn,error" default:"info"`
	Format string `key:"format" oneof:"text,json" default:"text"`
}

// Slack holds one Slack app's credentials, any further apps, and what applies to them all.
type Slack struct {
	BotToken      Secret `key:"bot_token" env:"SLACK_BOT_TOKEN"`
	AppToken      Secret `key:"app_token" env:"SLACK_APP_TOKEN"`
	SigningSecret Secret `key:"signing_secret" env:"SLACK_SIGNING_SECRET"`
	// APIURL ends in a slash, or is empty for Slack's own.
	APIURL    string `key:"api_url" env:"SLACK_API_URL" form:"api-url"`
	Streaming bool   `key:"streaming" default:"false"`
	AgentView bool   `key:"agent_view" default:"false"`
	// Workspaces are further apps. Apps lists them all.
	Workspaces map[string]SlackApp `key:"workspaces" form:"word"`
}

// Discord holds the Discord app's credentials, and how the bot connects.
type Discord struct {
	BotToken Secret `key:"bot_token" env:"DISCORD_BOT_TOKEN"`
	// APIURL ends in a slash, or is empty for Discord's own.
	APIURL    string   `key:"api_url" env:"DISCORD_API_URL" form:"api-url"`
	PublicKey string   `key:"public_key" env:"DISCORD_PUBLIC_KEY" form:"public-key"`
	Shards    int      `key:"shards" max:"256"`
	Threads   bool     `key:"threads" default:"true"`
	Servers   []string `key:"servers" form:"id"`
}

// Redis selects the Redis store when URL is set.
type Redis struct {
	URL              Secret   `key:"url" env:"REDIS_URL" form:"redis-url"`
	Prefix           string   `key:"prefix" form:"key-prefix" default:"parley"`
	Cluster          bool     `key:"cluster" default:"false"`
	SentinelMaster   string   `key:"sentinel_master"`
	SentinelPassword Secret   `key:"sentinel_password"`
	Addresses        []string `key:"addresses" form:"address"`
	CAFile           string   `key:"ca_file"`
	CertFile         string   `key:"cert_file"`
	KeyFile          string   `key:"key_file"`
	AcceptLoss       bool     `key:"accept_loss" default:"false"`
}

// State is the type of a session's state, and whether the model may change it.
type State struct {
	Schema JSONSchema `key:"schema"`
	Tool   bool       `key:"tool" default:"true"`
}

// History bounds what a turn reads, and how long it is kept.
type History struct {
	MaxMessages   int  `key:"max_messages" min:"1" max:"10000" default:"100"`
	MaxTokens     int  `key:"max_tokens" min:"100" max:"10000000" default:"64000"`
	Summary       bool `key:"summary" default:"true"`
	RetentionDays int  `key:"retention_days" max:"36500"`
}

// Turns bounds the work on each turn, and how many run at once.
type Turns struct {
	Concurrency int           `key:"concurrency" min:"1" max:"100000" default:"2000"`
	Timeout     time.Duration `key:"timeout" min:"1s" max:"24h" default:"10m"`
	Lease       time.Duration `key:"lease" min:"100ms" max:"10m" default:"10s"`
	Attempts    int           `key:"attempts" min:"1" max:"100" default:"5"`
	Drain       time.Duration `key:"drain" min:"0s" max:"1h" default:"20s"`
	ToolRounds  int           `key:"tool_rounds" min:"1" max:"100" default:"8"`
	ToolTimeout time.Duration `key:"tool_timeout" min:"10ms" max:"24h" default:"1m"`
}

// Queue bounds the messages that wait.
type Queue struct {
	SessionDepth int           `key:"session_depth" min:"1" max:"10000" default:"50"`
	TotalDepth   int           `key:"total_depth" min:"1" max:"10000000" default:"10000"`
	MaxAge       time.Duration `key:"max_age" min:"1s" max:"720h" default:"1h"`
}

// Web is for the built-in tool that reads pages.
type Web struct {
	AllowHosts []string `key:"allow_hosts" form:"host"`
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
	return slices.ContainsFunc(c.Slack.Apps(), SlackApp.usesHTTP) || c.Discord.PublicKey != ""
}

// DatabasePath returns where the embedded store lives, and creates nothing.
// Call it only when that store is used: a container may have no home folder.
func (c Config) DatabasePath() (string, error) {
	folder := c.Home
	var base string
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
