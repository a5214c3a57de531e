package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/engine/reference"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/library/pattern"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
)

// plan is a turn's prompt, and what it was built from. Nothing changes it afterwards.
type plan struct {
	// For a retry, request has the last question, and view ends just before it.
	request Request
	view    session.View
	retry   *retry

	setup *Setup
	// picked is the context that the request names, if any.
	picked library.Ref
	// prompt has all of the turn and none of thread, until prompt.Fit joins them.
	prompt prompt.Prompt
	thread prompt.Thread
	// files are the context's.
	files reference.Set
}

// buildPrompt asks no model and loads no files.
func (e *Engine) buildPrompt(ctx context.Context, view *session.View, request *Request) (p *plan, err error) {
	p = &plan{request: *request, view: *view}
	head := view.Head
	if request.Retry {
		if err := p.rewind(e.Schema); err != nil {
			return nil, err
		}
		head.State = p.retry.stateBefore
	}
	if err := e.chooseItems(ctx, p); err != nil {
		return nil, err
	}
	p.prompt = prompt.Prompt{
		Language:     cmp.Or(request.Language, p.setup.Language),
		State:        e.StateOf(head),
		Current:      slices.Clone(p.request.Input),
		NameSpeakers: !request.At.Place.Direct,
		Raw:          request.Raw,
		Chat:         request.isChat(),
		Setting:      request.Setting,
		Omitted:      p.request.Omitted,
	}
	if err := p.addInstructions(ctx); err != nil {
		return nil, err
	}
	if err := p.addPattern(ctx, e.config.Budget); err != nil {
		return nil, err
	}
	p.thread, err = e.threadFor(ctx, p)
	return p, err
}

// chooseItems works out the plan's setup, with the request's own context and strategy.
func (e *Engine) chooseItems(ctx context.Context, p *plan) (err error) {
	request := &p.request
	if request.Trial != nil {
		return e.setUpTrial(ctx, p)
	}
	if request.Context != "" {
		if err := e.pickContext(ctx, p); err != nil {
			return err
		}
	}
	p.setup, err = e.Setup(ctx, &p.view, request)
	if err != nil || request.Strategy == "" {
		return err
	}
	item, err := p.setup.Shelf.Find(library.Strategy, request.Strategy)
	p.setup.Strategy = library.Choice{Item: item, Rule: library.SessionPick}
	return err
}

// pickContext gives the plan's thread the context that its request names.
func (e *Engine) pickContext(ctx context.Context, p *plan) error {
	shelf, err := e.Library.Shelf(ctx, cmp.Or(p.request.At.Team, p.view.Head.Team))
	if err != nil {
		return err
	}
	item, err := shelf.SeenBy(ctx, p.request.whoAsks()).Find(library.Context, p.request.Context)
	if err != nil {
		return err
	}
	p.picked = item.Ref()
	p.view.ThreadHead.Context = p.picked
	p.view.ThreadHead.System = ""
	return nil
}

// addInstructions adds the strategy, and the system prompt or else the context.
func (p *plan) addInstructions(ctx context.Context) (err error) {
	if system := cmp.Or(p.request.System, p.view.ThreadHead.System); system != "" {
		p.prompt.Context = system
		p.setup.Context = library.Choice{}
		if p.request.Trial == nil { // judging an answer counts under the context that gave it
			p.setup.Account.Context = ""
		}
	} else if p.request.UnsavedContext != "" {
		p.prompt.Context = p.request.UnsavedContext
	} else if p.prompt.Context, err = p.textOf(ctx, p.setup.Context); err != nil {
		return err
	}
	p.prompt.Strategy = p.request.UnsavedStrategy
	if p.prompt.Strategy == "" {
		p.prompt.Strategy, err = p.textOf(ctx, p.setup.Strategy)
	}
	return err
}

func (p *plan) textOf(ctx context.Context, choice library.Choice) (string, error) {
	if choice.Rule == library.NoRule {
		return "", nil
	}
	return p.setup.Shelf.Text(ctx, choice.Item)
}

func (p *plan) addPattern(ctx context.Context, budget prompt.Budget) error {
	body := p.request.UnsavedPattern
	if name := p.request.Task.Pattern; name != "" {
		item, err := p.setup.Shelf.Find(library.Pattern, name)
		if err != nil {
			return err
		}
		if body, err = p.setup.Shelf.Text(ctx, item); err != nil {
			return err
		}
	} else if body == "" {
		return nil
	}
	input := p.request.text()
	if p.request.Task.OnThread {
		input = p.request.Subject
		if input == "" {
			input = p.storedSubject(budget)
		}
		if input == "" {
			return refusal.New(refusal.Invalid, "Nothing has been said here yet to apply the pattern to.")
		}
		p.askInstead(input)
		p.prompt.Subject = input
	}
	expanded, err := pattern.Expand(body, input, p.request.Task.Variables)
	if input == "" && !slices.ContainsFunc(p.request.Input, func(m session.Message) bool { return len(m.Files) > 0 }) {
		// Servers want a user's message last, and with no input the pattern is the question.
		p.askInstead(expanded)
	} else {
		p.prompt.Pattern = expanded
	}
	return err
}

// askInstead makes a text the whole question, at the time of the one that it replaces.
func (p *plan) askInstead(text string) {
	question := session.Message{Role: session.User, Text: text}
	if input := p.request.Input; len(input) > 0 {
		question.Sent = input[len(input)-1].Sent
	}
	p.prompt.Current = []session.Message{question}
}

// threadFor returns the history that a plan's prompt draws on.
func (e *Engine) threadFor(ctx context.Context, p *plan) (prompt.Thread, error) {
	view := p.view
	if p.request.Task.OnThread { // there the thread is the pattern's input
		return prompt.Thread{View: session.View{Length: view.Length, ThreadHead: session.Thread{Expired: view.Length}}}, nil
	}
	thread := prompt.Thread{View: view, Above: p.request.Above}
	switch {
	case !p.request.isChat() || p.request.At.Place.Thread == "" || view.Length == 0:
	case len(view.Tail) == view.Length:
		thread.Opening = &view.Tail[0]
	case view.ThreadHead.Summary.Text == "": // with a summary, it is not worth a read in each turn
		first, err := e.Sessions.Range(ctx, view.Address, 0, 1)
		if err != nil || len(first) == 0 {
			return thread, err
		}
		thread.Opening = &first[0]
	}
	return thread, nil
}

// storedSubject is the session's history, for a pattern on a thread that has no other text.
func (p *plan) storedSubject(budget prompt.Budget) string {
	view := p.view
	view.ThreadHead = session.Thread{Expired: view.ThreadHead.Expired}
	fitted := prompt.Fit(prompt.Prompt{}, prompt.Thread{View: view}, prompt.Limits{Budget: budget})
	hasFiles := func(turn session.Turn) bool {
		return slices.ContainsFunc(turn.Messages, func(m session.Message) bool { return len(m.Files) > 0 })
	}
	if slices.ContainsFunc(fitted.History, hasFiles) {
		p.request.OmitFilesOfSubject()
	}
	p.prompt.Omitted = slices.Concat(p.request.Omitted, fitted.Omitted)
	return transcript(fitted.History)
}

func transcript(turns []session.Turn) string {
	var out strings.Builder
	for _, turn := range turns {
		out.WriteString(turn.Transcript())
	}
	return out.String()
}
