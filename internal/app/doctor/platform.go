package doctor

import (
	"context"
	"log/slog"
	"strings"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/app/config"
	"github.com/parley/parley/internal/chat/access"
	"github.com/parley/parley/internal/health"
	"github.com/parley/parley/internal/platform"
)

// examineSlack returns an examination for each app.
func examineSlack(settings config.Slack) (examinations []examination) {
	main := settings
	main.Workspaces = nil
	if main.BotToken != "" || len(settings.Workspaces) == 0 {
		examinations = append(examinations, examinePlatform("Slack", "SLACK_BOT_TOKEN", config.Config{Slack: main}))
	}
	for _, each := range settings.Apps() {
		if each.Settings != "" {
			alone := config.Slack{AgentView: settings.AgentView, Workspaces: map[string]config.SlackApp{string(each.Settings): each}}
			examinations = append(examinations, examinePlatform(each.Settings.Section(), each.Settings.Name("bot_token"), config.Config{Slack: alone}))
		}
	}
	return examinations
}

// examinePlatform takes the settings of one app alone, so that a fault in them hides nothing of the others.
func examinePlatform(name, token string, settings config.Config) examination {
	return func(ctx context.Context) []Result {
		ctx, cancel := context.WithTimeout(ctx, serviceTimeout)
		defer cancel()
		made, err := app.NewAdapters(settings, slog.New(slog.DiscardHandler))
		switch {
		case err != nil:
			return []Result{resultOf(name+"'s settings", err)}
		case len(made) == 0:
			return []Result{{Skipped, name, token + " is not set"}}
		}
		results := resultsOf(made[0].(health.Examiner).Examine(ctx))
		// The first check is the token's, without which nothing more can be learnt.
		if gatekeeper, ok := made[0].(platform.Gatekeeper); ok && results[0].Status == Passed {
			results = append(results, foreignServers(ctx, gatekeeper, app.AccessPolicy(settings.Access)))
		}
		return results
	}
}

// foreignServers fails for a server that the bot is in and does not serve, unless the
// access rules show that the operator wants it so.
func foreignServers(ctx context.Context, gatekeeper platform.Gatekeeper, policy access.Policy) Result {
	const check = "Who added the bot to its servers"
	workspaces, err := gatekeeper.Workspaces(ctx)
	if err != nil {
		return resultOf(check, err)
	}
	var foreign []string
	for _, workspace := range workspaces {
		if workspace.Foreign && policy.AdmitsWorkspace(workspace.ID) {
			foreign = append(foreign, workspace.ID)
		}
	}
	if len(foreign) == 0 {
		return resultOf(check, nil)
	}
	return Result{Failed, check, "the application is public and its owner is not in " + strings.Join(foreign, ", ") +
		", so nobody is answered there; " + gatekeeper.LetInAdvice(foreign...) + "; to keep a server out, list it in access.deny.servers"}
}
