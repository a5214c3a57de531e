package engine

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/parley/parley/internal/engine/ability"
	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/usage"
)

// budgetFor is the configured budget, or what the model's window leaves beside the tools
// and the answer if that is less.
func (e *Engine) budgetFor(m *model, tools []Tool, options llm.Options) int {
	window := m.abilities.Window()
	if window.Tokens == 0 {
		return e.config.Budget.Tokens
	}
	var specs []llm.ToolSpec
	if m.takesTools() {
		for _, tool := range tools {
			specs = append(specs, tool.ToolSpec)
		}
	}
	room := window.ForPrompt(cmp.Or(options.MaxTokens, m.options.MaxTokens))
	return min(e.config.Budget.Tokens, max(room-prompt.ToolTokens(specs), room/4))
}

// fitWindow lowers the prompt's budget to the model's window, and reports whether that made
// the prompt smaller.
func (c *caller) fitWindow() bool {
	budget := c.engine.budgetFor(c.model, c.tools.offered, c.options)
	if c.reader != nil {
		c.reader.limit = min(c.reader.limit, excerptLimit(budget))
	}
	return c.sending.keepTo(budget)
}

// learnWindow waits for the server to tell its window only if the prompt may depend on it.
// Otherwise a chat asks in the background, for its later turns.
func (c *caller) learnWindow(ctx context.Context) {
	e, abilities := c.engine, c.model.abilities
	isLarge := c.sending.fitted.Tokens() >= ability.SmallPrompt
	switch {
	case !abilities.IsDue():
	case c.sending.whole.Chat && !c.model.unlisted && (!isLarge || abilities.Window().Tokens > 0):
		e.lookups.Go(func() { abilities.AskIfDue(e.alive) })
	case isLarge:
		abilities.AskIfDue(ctx)
		c.fitWindow()
	}
}

// refit follows a prompt that was too long, and reports whether there is a shorter one.
// counted is the server's count of the whole prompt, or 0.
func (c *caller) refit(counted int) bool {
	refused := c.sending.prompt()
	shorter := c.fitWindow()
	if window := c.model.abilities.Window(); counted > 0 && window.Tokens > 0 {
		// This thread's text may cost more tokens than estimated.
		room := window.ForPrompt(cmp.Or(c.options.MaxTokens, c.model.options.MaxTokens))
		shorter = c.sending.keepTo(refused.Tokens()*room/counted) || shorter
	}
	if !shorter {
		return c.sending.shrink(llm.Overflow, false)
	}
	c.sending.noteOverflow(refused)
	c.sending.dropped = overCapacity
	return true
}

// wasCut reports whether the server read only part of a request that it answered.
func (c *caller) wasCut(ctx context.Context, request llm.Request, reply llm.Reply) bool {
	return c.engine.wasCut(ctx, c.model, request, reply, &c.bill)
}

// wasCut may send a probe, whose tokens go on the bill.
func (e *Engine) wasCut(ctx context.Context, m *model, request llm.Request, reply llm.Reply, bill *bill) bool {
	m.abilities.AskIfLoaded(ctx)
	if !m.abilities.Suspects(request, reply.Usage.Input) {
		return false
	}
	probed, err := m.Streamer.Stream(ctx, ability.Probe(request), nil)
	bill.add(m, prompt.Billed(probed, err, func() int { return prompt.Measure(request).Text }))
	if err == nil {
		return m.abilities.Judge(ctx, request, reply.Usage.Input, probed.Usage.Input)
	}
	if ctx.Err() != nil {
		return false
	}
	e.config.Logger.Warn("could not check that the model read the whole prompt", "model", m.label(), "error", err)
	if window := m.abilities.Window(); window.Tokens > 0 && m.abilities.MayBeCut(request) {
		return prompt.Measure(request).Text > window.Tokens
	}
	if failure, ok := errors.AsType[*llm.Error](err); ok && (failure.Fault == llm.Rejected || failure.Fault == llm.Overflow) {
		m.abilities.NoteWhole(ctx, request, reply.Usage.Input) // or every turn would send a probe in vain
	}
	return false
}

// ModelReport is what is known of a model, for people to read.
type ModelReport struct {
	Name   string
	Window ability.Window
	Price  usage.Price
	// Refusals has a sentence for each thing that cannot be used with the model.
	Refusals []string
	// Trouble is set if this instance's latest call failed.
	Trouble *Trouble
}

// ReportModels reports on every model, the default first.
func (e *Engine) ReportModels(ctx context.Context) []ModelReport {
	reports := make([]ModelReport, len(e.models))
	var asking sync.WaitGroup
	for i, m := range e.models {
		asking.Go(func() { reports[i] = e.ReportModel(ctx, m.Name) })
	}
	asking.Wait()
	return reports
}

// ReportModel gives the same report on every instance, but for Trouble. It may ask the model's server for its window.
func (e *Engine) ReportModel(ctx context.Context, name string) ModelReport {
	report := ModelReport{Name: name}
	m := e.modelNamed(name)
	if m == nil {
		return report
	}
	m.abilities.Load(ctx)
	m.abilities.AskIfDue(ctx)
	report.Price = m.Price
	report.Trouble = m.trouble.Load()
	report.Window = m.abilities.Window()
	for _, feature := range m.abilities.Refused() {
		report.Refusals = append(report.Refusals, feature.Refusal())
	}
	return report
}
