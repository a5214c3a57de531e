package engine

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/tools"
)

// newToolbox gathers a turn's tools: the engine's, the request's, read_file, and then those of
// the context that applies. What the context names in vain is added to the plan's omissions.
func (e *Engine) newToolbox(ctx context.Context, p *plan, reader *fileReader, record *journal) (*toolbox, error) {
	offered := p.request.Tools
	if p.request.At.Session != "" && !p.request.Raw {
		offered = slices.Concat(e.config.Tools, offered)
	}
	if reader != nil {
		offered = append(slices.Clip(offered), reader.tool())
	}
	if err := CheckTools(offered); err != nil {
		return nil, err
	}
	record.prepare(p)
	t := &toolbox{engine: e, offered: offered, journal: record, request: p.request, history: p.view.Tail, hasReader: reader != nil}
	t.results = resultBudget{turn: p.request.Turn, omit: record.omit}
	for _, message := range record.live.Messages {
		if message.Action != "" {
			t.results.used += len(message.Text)
		}
	}
	if len(p.setup.Context.Tools) == 0 || p.request.Raw {
		return t, nil
	}
	return t, t.offerSets(ctx, p)
}

func (t *toolbox) offerSets(ctx context.Context, p *plan) error {
	at, team := p.request.At, p.setup.Account.Team
	want := tools.Want{List: p.setup.Context.Tools, Team: team, Operator: p.request.Operator}
	want.Keyless = p.request.Actor != nil && p.request.Actor.Keyless
	for _, tool := range t.offered {
		want.Taken = append(want.Taken, tool.Name)
	}
	offer, err := t.engine.config.ToolSets.Resolve(ctx, want)
	if err != nil {
		return err
	}
	t.offered = slices.Clip(t.offered)
	for _, tool := range offer.Tools {
		if p.request.Trial != nil {
			tool = onlyHarmless(tool)
		}
		t.offered = append(t.offered, t.adopt(tool))
	}
	for _, gap := range offer.Gaps {
		omission := session.Omission{Key: gap.Key(), Text: gap.Text(), Passing: true}
		p.request.Omitted = append(slices.Clip(p.request.Omitted), omission)
		p.prompt.Omitted = append(slices.Clip(p.prompt.Omitted), omission)
	}
	t.call = tools.Call{Team: team, Written: writtenByPeople(p.view.Tail, p.request)}
	if p.request.Asker != "" {
		t.call.Platform = at.Platform
		t.call.Place = at.Place
		t.call.Zone = p.request.Zone
		t.call.Person = t.journal.live.Progress.Asker
	}
	return nil
}

// adopt makes a set's tool one of the engine's.
func (t *toolbox) adopt(tool tools.Tool) Tool {
	run := func(ctx context.Context, use ToolUse) (ToolResult, error) {
		result, err := tool.Run(ctx, t.callWith(use.Arguments))
		if err == nil || tools.WasNotSent(err) {
			return ToolResult{Text: result.Text, IsError: result.IsError, Images: result.Images, Cut: result.Cut}, err
		}
		if _, isShowable := errors.AsType[*tools.Failure](err); !isShowable {
			err = tools.OutcomeUnknown("it gave no result")
		}
		return ToolResult{}, cutOffError{err}
	}
	return Tool{ToolSpec: llm.ToolSpec{Name: tool.ModelName, Description: tool.Description, Schema: tool.Schema}, Run: run, Rule: &tool}
}

func (t *toolbox) callWith(arguments json.RawMessage) tools.Call {
	call := t.call
	call.Arguments = arguments
	return call
}

func writtenByPeople(history []session.Turn, request Request) (written []string) {
	for _, turn := range append(slices.Clip(history), session.Turn{Messages: request.Input, Task: request.Task}) {
		// The question of a pattern that is run on one message is a copy of that message.
		copiesMachine := !turn.Task.OnThread && slices.ContainsFunc(turn.Task.Sources, isByMachine)
		for _, message := range turn.Given() {
			isPersons := message.Role == session.User && !isByMachine(message) && (message.Heard || !copiesMachine)
			if isPersons && message.Text != "" {
				written = append(written, message.Text)
			}
		}
	}
	return written
}

func isByMachine(m session.Message) bool { return m.FromBot || m.FromApp }

// toolOmissions is what the model lacked of its tools and their results, beyond what the request knew.
func (c *caller) toolOmissions() (omitted []session.Omission) {
	t := c.tools
	for _, omission := range t.journal.live.Progress.Omitted {
		if !hasKey(t.request.Omitted, omission.Key) {
			omitted = append(omitted, omission)
		}
	}
	if c.sending.limits.NoImages && hasImage(t.journal.live.Messages) {
		omitted = append(omitted, session.Omission{Key: "result-images:" + c.ref, Text: "This model cannot read images, so I did not see those that the tools returned.", Passing: true})
	}
	isOfSet := func(tool Tool) bool { return tool.Rule != nil && tool.Rule.Set != "" }
	if (c.sending.withoutTools || !c.model.takesTools()) && slices.ContainsFunc(t.offered, isOfSet) {
		omitted = append(omitted, session.Omission{Key: "tools:model", Text: "This model takes no tools, so I answered without this context's.", Passing: true})
	}
	return omitted
}
