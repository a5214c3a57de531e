package slack

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters/internal/cache"
	"github.com/parley/parley/internal/platform"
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

// installation learns from Slack what the bot token belongs to.
type installation struct {
	api       *slackapi.Client
	agentView bool
	self      atomic.Pointer[identity] // nil until Slack has answered
	teams     *cache.Lookups[[]string] // of the organisation
}

func (in *installation) identify(ctx context.Context) (*identity, error) {
	if self := in.self.Load(); self != nil {
		return self, nil
	}
	reply, err := in.api.AuthTestContext(ctx)
	if err != nil || reply.UserID == "" {
		return nil, translate("auth.test", cmp.Or(err, errIncompleteReply))
	}
	self := &identity{workspace: cmp.Or(reply.TeamID, reply.EnterpriseID), enterprise: reply.EnterpriseID, user: reply.UserID, bot: reply.BotID, name: reply.User}
	self.title = reply.Team
	self.site = reply.URL
	self.agent = in.agentView
	in.self.Store(self)
	return self, nil
}

func (a *adapter) OwnName(ctx context.Context) (string, error) {
	self, err := a.installation.identify(ctx)
	if err != nil {
		return "", err
	}
	return self.name, nil
}

func (a *adapter) CheckToken(ctx context.Context) error {
	reply, err := a.api.AuthTestContext(ctx)
	if err == nil {
		a.installation.followRename(reply.Team)
	}
	err = translate("auth.test", err)
	if isBadToken(err) {
		return a.tokenDenied("bot", err, a.credentials.botTokenFix())
	}
	return err
}

// followRename takes the workspace's name from a check of the token, which costs no further call or scope.
func (in *installation) followRename(title string) {
	self := in.self.Load()
	if self == nil || title == "" || title == self.title {
		return
	}
	renamed := *self
	renamed.title = title
	in.self.CompareAndSwap(self, &renamed)
}

// tokenDenied is for an error that isBadToken accepts, whose code is one of a known few.
func (a *adapter) tokenDenied(kind string, err error, fix string) error {
	reason := fmt.Sprintf("the %s token was refused (%s): %s", kind, errorCode(err), fix)
	return fmt.Errorf("%s: %w", a.Label(), platform.DeniedError(reason))
}

func (a *adapter) Installation() platform.Installation {
	self := a.installation.self.Load()
	if self == nil {
		return platform.Installation{}
	}
	return platform.Installation{ID: self.user, Workspace: self.workspace}
}

// Workspaces gives the one that the token belongs to.
func (a *adapter) Workspaces(ctx context.Context) ([]platform.Workspace, error) {
	self, err := a.installation.identify(ctx)
	if err != nil {
		return nil, err
	}
	return []platform.Workspace{{ID: self.workspace, Name: self.title, Site: self.site}}, nil
}
