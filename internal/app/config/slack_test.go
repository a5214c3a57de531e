package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const someModel = "OPENAI_BASE_URL=http://localhost:1/v1 OPENAI_MODEL=m "

// workspaces writes @ out as the beginning of a workspace's variable.
func workspaces(variables string) given {
	return env(strings.Fields(someModel + strings.ReplaceAll(variables, "@", "PARLEY_SLACK_WORKSPACES_"))...)
}

func TestWorkspacesComeFromEverySourceAndNeedNoAppInSlackItself(t *testing.T) {
	g := workspaces("@ACME_EU_BOT_TOKEN_FILE=bot @ACME_EU_SIGNING_SECRET=s @LABS_APP_TOKEN=xapp-2 SLACK_API_URL=http://proxy/api")
	g.yaml = "slack:\n  workspaces:\n    Labs:\n      bot_token: xoxb-2\n      api_url: http://labs/api\n"
	g.files = map[string]string{"bot": "xoxb-1\n"}
	c := g.load(t)
	want := []SlackApp{
		{Settings: "acme_eu", BotToken: "xoxb-1", SigningSecret: "s", APIURL: "http://proxy/api/"},
		{Settings: "labs", BotToken: "xoxb-2", AppToken: "xapp-2", APIURL: "http://labs/api/"},
	}
	if diff := cmp.Diff(want, c.Slack.Apps()); diff != "" {
		t.Error(diff)
	}
	if err := c.CheckServe(); err != nil || c.ListenAddress() != ":3000" {
		t.Errorf("got %v and the listener %q", err, c.ListenAddress())
	}
}

func TestWorkspacesThatCannotServeAreRefusedByName(t *testing.T) {
	const main = "SLACK_BOT_TOKEN=xoxb-hunter2 SLACK_APP_TOKEN=xapp-1-A01-1-hunter2 SLACK_SIGNING_SECRET=hunter2 "
	for variables, want := range map[string]string{
		"@B_BOT_TOKEN=xoxb-hunter2":                                    "set slack.workspaces.b.app_token for Socket Mode",
		"@B_APP_TOKEN=xapp-hunter2":                                    "set slack.workspaces.b.bot_token",
		"@B_API_URL=http://h":                                          "slack.workspaces.b needs a bot token",
		"@B_BOT_TOKEN=hunter2 @B_SIGNING_SECRET=s":                     "PARLEY_SLACK_WORKSPACES_B_BOT_TOKEN (environment): must start with xoxb-",
		"@B_BOT_TOKEN=xoxb-b @B_SIGNING_SECRET=s PARLEY_LISTEN=off":    "or set slack.workspaces.b.app_token",
		main + "@B_BOT_TOKEN=xoxb-hunter2 @B_SIGNING_SECRET=s":         "SLACK_BOT_TOKEN and slack.workspaces.b.bot_token are the same token",
		main + "@B_BOT_TOKEN=xoxb-b @B_SIGNING_SECRET=hunter2":         "slack.workspaces.b.signing_secret are of one Slack app",
		main + "@B_BOT_TOKEN=xoxb-b @B_APP_TOKEN=xapp-1-A01-1-hunter2": "slack.workspaces.b.app_token are of one Slack app",
		main + "@B_BOT_TOKEN=xoxb-b @B_APP_TOKEN=xapp-1-A01-2-other":   "slack.workspaces.b.app_token are of one Slack app",
	} {
		wantError(t, workspaces(variables).load(t).CheckServe(), want)
	}
}

func TestTheNumberOfWorkspacesHasALimit(t *testing.T) {
	var variables strings.Builder
	for i := range maxWorkspaces {
		fmt.Fprintf(&variables, "@W%d_BOT_TOKEN=xoxb-%[1]d @W%[1]d_APP_TOKEN=xapp-1-A%[1]d-1-f ", i)
	}
	if err := workspaces(variables.String()).load(t).CheckServe(); err != nil {
		t.Error(err)
	}
	wantError(t, workspaces(variables.String()+"@MORE_BOT_TOKEN=xoxb-m").load(t).CheckServe(), "has 51 apps, and the limit is 50")
}
