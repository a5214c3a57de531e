package doctor

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/app/config"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/text"
)

const (
	picksCheck = "The models that channels and sessions have picked"
	// picksTimeout leaves time to read the head of every session.
	picksTimeout = 2 * time.Minute
	// maxNamedPicks is how many channels are named, and how many sessions.
	maxNamedPicks = 10
)

// examinePicks finds the places where nobody gets an answer, because their model is
// gone or not allowed. With the store open, it also checks the other settings that depend on the library.
func examinePicks(settings config.Config) examination {
	return func(ctx context.Context) []Result {
		opening, cancelOpening := context.WithTimeout(ctx, serviceTimeout)
		defer cancelOpening()
		a, err := app.OpenDry(opening, settings, slog.New(slog.DiscardHandler))
		if err != nil {
			return []Result{{Status: Skipped, Check: picksCheck, Detail: err.Error()}}
		}
		defer a.Close()
		ctx, cancel := context.WithTimeout(ctx, picksTimeout)
		defer cancel()
		var found unusablePicks
		if err := a.Engine.FindUnusablePicks(ctx, found.add); err != nil {
			return []Result{resultOf(picksCheck, err)}
		}
		return slices.Concat([]Result{found.result()}, unsharedItems(ctx, a), defaultContext(ctx, a.Engine.Library),
			contextLimits(ctx, a), serverTeams(ctx, a.Engine.Library, settings.MCP))
	}
}

// unusablePicks counts all that it is given, and names the first few of each kind.
type unusablePicks struct {
	channels, sessions int
	lines              []string
}

func (u *unusablePicks) add(pick engine.UnusablePick) {
	place := pick.Place
	if pick.Label != "" {
		place += " (#" + pick.Label + ")"
	}
	count := &u.channels
	line := "the pick of the channel " + place
	switch pick.Rule {
	case library.SessionPick:
		count = &u.sessions
		line = "the pick of the session " + place
	case library.ChannelLock:
		line = "the lock of the channel " + place
	}
	*count++
	if *count <= maxNamedPicks {
		u.lines = append(u.lines, line+": "+pick.Problem)
	}
}

func (u *unusablePicks) result() Result {
	total := u.channels + u.sessions
	if total == 0 {
		return Result{Status: Passed, Check: picksCheck}
	}
	lines := []string{"nothing is answered in " + text.Count(u.channels, "channel") + " and " + text.Count(u.sessions, "session")}
	lines = append(lines, u.lines...)
	if total > len(u.lines) {
		lines = append(lines, fmt.Sprintf("and %d more", total-len(u.lines)))
	}
	lines = append(lines,
		"Put the model back under models with that name, and in channels.<id>.models where a channel has that list.",
		"Or, in a channel, have an admin type !model use NAME or !model clear; for a lock, !model lock NAME or !model unlock.",
		"For a session, type !model use NAME or !model clear in its thread, or in parley chat --session ID.")
	return Result{Status: Failed, Check: picksCheck, Detail: strings.Join(lines, "\n")}
}

// unsharedItems says whom the operator's unshared items reach, if there are any. After a
// move from a test workspace to the real one, that is still the test workspace.
func unsharedItems(ctx context.Context, a *app.App) []Result {
	const check = "The operator's unshared items"
	shelf, err := a.Engine.Library.Shelf(ctx, library.Global)
	if err != nil {
		return []Result{resultOf(check, err)}
	}
	items := slices.Concat(shelf.List(library.Context), shelf.List(library.Pattern), shelf.List(library.Strategy))
	items = slices.DeleteFunc(items, func(item library.Item) bool { return !item.Unshared })
	if len(items) == 0 {
		return nil
	}
	return []Result{{Passed, check, fmt.Sprintf("%d in all, such as the %s %q. Each reaches %s.\n"+
		"Save one again with --team global to share it with every team, or with --team ID for one team.",
		len(items), items[0].Kind, items[0].Name, shelf.UnsharedReach(a.TeamLabeller(ctx)))}}
}
