package slack

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/parley/parley/internal/health"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/slackapp"
)

// identity is the installation that the bot token belongs to.
type identity struct {
	workspace  string
	enterprise string // the Enterprise Grid organisation, if any
	user       string
	bot        string
	name       string
	title      string // the workspace's name
	site       string // the workspace's address
	// agent is set for the agent view, whose sessions are threads, in direct messages too.
	agent bool
}

func (a *adapter) identify(ctx context.Context) (*identity, error) {
	if self := a.self.Load(); self != nil {
		return self, nil
	}
	reply, err := a.api.AuthTestContext(ctx)
	if err != nil || reply.UserID == "" {
		return nil, translate("auth.test", cmp.Or(err, errIncompleteReply))
	}
	self := &identity{workspace: cmp.Or(reply.TeamID, reply.EnterpriseID), enterprise: reply.EnterpriseID, user: reply.UserID, bot: reply.BotID, name: reply.User}
	self.title = reply.Team
	self.site = reply.URL
	self.agent = a.agentView.wanted
	a.self.Store(self)
	return self, nil
}

func (a *adapter) OwnName(ctx context.Context) (string, error) {
	self, err := a.identify(ctx)
	if err != nil {
		return "", err
	}
	return self.name, nil
}

func (a *adapter) CheckToken(ctx context.Context) error {
	reply, err := a.api.AuthTestContext(ctx)
	if err == nil {
		a.followRename(reply.Team)
	}
	err = translate("auth.test", err)
	if isBadToken(err) {
		return a.tokenDenied("bot", err, a.credentials.botTokenFix())
	}
	return err
}

// followRename takes the workspace's name from a check of the token, which costs no further call or scope.
func (a *adapter) followRename(title string) {
	self := a.self.Load()
	if self == nil || title == "" || title == self.title {
		return
	}
	renamed := *self
	renamed.title = title
	a.self.CompareAndSwap(self, &renamed)
}

// tokenDenied is for an error that isBadToken accepts, whose code is one of a known few.
func (a *adapter) tokenDenied(kind string, err error, fix string) error {
	reason := fmt.Sprintf("the %s token was refused (%s): %s", kind, errorCode(err), fix)
	return fmt.Errorf("%s: %w", a.Label(), platform.DeniedError(reason))
}

func (a *adapter) Installation() platform.Installation {
	self := a.self.Load()
	if self == nil {
		return platform.Installation{}
	}
	return platform.Installation{ID: self.user, Workspace: self.workspace}
}

// Workspaces gives the one that the token belongs to.
func (a *adapter) Workspaces(ctx context.Context) ([]platform.Workspace, error) {
	self, err := a.identify(ctx)
	if err != nil {
		return nil, err
	}
	return []platform.Workspace{{ID: self.workspace, Name: self.title, Site: self.site}}, nil
}

// Examine cannot check a signing secret: only a request from Slack shows that.
func (a *adapter) Examine(ctx context.Context) []health.Finding {
	defer a.client.CloseIdleConnections()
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
