package slack

import (
	"context"
	"fmt"
	"slices"
	"strings"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/internal/health"
	"github.com/parley/parley/internal/platform/slackapp"
)

// Examine cannot check a signing secret: only a request from Slack shows that.
func (a *adapter) Examine(ctx context.Context) []health.Finding {
	defer a.web.client.CloseIdleConnections()
	reply, err := a.api.AuthTestContext(ctx)
	bot := tokenFinding("Slack's bot token", translate("auth.test", err), a.credentials.botTokenFix())
	if err == nil && reply.BotID == "" {
		bot.Problem = "it is not a bot's token: " + a.credentials.botTokenFix()
	}
	findings := []health.Finding{bot}
	if bot.Problem == "" {
		findings = append(findings, a.scopeFinding(reply.Header.Get("X-OAuth-Scopes")))
		findings = append(findings, a.grantFindings(ctx)...)
	}
	if bot.Problem == "" && a.agentView.wanted {
		findings = append(findings, a.agentFinding(ctx))
	}
	if a.socketMode {
		// The address goes unused, so no event is taken from a running bot.
		_, _, err := a.api.StartSocketModeContext(ctx)
		findings = append(findings, tokenFinding("Slack's app token", translate("apps.connections.open", err), a.credentials.appTokenFix()))
	}
	if a.credentials.Settings != "" {
		for i := range findings {
			findings[i].Check += " (" + a.Label() + ")"
		}
	}
	return findings
}

func tokenFinding(check string, err error, fix string) health.Finding {
	finding := health.Finding{Check: check}
	if isBadToken(err) {
		finding.Problem = fmt.Sprintf("Slack refused it (%s): %s", errorCode(err), fix)
	} else if err != nil {
		finding.Problem = fmt.Sprintf("it could not be checked (%v): check the network, and SLACK_API_URL if it is set", err)
	}
	return finding
}

func (a *adapter) scopeFinding(header string) health.Finding {
	if header == "" {
		return health.Finding{Check: "Slack's granted scopes (not checked: the reply lists none)"}
	}
	granted := strings.Split(strings.ReplaceAll(header, " ", ""), ",")
	needed := slackapp.Scopes()
	manifest := "parley slack manifest"
	if a.agentView.wanted {
		needed = append(needed, slackapp.AgentScope())
		manifest += " --agent"
	}
	var missing []string
	for _, scope := range needed {
		if !slices.Contains(granted, scope.Name) {
			missing = append(missing, scope.Name)
		}
	}
	finding := health.Finding{Check: "Slack's granted scopes"}
	if len(missing) > 0 {
		finding.Problem = fmt.Sprintf("%s lacks %s: update the app from `%s`, then reinstall it", a.credentials.Settings.Name("bot_token"), strings.Join(missing, ", "), manifest)
	}
	return finding
}

// agentFinding asks for a status in a direct conversation, and names no thread. Slack
// refuses that in any case, so nothing changes, and its reason tells what the app lacks.
func (a *adapter) agentFinding(ctx context.Context) health.Finding {
	finding := health.Finding{Check: "Slack's agent view"}
	places, _, err := a.Directs(ctx, "")
	if err != nil { // a missing scope has a finding of its own
		finding.Check += " (not checked: " + err.Error() + ")"
		return finding
	}
	if len(places) == 0 {
		finding.Check += " (not checked: send the bot a direct message first)"
		return finding
	}
	probe := slackapi.AgentSessionSetStatusParameters{Status: slackapi.AgentSessionStatusActive, ChannelID: places[0].Channel}
	_, err = a.api.SetAgentSessionStatusContext(ctx, probe)
	err = translate("agents.sessions.setStatus", err)
	switch code := errorCode(err); {
	case err == nil, code == "thread_ts_required":
	case code == "not_authorized", code == "not_agent_app", code == "missing_scope":
		finding.Problem = undeclaredAgent
	case code == "feature_disabled", code == "feature_not_enabled", code == "unknown_method":
		finding.Problem = "this workspace does not offer it (" + code + "): check its plan and its settings for agents, or turn slack.agent_view off"
	default:
		finding.Check += " (not checked: " + err.Error() + ")"
	}
	return finding
}

// grantFindings is empty for one workspace's token.
func (a *adapter) grantFindings(ctx context.Context) []health.Finding {
	teams, err := a.installation.teamsToList(ctx)
	finding := health.Finding{Check: "Slack's workspaces in the organisation"}
	switch {
	case slices.Contains(teams, ""):
		return nil
	case err != nil:
		finding.Check += " (not checked: " + err.Error() + ")"
	case len(teams) == 0:
		finding.Problem = "the app is installed for the organisation, but is in none of its workspaces: have an organisation admin add it to them"
	}
	return []health.Finding{finding}
}
