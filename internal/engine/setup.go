package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/text"
	"github.com/parley/parley/internal/tools"
	"github.com/parley/parley/internal/usage"
)

// Setup is what applies to the next turn of a thread.
type Setup struct {
	library.Choices
	Model ModelChoice
	// Account is what the turn is counted under.
	Account usage.Account
}

// Setup works out what would apply to a request in the viewed thread now. It reads only
// where the request is, and who asks.
func (e *Engine) Setup(ctx context.Context, view *session.View, request *Request) (*Setup, error) {
	at, person := request.At, request.Asker
	if at.Extent == locate.Named {
		at.Team = cmp.Or(at.Team, view.Head.Team)
	}
	picks := view.Head.Settings
	picks.Context = cmp.Or(view.ThreadHead.Context, picks.Context)
	setup := &Setup{}
	var err error
	setup.Choices, err = e.Library.Choose(ctx, library.Situation{
		Team: at.Team, Channel: at.Channel, Starter: cmp.Or(view.ThreadHead.Starter, person), Session: picks, Asker: request.whoAsks(),
	})
	if err != nil {
		return nil, err
	}
	if failure := setup.Context.Unchecked; failure != nil {
		e.config.Logger.Warn("a context's audience could not be checked", "person", person, "error", failure)
	}
	rules := modelRules{channelID: at.Place.Channel, binding: setup.Binding, sessionPick: picks.Model}
	if at.Extent == locate.Named {
		rules, err = e.modelRulesOutsideChat(ctx, at.Session, view.Head)
		if err != nil {
			return nil, err
		}
	}
	setup.Model = e.chooseModel(rules)
	setup.Account = usage.Account{Team: at.Team, Channel: at.Channel, Model: setup.Model.Name}
	countUnder(&setup.Account, setup.Context.Item)
	if person != "" && at.Extent != locate.Named {
		setup.Account.User = at.Platform + ":" + person
	}
	return setup, nil
}

// Sets returns what a context can name in its list of tools. It may be nil.
func (e *Engine) Sets() *tools.Registry { return e.config.ToolSets }

// whoAsks is the one who is held to a context's audience.
func (r *Request) whoAsks() library.Actor {
	switch {
	case r.Actor != nil:
		return *r.Actor
	case r.At.Extent == locate.Named || r.At.Platform == "":
		return library.Actor{Role: library.Operator}
	}
	author := library.Author{ID: r.At.Platform + ":" + r.Asker}
	return library.Actor{Author: author, Team: r.At.Team, Platform: r.At.Platform, Place: r.At.Place, Is: r.AskerIs}
}

// checkContext refuses a turn that may not run with the context that was chosen for it.
// It names no context that has an audience, since the asker may not see that.
func (e *Engine) checkContext(choice library.Choice, at locate.Location) error {
	switch {
	case choice.Unchecked != nil:
		return refusal.New(refusal.Forbidden, "I could not check whether you may use the context that applies here, so I did not answer. Please try again.")
	case choice.Withheld == library.ChannelLock:
		return refusal.New(refusal.Forbidden, "This channel is locked to a context whose audience you are not in, so I cannot answer you here. An admin can add you to it.")
	}
	return e.checkDefaultContext(choice, at)
}

// withheldNotice tells an asker that a pick did not apply to them. A default is passed over in silence.
func withheldNotice(choice library.Choice) string {
	if choice.Withheld != library.SessionPick && choice.Withheld != library.PersonalPick {
		return ""
	}
	return "You are not in the audience of the context that was picked here, so I answered without it."
}

// checkDefaultContext refuses a turn that falls to the configured default, if that names
// nothing: the model would answer without the instructions that the operator counts on.
// It is checked for each turn, since each team can have its own context of that name.
func (e *Engine) checkDefaultContext(choice library.Choice, at locate.Location) error {
	name := e.Library.DefaultContext
	if name == "" || choice.Rule != library.NoRule || !slices.Contains(choice.Missing, name) {
		return nil
	}
	remedy := "Create it, correct the setting or name another context."
	if at.Extent != locate.Named {
		remedy = "Whoever runs Parley needs to correct it. Until then, an admin can mention me with !context default NAME team."
	}
	return refusal.New(refusal.Invalid, "Nothing was sent to any model. The setting %s names the context %s, which does not exist. %s",
		cmp.Or(e.config.DefaultContextSetting, "default_context"), text.Quote(name), remedy)
}
