package discord

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/parley/parley/internal/health"
)

// contentFlags show the Message Content intent, of a verified application and of any other.
const contentFlags = 1<<18 | 1<<19

func (a *adapter) Examine(ctx context.Context) []health.Finding {
	token := health.Finding{Check: "Discord's bot token"}
	application, err := fetch[applicationInfo](ctx, a.rest, "/applications/@me")
	if err != nil {
		token.Problem = problemOf(err)
		return []health.Finding{token}
	}
	intent := health.Finding{Check: "Discord's Message Content intent"}
	if application.Flags&contentFlags == 0 {
		intent.Problem = "it is off: " + intentFix
	}
	findings := []health.Finding{
		token, intent,
		{Check: "Discord's servers", Problem: a.examineServers(ctx)},
		{Check: "Discord's allowance of logins", Problem: a.examineLogins(ctx)},
	}
	if a.config.PublicKey != "" || application.Endpoint != "" {
		findings = append(findings, health.Finding{Check: "Discord's public key", Problem: a.examinePublicKey(application)})
	}
	return findings
}

func (a *adapter) examinePublicKey(application applicationInfo) string {
	switch {
	case a.config.PublicKey == "":
		return "it is not set, and the application sends its commands to an Interactions Endpoint URL: remove that URL, or " + publicKeyFix
	case !strings.EqualFold(a.config.PublicKey, application.PublicKey):
		return "it is not that of the bot token's application: " + publicKeyFix
	}
	return ""
}

func (a *adapter) examineServers(ctx context.Context) string {
	switch servers, err := a.known.joinedServers(ctx); {
	case err != nil:
		return problemOf(err)
	case len(servers) == 0:
		return "the bot is in no server: open the link that `parley discord invite` prints"
	}
	return ""
}

func (a *adapter) examineLogins(ctx context.Context) string {
	offer, err := a.gatewayOffer(ctx)
	if err != nil {
		return problemOf(err)
	}
	if limit := offer.SessionStartLimit; limit.Remaining < max(limit.MaxConcurrency, 1) {
		return fmt.Sprintf("it is used up for the next %s: stop whatever keeps restarting with this DISCORD_BOT_TOKEN",
			(time.Duration(limit.ResetAfter) * time.Millisecond).Round(time.Second))
	}
	return ""
}

func problemOf(err error) string {
	if statusOf(err) == http.StatusUnauthorized {
		return "Discord refused it: " + tokenFix
	}
	return fmt.Sprintf("the check failed (%v): see that this machine can reach Discord, or DISCORD_API_URL if that is set", err)
}
