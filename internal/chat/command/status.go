package command

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/text"
	"github.com/parley/parley/internal/tools"
)

// statusCommands report what applies, what was used and what became of a message.
type statusCommands struct {
	engine *engine.Engine
	teams  locate.Teams
}

func (h statusCommands) status(ctx context.Context, c *call) (Result, error) {
	// The status can quote the state, and tells how much was said.
	if _, err := h.engine.Manage.Open(ctx, c.actor(), c.at, 0); err != nil {
		return Result{}, err
	}
	setup, view, err := setupFor(ctx, h.engine, c)
	if err != nil {
		return Result{}, err
	}
	lines := []string{"**Context:** " + describeChoice(c, setup.Context, c.shownName)}
	if len(setup.Context.Item.Tools) > 0 && c.mayShow(setup.Context.Item) {
		lines = append(lines, "**Tools:** "+cmp.Or(codeList(setup.Context.Tools), "none")+"."+noteOnToolsThatAreOff(c, setup.Context))
	}
	if item := setup.Context.Item; item.FileCount > 0 && c.mayShow(item) {
		files, err := setup.Shelf.Files(ctx, item)
		if err != nil {
			return Result{}, err
		}
		lines = append(lines, "**Files:** "+firstFileNames(files))
	}
	if setup.Strategy.Rule != library.NoRule || len(setup.Strategy.Missing) > 0 {
		lines = append(lines, "**Strategy:** "+describeChoice(c, setup.Strategy, c.shownName))
	}
	lines = append(lines, "**Model:** "+describeModel(c, setup.Model))
	model := h.engine.ReportModel(ctx, setup.Model.Name)
	currency := h.engine.Usage.Currency
	if setup.Model.Problem == "" {
		lines = append(lines, "**Price:** "+markdown.Escape(currency.DescribePrice(model.Price)))
	}
	budgets, err := h.budgetLines(ctx, setup.Account)
	if err != nil {
		return Result{}, err
	}
	lines = append(lines, budgets...)
	if model.Window.Tokens > 0 {
		lines = append(lines, "**Window:** "+markdown.Escape(model.Window.String()))
	}
	if len(model.Refusals) > 0 {
		lines = append(lines, "**The model's limits:** "+markdown.Escape(strings.Join(model.Refusals, " ")))
	}
	if setup.Language != "" {
		lines = append(lines, "**Language:** "+markdown.Code(setup.Language))
	}
	if c.at.Extent == locate.None {
		lines = append(lines, "**Session:** each thread here has its own")
	} else {
		lines = append(lines, "**Session:** "+c.sessionInWords())
	}
	if misfit := describeMisfit(h.engine.Schema, c, view.Head); misfit != "" {
		lines = append(lines, "**State:** "+misfit)
	}
	if turn, _ := view.Unfinished(); turn != nil {
		if request, waits := turn.ConsentRequest(); waits {
			lines = append(lines, "**Waiting for approval:** "+markdown.Code(tools.ShowName(request.Tool()))+". Decide with "+c.typed("approve")+" or "+c.typed("deny")+".")
		}
	}
	if c.at.OpensThreads {
		return Result{Text: strings.Join(lines, "\n")}, nil
	}
	size, err := h.engine.MeasurePrompt(ctx, view, c.turnRequest())
	history := fmt.Sprintf("**History:** %s stored, of which the model sees %d", text.Count(storedTurns(view), "turn"), size.Turns)
	if size.Summarized > 0 {
		history += fmt.Sprintf(" and a summary of the first %d", size.Summarized)
	}
	prompt := fmt.Sprintf("**Prompt:** about %d of %d tokens", size.Tokens, size.Budget)
	if sending := model.Price.Charge(llm.Usage{Input: size.Tokens, Estimated: true}); sending.Priced > 0 {
		prompt += ", " + markdown.Escape(currency.Describe(sending))
	}
	lines = append(lines, history, prompt)
	if len(size.Omitted) > 0 {
		lines = append(lines, "**Left out:** "+markdown.Escape(strings.Join(size.Omitted, " ")))
	}
	if len(size.Doubts) > 0 {
		lines = append(lines, "**May be misread:** "+markdown.Escape(strings.Join(size.Doubts, " ")))
	}
	return Result{Text: strings.Join(lines, "\n")}, err
}

// firstFileNames keeps the status short, however many files a context has.
func firstFileNames(files []library.File) string {
	const most = 10
	var names []string
	for _, file := range files[:min(len(files), most)] {
		names = append(names, file.Name)
	}
	if more := len(files) - most; more > 0 {
		return fmt.Sprintf("%s and %d more", codeList(names), more)
	}
	return codeList(names)
}

func (h statusCommands) why(ctx context.Context, c *call) (Result, error) {
	explanation, place, err := outcome.Explain(ctx, h.engine.Queue, []adapters.Adapter{c.request.Adapter.Adapter}, c.args["link"])
	if err == nil && place.Workspace != "" && h.teams.Of(c.at.Platform, place.Workspace) != c.at.Team {
		err = refusal.New(refusal.Forbidden, "That message is in another team.")
	}
	return Result{Text: markdown.Escape(explanation)}, err
}
