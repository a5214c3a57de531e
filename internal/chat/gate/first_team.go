package gate

import (
	"context"
	"fmt"
	"time"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/pause"
)

const (
	signInPoll = 50 * time.Millisecond
	// The pauses between counts while a platform is down, or the bot is in no workspace.
	firstRecount, longestRecount = time.Second, time.Minute
)

// RecordTeams counts the teams as soon as the bot has signed in, so that a silent team is
// known before another instance's team speaks. It returns once the first team is settled.
func (g *Gate) RecordTeams(ctx context.Context) {
	if g.Adapter.WorkspaceLister == nil || !g.awaitSignIn(ctx) {
		return
	}
	for wait := firstRecount; ; wait = min(2*wait, longestRecount) {
		briefly, cancel := context.WithTimeout(ctx, admitTimeout)
		err := g.settleFirstTeam(briefly, library.Global)
		cancel()
		if err != nil && ctx.Err() == nil {
			g.Log.Warn(cannotCount, "error", err)
		}
		if settled, _ := g.Library.FirstTeamSettled(ctx); settled || !pause.For(ctx, wait) {
			return
		}
	}
}

// awaitSignIn returns false if ctx ends first.
func (g *Gate) awaitSignIn(ctx context.Context) bool {
	for g.Adapter.Ready() != nil {
		if !pause.For(ctx, signInPoll) {
			return false
		}
	}
	return true
}

const cannotCount = "cannot count the teams, so the operator's unshared items reach none yet"

// settleFirstTeam tells the library which teams the bot serves. team is that of the person
// being let in, for a platform that lists no workspaces. Once settled, it costs nothing.
func (g *Gate) settleFirstTeam(ctx context.Context, team string) error {
	settled, err := g.Library.FirstTeamSettled(ctx)
	if settled || err != nil {
		return err
	}
	served, err := g.servedTeams(ctx)
	if err != nil {
		return fmt.Errorf("%w: %w", platform.ErrTryLater, err)
	}
	if g.Adapter.WorkspaceLister == nil {
		served = append(served, team)
	}
	for _, other := range g.All {
		if other == g {
			continue
		}
		if other.IsStopped != nil && other.IsStopped() {
			// It has been reported, and asking it again would slow every message here.
			return g.Library.NoteTeams(ctx, served)
		}
		briefly, cancel := context.WithTimeout(ctx, LookupTimeout)
		teams, err := other.servedTeams(briefly)
		cancel()
		if err != nil {
			// One platform's outage must not stop the other. The next count tries again.
			other.Log.Warn(cannotCount, "error", err)
			return g.Library.NoteTeams(ctx, served)
		}
		served = append(served, teams...)
	}
	return g.Library.SettleFirstTeam(ctx, served)
}

// servedTeams returns the team of each workspace that is let in on this platform.
func (g *Gate) servedTeams(ctx context.Context) ([]string, error) {
	if g.Adapter.WorkspaceLister == nil {
		return nil, nil
	}
	workspaces, err := g.Adapter.WorkspaceLister.Workspaces(ctx)
	if err != nil {
		return nil, fmt.Errorf("list workspaces: %w", err)
	}
	var teams []string
	for _, workspace := range workspaces {
		if !workspace.Foreign && g.Policy.AdmitsWorkspace(workspace.ID) {
			teams = append(teams, g.Teams.Of(g.Adapter.Name(), workspace.ID))
		}
	}
	return teams, nil
}
