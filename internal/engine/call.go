package engine

import (
	"context"
	"errors"
	"time"

	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/llm"
)

// caller makes a turn's calls to the model, and counts their tokens.
type caller struct {
	engine *Engine
	ref    string
	// fallback may take over from model, once. It is nil if none may.
	model, fallback *model
	sending         *shrinker
	tools           *toolbox
	reader          *fileReader // the toolbox's read_file, or nil
	options         llm.Options
	output          output
	activity        activity
	// session has the prompt's files, and room is the memory for them.
	session string
	room    *room

	bill     bill
	streamed bool // any of the calls has given text
	silences int
	// refusedOptions are those that the model has refused in this turn.
	refusedOptions []llm.Option
	// readInPart is set if an answer stands although the server cut its prompt.
	readInPart bool
}

func (c *caller) close() {
	if c.model.unlisted {
		c.model.close()
	}
}

// call asks the model once, and again in another way for as long as that can help.
func (c *caller) call(ctx context.Context, tools []Tool) (llm.Reply, error) {
	defer c.activity.show("")
	limits, fitted, dropped := c.sending.limits, c.sending.fitted, c.sending.dropped
	for {
		request := c.request(tools)
		asked := c.model.Name
		reply, err := c.send(ctx, request)
		if failure, failed := errors.AsType[*llm.Error](err); failed && c.adapt(ctx, failure, request) {
			c.engine.config.Logger.Warn("asking again, another way", "ref", c.ref, "model", asked, "error", err)
			if err := c.load(ctx); err != nil {
				return llm.Reply{}, err
			}
			continue
		}
		if err != nil && reply.Text == "" { // leaving things out did not help, so they stay
			c.sending.limits = limits
			c.sending.fitted = fitted
			c.sending.dropped = dropped
		}
		if len(reply.ToolCalls) > 0 {
			c.bill.record() // the tools may take long, and a crash meanwhile would lose the call
		}
		return reply, err
	}
}

var errCutInSilence = &llm.Error{Fault: llm.Overflow, Network: "the server cut the prompt without an error"}

// send makes one request. An answer to a prompt that the server cut counts as an
// overflow, unless its text is out and cannot be taken back.
func (c *caller) send(ctx context.Context, request llm.Request) (llm.Reply, error) {
	c.output.beginCall(c.model.abilities.MayBeCut(request))
	defer c.output.release()
	c.activity.showAfter(patience, waitingForModel)
	reply, err := c.model.Streamer.Stream(ctx, request, c.relay())
	if ctx.Err() == nil {
		c.engine.noteCall(c.model, err)
	}
	c.bill.add(c.model, prompt.Billed(reply, err, func() int { return c.sending.prompt().Tokens() + prompt.ToolTokens(request.Tools) }))
	if err != nil {
		return reply, err
	}
	c.noteAbilities(ctx, request)
	if !c.wasCut(ctx, request, reply) {
		return reply, nil
	}
	if c.output.takeBack() {
		c.activity.show(askingWithLess)
		return llm.Reply{}, errCutInSilence
	}
	c.engine.config.Logger.Warn("the server cut the prompt, and its answer has been streamed", "ref", c.ref, "model", c.model.Name)
	c.readInPart = true
	reply.ToolCalls = nil // nothing is done on the strength of half a prompt
	return reply, nil
}

func (c *caller) request(tools []Tool) llm.Request {
	request := llm.Request{Messages: c.sending.prompt().Messages(), Options: c.options}
	if c.sending.whole.Raw {
		request.Options.Temperature = nil
		request.Options.TopP = nil
	}
	request.Options = c.model.optionsUnder(request.Options)
	for _, option := range c.refusedOptions {
		request.Options = request.Options.Without(option)
	}
	if !c.sending.withoutTools && c.model.takesTools() {
		for _, tool := range tools {
			if c.isNeeded(tool) {
				request.Tools = append(request.Tools, tool.ToolSpec)
			}
		}
	}
	return request
}

// isNeeded is false for read_file while the prompt has every file whole.
func (c *caller) isNeeded(tool Tool) bool {
	sent := c.sending.fitted.Prompt
	return c.reader == nil || tool.Name != readFileSpec.Name || sent.Reference.IsPartial() || c.reader.files.areMissingFrom(sent)
}

// relay passes one call's text on.
func (c *caller) relay() func(string) {
	began := time.Now()
	return func(delta string) {
		if !c.streamed {
			c.engine.Observer.FirstToken(c.model.label(), time.Since(began))
		}
		c.streamed = true
		c.output.write(delta)
		if !c.output.holding {
			c.activity.show("")
			c.activity.showAfter(patience, waitingForModel)
		}
	}
}
