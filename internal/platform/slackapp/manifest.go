// Package slackapp describes the Slack app that Parley runs as.
package slackapp

import (
	"bytes"
	"fmt"
	"net/url"
	"strings"
	"text/template"

	"github.com/goccy/go-yaml"
)

// Options are the choices in a manifest. The zero value is a Socket Mode app
// named Parley, with the command /parley.
type Options struct {
	Name    string
	Command string // the leading slash is optional
	// RequestURL selects HTTP. An address with no path gets /slack/events.
	RequestURL string
	// Agent declares the app an agent, which the agent view needs.
	Agent bool
}

const description = "Talk to a language model in threads and direct messages."

// manifestTemplate passes every choice through scalar, so that it stays one value.
var manifestTemplate = template.Must(template.New("manifest").Funcs(template.FuncMap{
	"scalar": scalar, "handle": handle, "shortcuts": Shortcuts, "scopes": Scopes, "agentScope": AgentScope, "events": botEvents,
}).Parse(`display_information:
  name: {{scalar .Name}}
  description: ` + description + `
features:
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: {{scalar (or (handle .Name) "parley")}}
    always_online: true{{if .Agent}}
  agent_view:
    agent_description: ` + description + `
    suggested_prompts:
      - title: See what I can do
        message: help
      - title: Draft a message
        message: Help me draft a message. Ask me who it is for and what it should say.
      - title: Explain something
        message: I want something explained in plain words. Ask me what.{{end}}
  shortcuts:{{range shortcuts}}
    - name: {{.Name}}
      type: message
      callback_id: {{.ID}}
      description: {{.Description}}{{end}}
  slash_commands:
    - command: {{scalar .Command}}{{with .RequestURL}}
      url: {{scalar .}}{{end}}
      description: Pick a context, or look at this session
      usage_hint: help
      should_escape: true
oauth_config:
  scopes:
    bot:{{range scopes}}
      - {{.Name}}{{end}}{{if .Agent}}
      - {{agentScope.Name}}{{end}}
settings:
  event_subscriptions:{{with .RequestURL}}
    request_url: {{scalar .}}{{end}}
    bot_events:{{range events .Agent}}
      - {{.}}{{end}}
  interactivity:
    is_enabled: true{{with .RequestURL}}
    request_url: {{scalar .}}
    message_menu_options_url: {{scalar .}}{{end}}
  org_deploy_enabled: true
  socket_mode_enabled: {{not .RequestURL}}
  token_rotation_enabled: false
`))

// scalar writes text as YAML, in quotes where it needs them.
func scalar(text string) (string, error) {
	encoded, err := yaml.Marshal(text)
	return strings.TrimSuffix(string(encoded), "\n"), err
}

// Manifest returns the app's manifest as YAML.
func Manifest(options Options) ([]byte, error) {
	name, err := appName(options.Name)
	if err != nil {
		return nil, err
	}
	command, err := commandName(options.Command)
	if err != nil {
		return nil, err
	}
	address, err := requestURL(options.RequestURL)
	if err != nil {
		return nil, err
	}

	var written bytes.Buffer
	if err := manifestTemplate.Execute(&written, Options{Name: name, Command: command, RequestURL: address, Agent: options.Agent}); err != nil {
		return nil, fmt.Errorf("write the manifest: %w", err)
	}
	return written.Bytes(), nil
}

// CreationLink opens Slack's form for a new app, filled in from manifest.
func CreationLink(manifest []byte) string {
	// %20 is a space to every decoder; a plus sign is one only to some.
	return "https://api.slack.com/apps?new_app=1&manifest_yaml=" +
		strings.ReplaceAll(url.QueryEscape(string(manifest)), "+", "%20")
}
