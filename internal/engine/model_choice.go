package engine

import (
	"context"
	"slices"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/text"
)

// ModelChoice is the model that applies, and why. A model decides where text goes,
// so one that is picked and cannot be used is never replaced by another.
type ModelChoice struct {
	// Model is zero if Problem is set.
	Model
	Rule library.Rule
	// Problem says why no model may be asked, such as that the picked one is gone.
	Problem string
	// Allowed are the models that the settings allow here, the default first.
	Allowed []Model
	// listed is set if the settings name this channel's models.
	listed bool
}

// Locked reports whether the channel's lock decides.
func (c ModelChoice) Locked() bool { return c.Rule == library.ChannelLock }

// modelRules is all that has a say in a session's model.
type modelRules struct {
	// channelID is the platform's ID of the channel, if there is one.
	channelID   string
	binding     library.Binding
	sessionPick string
}

// modelRulesOutsideChat holds a chat session to the rules of its channel, whichever
// front end continues it and whichever team's library that uses.
func (e *Engine) modelRulesOutsideChat(ctx context.Context, id string, head session.Head) (modelRules, error) {
	rules := modelRules{sessionPick: head.Settings.Model}
	origin, fromChat := locate.Origin(id, head)
	if !fromChat {
		return rules, nil
	}
	rules.channelID = origin.ID
	// A Go program does not know which teams are joined, but the session names its own.
	teams := []string{e.config.Teams.Of(origin.Platform, origin.Workspace), head.Team}
	for _, team := range slices.Compact(teams) {
		shelf, err := e.Library.Shelf(ctx, team)
		if err != nil {
			return rules, err
		}
		rules.binding = shelf.Channels()[origin.Key()]
		if rules.binding.ModelLock != "" || rules.binding.Model != "" {
			break
		}
	}
	return rules, nil
}

func (e *Engine) chooseModel(rules modelRules) ModelChoice {
	choice := ModelChoice{Allowed: e.allowedIn(rules.channelID), listed: len(e.config.ChannelModels[rules.channelID]) > 0}
	var name string
	switch {
	case rules.binding.ModelLock != "":
		choice.Rule = library.ChannelLock
		name = rules.binding.ModelLock
	case rules.sessionPick != "":
		choice.Rule = library.SessionPick
		name = rules.sessionPick
	case rules.binding.Model != "":
		choice.Rule = library.ChannelDefault
		name = rules.binding.Model
	case len(choice.Allowed) > 0:
		choice.Rule = library.ConfiguredDefault
		name = choice.Allowed[0].Name
	default:
		choice.Rule = library.ConfiguredDefault
		choice.Problem = "none of the models that are allowed in this channel is set up"
		return choice
	}
	// Only the name counts here: another model's ID may be the same word.
	found, allowed := byName(choice.Allowed, name)
	switch {
	case allowed:
		choice.Model = found
	case e.modelNamed(name) == nil:
		choice.Problem = "the model " + text.Quote(name) + " is no longer set up"
	default:
		choice.Problem = "the model " + text.Quote(name) + " is no longer allowed in this channel"
	}
	return choice
}

// Trouble says, in whole sentences, why no model may be asked at a place and how to
// go on. It is empty if one may.
func (c ModelChoice) Trouble(at locate.Location) string {
	if c.Problem == "" {
		return ""
	}
	inChannel := "mention me with"
	inSession := inChannel
	switch at.Extent {
	case locate.Named:
		inChannel = "mention the bot with"
		inSession = "run parley chat --session " + text.Quote(at.Session) + " and type"
	case locate.Direct:
		inSession = "type"
	}
	choices := " NAME can be " + text.Either(namesOf(c.Allowed)) + "."
	switch {
	case len(c.Allowed) == 0:
		return "No model can be asked: " + c.Problem + ". Whoever runs Parley needs to correct this channel's list of models."
	case c.Rule == library.ChannelLock:
		return "The channel is locked to one model, and " + c.Problem + ". " +
			"To go on, an admin can " + inChannel + " !model lock NAME or !model unlock in the channel." + choices
	case c.Rule == library.ChannelDefault:
		return "A model is picked for the channel, and " + c.Problem + ". " +
			"To go on, an admin can " + inChannel + " !model use NAME or !model clear at the channel's top level." + choices
	}
	return "A model is picked for this conversation, and " + c.Problem + ". " +
		"To go on, " + inSession + " !model use NAME or !model clear." + choices
}

// modelFor settles which model a request goes to, or refuses it.
func (e *Engine) modelFor(request *Request, choice ModelChoice) (*model, error) {
	const unsent = "Nothing was sent to any model. "
	if choice.Problem != "" {
		e.config.Logger.Warn("no model may be asked; parley doctor lists where", "ref", request.Turn, "problem", choice.Problem)
		return nil, refusal.New(refusal.Forbidden, unsent+"%s", choice.Trouble(request.At))
	}
	if request.Model == "" {
		return e.modelNamed(choice.Name), nil
	}
	found, err := e.FindAmong(choice.Allowed, request.Model)
	// With several servers, an unknown name may be one that another server's model had.
	severalServers := slices.ContainsFunc(e.models, func(m *model) bool { return m.Config.BaseURL != e.models[0].Config.BaseURL })
	switch {
	case choice.Locked() && found.Name != choice.Name && text.Fold(request.Model) != text.Fold(choice.ID):
		return nil, refusal.New(refusal.Forbidden, unsent+"This session's channel is locked to the model %s.", text.Quote(choice.Name))
	case choice.Locked():
		return e.modelNamed(choice.Name), nil
	case err == nil:
		return e.modelNamed(found.Name), nil
	case severalServers || choice.listed || choice.Name != e.models[0].Name:
		return nil, refusal.New(refusal.Forbidden, unsent+"%s", err)
	}
	// The name is taken for that of another model on the default's server.
	config := e.models[0].Config
	config.Model = request.Model
	config.Options = e.models[0].options
	return e.newModel(ModelConfig{Name: request.Model, Config: config, unlisted: true})
}

// fallbackFor returns the model that may take over from a request's own, or nil. It
// stands in only for a model that nobody chose, and only where it is allowed.
func (e *Engine) fallbackFor(request *Request, choice ModelChoice) *model {
	found, allowed := byName(choice.Allowed, e.config.Fallback)
	if request.Model != "" || choice.Rule != library.ConfiguredDefault || !allowed || found.Name == choice.Name {
		return nil
	}
	if spare := e.modelNamed(found.Name); spare.Streamer != nil {
		return spare
	}
	return nil
}
