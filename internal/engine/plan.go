package engine

import (
	"cmp"
	"context"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/locate"
	"github.com/parley/parley/internal/prompt"
	"github.com/parley/parley/internal/session"
)

// Request is one turn to answer.
type Request struct {
	// At says where. With no session, nothing is read or stored.
	At locate.Location
	// Turn is the turn's ID, the same in every attempt. Ask makes one if it is empty.
	Turn  string
	Input []session.Message
	// Context, if set, names a context that the session picks from this turn on.
	Context string
	// OnText, if set, is given the answer as it streams. It must not block long.
	OnText func(delta string)
}

// asker is the ID of the person who opened the turn.
func (r Request) asker() string {
	if len(r.Input) == 0 {
		return ""
	}
	return r.Input[0].Author.ID
}

// Setup is what applies to the next turn of a thread.
type Setup struct {
	Context library.Choice
	Model   string
	History []session.Turn
}

// Setup works out what would apply if person asked in the viewed thread now.
func (e *Engine) Setup(ctx context.Context, at locate.Location, view session.View, person string) (Setup, error) {
	choice, err := e.Library.Choose(ctx, library.Situation{
		Team:    cmp.Or(at.Team, view.Head.Team),
		Channel: at.Channel,
		Starter: cmp.Or(view.Own.Starter, person),
		Session: view.Head.Settings.Context,
		Default: e.config.DefaultContext,
	})
	return Setup{Context: choice, Model: e.config.Model.Model, History: prompt.Window(view.Tail, e.config.MaxMessages)}, err
}

// plan is a turn that is ready to send.
type plan struct {
	Setup
	prompt prompt.Prompt
	picked library.Ref // the request's own pick of context, if any
}

func (e *Engine) plan(ctx context.Context, view session.View, request Request) (p plan, err error) {
	if request.Context != "" {
		shelf, err := e.Library.Shelf(ctx, cmp.Or(request.At.Team, view.Head.Team))
		if err != nil {
			return p, err
		}
		item, err := shelf.Find(library.Context, request.Context)
		if err != nil {
			return p, err
		}
		p.picked, view.Head.Settings.Context = item.Ref(), item.Ref()
	}
	if p.Setup, err = e.Setup(ctx, request.At, view, request.asker()); err != nil {
		return p, err
	}
	p.prompt = prompt.Prompt{History: p.History, Current: request.Input, NameSpeakers: !request.At.Place.Direct}
	if p.Context.Rule != library.NoRule {
		p.prompt.Context, err = p.Context.Shelf.Text(ctx, p.Context.Item)
	}
	return p, err
}

func (p plan) request() llm.Request { return llm.Request{Messages: p.prompt.Messages()} }

// DryRun returns the JSON that the request would send. It stores nothing.
func (e *Engine) DryRun(ctx context.Context, request Request) ([]byte, error) {
	var view session.View
	if request.At.Session != "" {
		var err error
		if view, err = e.Read(ctx, request.At.Address); err != nil {
			return nil, err
		}
	}
	p, err := e.plan(ctx, view, request)
	if err != nil {
		return nil, err
	}
	return llm.Body(e.config.Model, p.request())
}
