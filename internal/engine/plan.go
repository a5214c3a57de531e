package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/locate"
	"github.com/parley/parley/internal/pattern"
	"github.com/parley/parley/internal/prompt"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/state"
	"github.com/parley/parley/internal/usage"
)

// Setup is what applies to the next turn of a thread.
type Setup struct {
	library.Choices
	Model ModelChoice
	// Account is what the turn is counted under.
	Account usage.Account
}

// Setup works out what would apply if person asked in the viewed thread now.
func (e *Engine) Setup(ctx context.Context, at locate.Location, view session.View, person string) (Setup, error) {
	if at.Extent == locate.Named {
		at.Team = cmp.Or(at.Team, view.Head.Team)
	}
	picks := view.Head.Settings
	picks.Context = cmp.Or(view.Own.Context, picks.Context)
	choices, err := e.Library.Choose(ctx, library.Situation{
		Team: at.Team, Channel: at.Channel, Starter: cmp.Or(view.Own.Starter, person), Session: picks, Default: e.config.DefaultContext,
	})
	setup := Setup{Choices: choices, Model: e.chooseModel(at, picks.Model, choices.ChannelModel)}
	setup.Account = usage.Account{Team: at.Team, Channel: at.Channel, Context: choices.Context.Item.Name, Model: setup.Model.Name}
	if person != "" && at.Extent != locate.Named {
		setup.Account.User = at.Platform + ":" + person
	}
	return setup, err
}

// plan is a turn on its way: first ready to send, then with what came of it.
type plan struct {
	*Engine
	Request
	setup  Setup
	view   session.View
	prompt prompt.Prompt
	model  *model
	tools  []Tool
	// temporary is a model that was made for this turn.
	temporary *model
	// picked is the request's own pick of context, if any.
	picked library.Ref
	// replaced is the turn that a retry takes the place of.
	replaced *session.Mark
	replaces string
	// before is the state that the turn starts from.
	before json.RawMessage

	exchange
}

// newPlan returns a plan, which the caller must close.
func (e *Engine) newPlan(ctx context.Context, view session.View, request Request) (*plan, error) {
	p := &plan{Engine: e, Request: request, view: view, before: view.Head.State}
	for _, step := range []func(context.Context) error{p.rewind, p.choose, p.writeSystem, p.applyPattern, p.fillHistory, p.equip} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *plan) close() {
	if p.temporary != nil {
		p.temporary.close()
	}
}

// rewind takes a retry back to just before the last question.
func (p *plan) rewind(context.Context) error {
	if !p.Retry {
		return nil
	}
	last, position := p.view.LastAsked()
	if last == nil {
		return refusal.New(refusal.NotFound, "There is no question here to answer again.")
	}
	p.Input, p.Task = last.Input(), last.Task
	p.replaced, p.replaces = &session.Mark{Turn: last.ID, Position: position}, last.Entry
	p.view.Tail, p.view.Length = p.view.Tail[:len(p.view.Tail)-(p.view.Length-position)], position
	if undo := p.view.Own.Undo; undo.Turn == last.ID {
		p.before = state.Revert(p.before, undo.Before, undo.After)
	}
	if p.view.Own.Summary.Through > position {
		p.view.Own.Summary = session.Summary{}
	}
	return nil
}

func (p *plan) choose(ctx context.Context) (err error) {
	if p.Context != "" {
		shelf, err := p.Library.Shelf(ctx, cmp.Or(p.At.Team, p.view.Head.Team))
		if err != nil {
			return err
		}
		item, err := shelf.Find(library.Context, p.Context)
		if err != nil {
			return err
		}
		p.picked, p.view.Own.Context, p.view.Own.System = item.Ref(), item.Ref(), ""
	}
	if p.setup, err = p.Setup(ctx, p.At, p.view, p.Asker); err != nil {
		return err
	}
	if p.Strategy != "" {
		p.setup.Strategy = library.Choice{Rule: library.SessionPick}
		p.setup.Strategy.Item, err = p.setup.Shelf.Find(library.Strategy, p.Strategy)
	}
	return err
}

func (p *plan) writeSystem(ctx context.Context) (err error) {
	p.prompt = prompt.Prompt{
		Context:      cmp.Or(p.System, p.view.Own.System),
		Language:     cmp.Or(p.Language, p.setup.Language),
		State:        p.StateOf(session.Head{State: p.before}),
		Current:      slices.Clone(p.Input),
		NameSpeakers: !p.At.Place.Direct,
		Raw:          p.Raw,
	}
	p.state = p.prompt.State
	if p.prompt.Context != "" {
		p.setup.Context, p.setup.Account.Context = library.Choice{}, ""
	} else if p.prompt.Context, err = p.textOf(ctx, p.setup.Context); err != nil {
		return err
	}
	p.prompt.Strategy, err = p.textOf(ctx, p.setup.Strategy)
	return err
}

