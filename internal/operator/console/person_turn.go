package console

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/text"
)

var errNotApprover = refusal.New(refusal.Forbidden, "You are not among this tool's approvers, so the call was not run.")

// location is where the visitor's turns take place. A person's are in their team but in no
// channel, and count against their own limits as a turn in chat does.
func (v *visit) location(sessionName string) locate.Location {
	at := locate.Outside(v.Operator.Team, sessionName, "")
	if v.visitor != nil {
		at.Extent = locate.None
		at.Platform = v.visitor.Platform
		at.Place = v.Operator.Actor.Place
	}
	return at
}

// asVisitor makes a turn in the playground a person's own, if it is a person who asks.
func (v *visit) asVisitor(request *engine.Request) error {
	if v.isOperator() {
		return nil
	}
	if err := v.checkTrial(*request); err != nil {
		return err
	}
	actor := v.Operator.Actor
	request.At = v.location(request.At.Session)
	request.Operator = false
	request.Actor = &actor
	request.Asker = v.visitor.Person.ID
	request.AskerIs = actor.Is
	request.Setting.Platform = actor.Platform
	for i := range request.Input {
		request.Input[i].Author = adapters.Person{ID: request.Asker, Name: actor.Author.Name}
	}
	return nil
}

// checkTrial holds a person to the models that chat offers, and to the contexts that they may both edit and use.
// The playground shows a context's files, and lends its tools to any draft.
func (v *visit) checkTrial(request engine.Request) error {
	if request.Model != "" {
		if _, err := v.Operator.Engine.FindAmong(v.Operator.Engine.Models(locate.Location{}), request.Model); err != nil {
			return err
		}
	}
	if request.Context == "" && v.isAdmin() {
		return nil
	}
	editable, err := v.grantedContexts()
	if err != nil {
		return err
	}
	at := slices.IndexFunc(editable, func(item library.Item) bool { return item.Name == request.Context })
	if at < 0 && v.isAdmin() {
		return refusal.New(refusal.NotFound, "There is no context named %s.", text.Quote(request.Context))
	}
	if at < 0 {
		return refusal.New(refusal.Forbidden, "Pick one of the contexts that were granted to you.")
	}
	admitted, err := editable[at].Audience.Admits(v.ctx, v.Operator.Actor)
	if err == nil && !admitted {
		return refusal.New(refusal.Forbidden, "You are not in that context's audience here, so you can edit it but not try it.")
	}
	return err
}

// onlyFromApprovers lets a person decide only on the calls that they could decide in chat. A
// request can wait for hours, so an approval is checked again.
func (v *visit) onlyFromApprovers(ask engine.AskConsent, onRefusal func(why string)) engine.AskConsent {
	if v.isOperator() {
		return ask
	}
	return func(ctx context.Context, call session.ConsentRequest) (session.Decision, error) {
		var decision session.Decision
		err := v.checkApprover(ctx, call)
		if err == nil {
			decision, err = ask(ctx, call)
		}
		if err == nil && decision.Approved {
			err = v.checkApprover(ctx, call)
		}
		if errors.Is(err, errNotApprover) {
			onRefusal(errNotApprover.Error())
		}
		if err != nil {
			return session.Decision{}, err
		}
		decision.By.ID = v.visitor.Person.ID // as in chat
		return decision, nil
	}
}

func (v *visit) checkApprover(ctx context.Context, call session.ConsentRequest) error {
	actor, err := v.AdmitVisitor(ctx, *v.visitor)
	approvers := v.Operator.Engine.Approvers(call.Action)
	if err != nil || len(approvers) == 0 {
		return err
	}
	for _, id := range approvers {
		if is, err := actor.Is(ctx, id); is || err != nil {
			return err
		}
	}
	return errNotApprover
}

// grantedPicker is a grantee's menu of contexts. They must try one of theirs, so one is picked.
func (v *visit) grantedPicker() (picker, error) {
	granted, err := v.grantedContexts()
	menu := picker{Kind: library.Context, Picked: v.field(string(library.Context))}
	for _, item := range granted {
		menu.Names = append(menu.Names, item.Name)
		menu.Picked = cmp.Or(menu.Picked, item.Name)
	}
	return menu, err
}
