package engine

import (
	"context"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/tools"
)

// Trial makes a turn a test of one context. That context applies whatever is picked or locked,
// no strategy or language does, and no call runs that needs consent or may change something.
// The caller has held the asker to the context's audience.
type Trial struct {
	Context library.Item
	// Channel, if set, is where the question first was asked. Its lock and its list of models apply too.
	Channel string
}

func (e *Engine) setUpTrial(ctx context.Context, p *plan) (err error) {
	item := p.request.Trial.Context
	p.view.ThreadHead.Context = item.Ref()
	if p.setup, err = e.Setup(ctx, &p.view, &p.request); err != nil {
		return err
	}
	choice := library.Choice{Item: item, Rule: library.SessionPick}
	if !item.NeedsDefault() || p.setup.Context.Item.ID == item.ID && !p.setup.Context.LacksTools() {
		choice.Tools = item.Tools
	} else if p.setup.Context.Item.ID == item.ID {
		choice.Tools = p.setup.Context.Tools
	}
	p.setup.Context = choice
	p.setup.Strategy = library.Choice{}
	p.setup.Language = ""
	countUnder(&p.setup.Account, item)
	p.setup.Account.Limited = true
	p.setup.Model, err = e.modelOfTrial(ctx, p.request, p.setup.Model)
	return err
}

// modelOfTrial returns a choice that both the place of the run and the question's own channel allow.
func (e *Engine) modelOfTrial(ctx context.Context, request Request, here ModelChoice) (ModelChoice, error) {
	if request.Trial.Channel == "" {
		return here, nil
	}
	rules, err := e.modelRulesOutsideChat(ctx, request.Trial.Channel, session.Head{Team: request.At.Team})
	if err != nil {
		return here, err
	}
	there := e.chooseModel(rules)
	_, allowedHere := byName(here.Allowed, there.Name)
	switch {
	case !there.Locked() && !there.listed:
		return here, nil
	case there.Problem != "":
		return here, refusal.New(refusal.Forbidden, "Nothing was sent to any model: in the channel that this question comes from, %s.", there.Problem)
	case !allowedHere || here.Locked() && here.Name != there.Name:
		return here, refusal.New(refusal.Forbidden, "Nothing was sent to any model: this question comes from a channel that is held to another model than this one is. Run the checks somewhere else.")
	case here.Locked():
		return here, nil
	}
	// No fallback may stand in, since the two places need not allow the same ones.
	if !there.Locked() {
		there.Rule = library.ChannelDefault
	}
	return there, nil
}

// onlyHarmless makes each call that may change something need consent, which a trial cannot get.
// The tool stays on offer, so that the model is sent what it would be in earnest.
func onlyHarmless(tool tools.Tool) tools.Tool {
	guarded := tool
	guarded.ConsentIf = func(call tools.Call) bool { return !tool.MayRepeat(call) }
	return guarded
}
