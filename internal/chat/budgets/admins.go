package budgets

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/usage"
)

const (
	// A role's members are looked for among the heaviest users of the last days.
	likelyDays   = 30
	likelyPeople = 500
)

// workspacesOf returns those of a team's workspaces that this adapter serves.
func (w *Watcher) workspacesOf(team string) (workspaces []string) {
	members := []string{team}
	for _, member := range w.Gate.Teams[w.Gate.Teams.Name(team)] {
		members = append(members, locate.TeamKey(member))
	}
	own := w.Due.Queue.Installation().Workspace
	for _, member := range members {
		workspace, onPlatform := strings.CutPrefix(member, w.Gate.Adapter.Name()+":")
		if onPlatform && workspace != "" && (own == "" || own == workspace) && !slices.Contains(workspaces, workspace) {
			workspaces = append(workspaces, workspace)
		}
	}
	return workspaces
}

// queue gives each of a team's admins an entry. A repeat adds none. One admin who cannot
// be reached holds up no other.
func (w *Watcher) queue(ctx context.Context, team string, n notice, at time.Time) error {
	likely, err := w.likelyAdmins(ctx, team)
	if err != nil {
		return err
	}
	var failures error
	for _, workspace := range w.workspacesOf(team) {
		admins, err := w.Gate.AdminsToTell(ctx, workspace, likely)
		failures = errors.Join(failures, w.unlessRefused(err))
		if err == nil && len(admins) == 0 {
			w.Log.Warn("a budget is nearly used up, and no admin can be told; name one in access.admins", "workspace", workspace)
		}
		for _, admin := range admins {
			failures = errors.Join(failures, w.unlessRefused(w.queueFor(ctx, workspace, admin, n, at)))
		}
	}
	_, err = w.Due.Sweep(ctx)
	w.Wake()
	return errors.Join(failures, err)
}

func (w *Watcher) queueFor(ctx context.Context, workspace, admin string, n notice, at time.Time) error {
	place, err := w.Gate.Adapter.DirectOpener.OpenDirect(ctx, adapters.Place{Workspace: workspace}, admin)
	if err != nil {
		return err
	}
	return w.Due.PutNotice(ctx, adapters.Message{ID: "budgets-" + n.ID, Place: place, Author: adapters.Person{ID: admin}, Sent: at}, n.Text)
}

// unlessRefused logs a failure that no further try would mend, and returns any other.
func (w *Watcher) unlessRefused(err error) error {
	if reply.IsRefused(err) {
		w.Log.Error("an admin cannot be told of a budget", "error", err)
		return nil
	}
	return err
}

func (w *Watcher) likelyAdmins(ctx context.Context, team string) (people []string, err error) {
	if len(w.Gate.Policy.Admins) == 0 {
		return nil, nil
	}
	rows, err := w.Engine.Usage.Rows(ctx, likelyDays)
	for _, group := range usage.Summarize(usage.OfTeam(rows, team), usage.ByUser).Groups {
		if person, onPlatform := strings.CutPrefix(group.Keys[0], w.Gate.Adapter.Name()+":"); onPlatform && len(people) < likelyPeople {
			people = append(people, person)
		}
	}
	return people, err
}
