// Package gate lets people in. Every turn and every command passes its one access
// check, and every command runs through RunCommand, however it arrived.
package gate

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/access"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/names"
	"github.com/parley/parley/internal/store/lease"
)

const (
	admitTimeout = 10 * time.Second
	// LookupTimeout bounds a lookup that a turn can do without.
	LookupTimeout = 2 * time.Second
	// CommandTimeout leaves forget-me the time to go through every session.
	CommandTimeout = 2 * time.Minute
)

// Gate guards one platform.
type Gate struct {
	Adapter *platform.Adapter
	Policy  access.Policy
	Teams   locate.Teams
	Library *library.Library
	Names   *names.Directory
	Runner  *command.Runner
	Log     *slog.Logger
	// IsStopped, if set, reports whether the adapter has stopped or its token is refused.
	IsStopped func() bool
	// All has the gate of each adapter that the bot serves, this one included.
	All []*Gate
}

// DeniedError says that a person was not let in. Cause is a refusal, or else the
// failure of a lookup.
type DeniedError struct{ Cause error }

func (e *DeniedError) Error() string { return e.Cause.Error() }

// Admit returns the location with the team that applies to this person there. Its
// error is a *DeniedError.
func (g *Gate) Admit(ctx context.Context, at locate.Location, person string) (locate.Location, access.Standing, error) {
	ctx, cancel := context.WithTimeout(ctx, admitTimeout)
	defer cancel()
	standing, err := g.Policy.Admit(ctx, g.Adapter.Directory, at.Place, person)
	if err == nil {
		err = g.settleFirstTeam(ctx, at.Team)
	}
	if err != nil {
		return at, standing, &DeniedError{err}
	}
	g.meet(ctx, at, person, standing)
	if slices.Contains(standing.Workspaces, at.Place.Workspace) {
		return at, standing, nil
	}
	// A direct conversation that is in no workspace has the team of its person. If
	// there are several, it has only the shared global items, which chat cannot change.
	at.Team = g.Teams.Of(at.Platform, standing.Workspaces[0])
	if slices.ContainsFunc(standing.Workspaces, func(id string) bool { return g.Teams.Of(at.Platform, id) != at.Team }) {
		at.Team = library.Global
		standing.Admin = false
	}
	return at, standing, nil
}

// Is returns access.Standing.Is for a person in a place, and looks nothing up until that is
// first called. The function is for one goroutine at a time.
func (g *Gate) Is(at locate.Location, person string) func(ctx context.Context, id string) (bool, error) {
	var standing access.Standing
	return func(ctx context.Context, id string) (bool, error) {
		ctx, cancel := context.WithTimeout(ctx, admitTimeout)
		defer cancel()
		if standing.Is == nil {
			admitted, err := g.Policy.Admit(ctx, g.Adapter.Directory, at.Place, person)
			if err != nil {
				return false, err
			}
			standing = admitted
		}
		return standing.Is(ctx, id)
	}
}

// Explain words a denial for the person, in Markdown.
func (g *Gate) Explain(denied *DeniedError) string {
	if refused, ok := refusal.From(denied.Cause); ok {
		return markdown.Escape(refused.Message)
	}
	ref := engine.NewRef()
	g.Log.Error("access could not be checked", "ref", ref, "error", denied)
	advice := "Please try again."
	if refused, ok := errors.AsType[*adapters.RefusedError](denied.Cause); ok {
		advice = markdown.Escape(refused.Reason)
	}
	return "I could not check whether I may work here for you, so I did nothing. " + advice + " (ref " + ref + ")"
}

// RunCommand admits the caller and runs a "!" command, a slash command, a button or a
// message action. It completes the request with the caller's name, team and standing.
// held is the session's lease if the command came through the queue, and else nil.
// The error is a *DeniedError, or says that the lease is lost.
func (g *Gate) RunCommand(ctx context.Context, request *command.Request, held *lease.Lease) (command.Result, error) {
	if err := g.admitCaller(ctx, request); err != nil {
		return command.Result{}, err
	}
	// A version records its author's name, in a direct conversation too.
	request.Caller.Name = cmp.Or(request.Caller.Name, request.Standing.PersonName)
	request.Caller = g.Named(ctx, request.At.Place, request.Caller)
	if held != nil {
		request.Queued = true
		if err := held.Check(ctx); err != nil {
			return command.Result{}, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, CommandTimeout)
	defer cancel()
	return g.Runner.Run(ctx, *request), nil
}

// Suggest completes an argument of a command. It offers nothing to someone who is not let in.
func (g *Gate) Suggest(ctx context.Context, request *command.Request, argument string, limit int) []string {
	if err := g.admitCaller(ctx, request); err != nil {
		return nil
	}
	return g.Runner.Suggest(ctx, *request, argument, limit)
}

func (g *Gate) admitCaller(ctx context.Context, request *command.Request) (err error) {
	request.Adapter = g.Adapter
	request.At, request.Standing, err = g.Admit(ctx, request.At, request.Caller.ID)
	return err
}

// Named fills in a person's name, on one line, where others share the place.
func (g *Gate) Named(ctx context.Context, place adapters.Place, person adapters.Person) adapters.Person {
	if person.Name == "" && !place.Direct {
		ctx, cancel := context.WithTimeout(ctx, LookupTimeout)
		defer cancel()
		profile, err := g.Adapter.Person(ctx, place, person.ID)
		if err != nil {
			g.Log.Warn("name lookup failed", "person", person.ID, "error", err)
		}
		person.Name = profile.Name
	}
	person.Name = strings.Join(strings.Fields(person.Name), " ")
	return person
}