func (p *plan) textOf(ctx context.Context, choice library.Choice) (string, error) {
	if choice.Rule == library.NoRule {
		return "", nil
	}
	return p.setup.Shelf.Text(ctx, choice.Item)
}

func (p *plan) applyPattern(ctx context.Context) error {
	if p.Task.Pattern == "" {
		return nil
	}
	item, err := p.setup.Shelf.Find(library.Pattern, p.Task.Pattern)
	if err != nil {
		return err
	}
	body, err := p.setup.Shelf.Text(ctx, item)
	if err != nil {
		return err
	}
	input := p.text()
	if p.Task.OnThread {
		if input = cmp.Or(p.Subject, transcript(prompt.Window(p.view.Tail, p.config.Budget))); input == "" {
			return refusal.New(refusal.Invalid, "Nothing has been said here yet to apply the pattern to.")
		}
		p.prompt.Current = []session.Message{{Role: session.User, Text: input}}
	}
	p.prompt.Pattern, err = pattern.Expand(body, input, p.Task.Variables)
	return err
}

func transcript(turns []session.Turn) string {
	var out strings.Builder
	for _, turn := range turns {
		out.WriteString(turn.Transcript())
	}
	return out.String()
}

// fillHistory gives the history whatever of the budget the rest has left.
func (p *plan) fillHistory(ctx context.Context) error {
	if p.Task.OnThread {
		return nil
	}
	budget := p.config.Budget
	p.prompt.Summary = p.view.Own.Summary.Text
	budget.Tokens -= p.prompt.Tokens()
	barred := min(max(p.view.Own.From-(p.view.Length-len(p.view.Tail)), 0), len(p.view.Tail))
	p.prompt.History = prompt.Window(p.view.Tail[barred:], budget)
	if p.windowStart() == 0 {
		p.prompt.Summary = ""
	}
	for _, turn := range append(slices.Clip(p.prompt.History), session.Turn{Messages: p.prompt.Current}) {
		for i := range turn.Messages {
			files := slices.Clone(turn.Messages[i].Files)
			for j := range files {
				var err error
				if files[j].Content, err = p.Sessions.Content(ctx, p.At.Session, files[j]); err != nil {
					return err
				}
			}
			turn.Messages[i].Files = files
		}
	}
	return nil
}

// windowStart is the position before which the prompt lacks answered turns.
func (p *plan) windowStart() int {
	start, shown := p.view.Length, len(p.prompt.History)
	for _, turn := range slices.Backward(p.view.Tail) {
		if turn.Outcome == session.Answered {
			if shown--; shown < 0 {
				break
			}
		}
		start--
	}
	return start
}

func (p *plan) equip(context.Context) (err error) {
	if p.tools = p.Request.Tools; p.At.Session != "" && !p.Raw {
		p.tools = slices.Concat(p.config.Tools, p.tools)
	}
	if p.Model == "" {
		p.model = p.modelNamed(p.setup.Model.Name)
		return nil
	}
	var temporary bool
	if p.model, temporary, err = p.requestedModel(p.At, p.Model); temporary {
		p.temporary = p.model
	}
	return err
}

func (p *plan) request(withTools bool) llm.Request {
	request := llm.Request{Messages: p.prompt.Messages(), Options: p.Options}
	if p.Raw {
		request.Options.Temperature, request.Options.TopP = nil, nil
	}
	if withTools && p.model.takesTools() {
		for _, tool := range p.tools {
			request.Tools = append(request.Tools, tool.ToolSpec)
		}
	}
	return request
}

// DryRun returns the JSON that the request would send. It stores nothing.
func (e *Engine) DryRun(ctx context.Context, request Request) ([]byte, error) {
	var view session.View
	if request.At.Session != "" {
		var err error
		if view, err = e.Read(ctx, request.At.Address); err != nil {
			return nil, err
		}
	}
	return e.Body(ctx, view, request)
}

// Body returns the JSON that Answer would send first.
func (e *Engine) Body(ctx context.Context, view session.View, request Request) ([]byte, error) {
	p, err := e.newPlan(ctx, view, request)
	if err != nil {
		return nil, err
	}
	defer p.close()
	return llm.Body(p.model.Config, p.request(true))
}

// Sight is how much of a thread the model would see.
type Sight struct {
	Turns int
	// Summarized counts the first turns that a summary stands in for.
	Summarized int
	// Tokens is an estimate, and Budget its bound.
	Tokens, Budget int
}

// Sight measures the prompt of a thread's next turn, less its question.
func (e *Engine) Sight(ctx context.Context, at locate.Location, view session.View, person string) (Sight, error) {
	p, err := e.newPlan(ctx, view, Request{At: at, Chat: Chat{Asker: person}})
	if err != nil {
		return Sight{}, err
	}
	sight := Sight{Turns: len(p.prompt.History), Tokens: p.prompt.Tokens(), Budget: e.config.Budget.Tokens}
	if p.prompt.Summary != "" {
		sight.Summarized = view.Own.Summary.Through
	}
	return sight, nil
}
