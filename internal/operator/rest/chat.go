package rest

import (
	"errors"
	"strings"

	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/manage"
)

const maxPrompts = 100

// vendor is Fabric's name for the one protocol that Parley's models speak.
const vendor = "OpenAI"

type (
	chatBody struct {
		Prompts     []promptBody `json:"prompts"`
		Language    string       `json:"language"`
		Temperature *float64     `json:"temperature"`
		TopP        float64      `json:"topP"`
	}
	promptBody struct {
		UserInput string            `json:"userInput"`
		Model     string            `json:"model"`
		Context   string            `json:"contextName"`
		Pattern   string            `json:"patternName"`
		Strategy  string            `json:"strategyName"`
		Session   string            `json:"sessionName"`
		Thread    string            `json:"threadName"`
		Variables map[string]string `json:"variables"`
	}
	modelsBody struct {
		Models  []string            `json:"models"`
		Vendors map[string][]string `json:"vendors"`
	}
)

// chats holds a token for each /chat request that is running.
type chats chan struct{}

func (running chats) serve(c *call) error {
	select {
	case running <- struct{}{}:
		defer func() { <-running }()
	default:
		return refusal.New(refusal.Limited, "Parley is at its limit of chats at once (turns.concurrency is %d). Try again soon.", cap(running))
	}
	body, err := readJSON[chatBody](c)
	if err != nil {
		return err
	}
	if len(body.Prompts) > maxPrompts {
		return refusal.New(refusal.TooLarge, "A request can have at most %d prompts.", maxPrompts)
	}
	if t := body.Temperature; t != nil && (*t < 0 || *t > 2) || body.TopP < 0 || body.TopP > 1 {
		return refusal.New(refusal.Invalid, "The temperature must be from 0 to 2, and topP from 0 to 1.")
	}
	if err := c.refuseSessionsThatNeedKey(body.Prompts); err != nil {
		return err
	}
	out := c.openStream()
	defer out.leave()
	for _, prompt := range body.Prompts {
		if c.ctx.Err() == nil {
			c.answer(out, body, prompt)
		} else {
			c.fail(out, c.ctx.Err())
		}
	}
	return nil
}

// refuseSessionsThatNeedKey must run before the stream opens, since the status is 200 from then on.
func (c *call) refuseSessionsThatNeedKey(prompts []promptBody) error {
	if !c.Operator.Actor.Keyless {
		return nil
	}
	for _, prompt := range prompts {
		_, err := c.Operator.Engine.Manage.Exists(c.ctx, c.Operator.Actor, c.Operator.At(prompt.Session, ""))
		if errors.Is(err, manage.ErrNeedsKey) {
			return err
		}
	}
	return nil
}

// answer streams one turn. Its last frame follows the commit, so a caller who has
// seen that can read the turn back.
func (c *call) answer(out *stream, body chatBody, prompt promptBody) {
	request, err := body.request(c.Operator.Team, prompt)
	if err != nil {
		c.fail(out, err)
		return
	}
	request.Actor = &c.Operator.Actor
	request.Operator = !c.Operator.Actor.Keyless
	request.Via = c.Operator.Actor.Author.ID
	request.OnText = out.content
	draft, err := c.Operator.Engine.Ask(c.ctx, request)
	if err != nil {
		c.fail(out, err)
		return
	}
	if used := draft.Usage; used.Tokens() > 0 {
		out.send(frame{Type: "usage", Usage: usageBody{Input: int(used.Input), Output: int(used.Output), Total: int(used.Tokens())}})
	}
	out.content("\n") // as Fabric ends every answer
	out.complete(draft.Turn.Notice, draft.SourcesLine)
}

func (c *call) fail(out *stream, err error) {
	_, message := c.explain(err)
	out.send(frame{Type: "error", Format: "plain", Content: "Error: " + message})
	out.complete("", "")
}

func (b chatBody) request(team string, prompt promptBody) (engine.Request, error) {
	request := engine.Request{
		At:      locate.Outside(team, prompt.Session, prompt.Thread),
		Input:   []session.Message{{Role: session.User, Text: prompt.UserInput}},
		Task:    session.Task{Pattern: prompt.Pattern, Variables: prompt.Variables},
		Context: prompt.Context, Strategy: prompt.Strategy, Model: prompt.Model,
		Options: llm.Options{Temperature: b.Temperature},
	}
	// Fabric's clients send these values to mean nothing in particular.
	if b.Language != "en" {
		request.Language = b.Language
	}
	if b.TopP != 0 {
		request.Options.TopP = &b.TopP
	}
	switch {
	case strings.TrimSpace(prompt.UserInput) == "" && prompt.Pattern == "" && prompt.Context == "":
		return request, refusal.New(refusal.Invalid, "There is nothing to answer. Give userInput, patternName or contextName.")
	case prompt.Thread != "" && prompt.Session == "":
		return request, refusal.New(refusal.Invalid, "A threadName needs a sessionName.")
	}
	return request, nil
}

func (c *call) listModels() error {
	names := c.Operator.ModelNames()
	return reply(c, modelsBody{Models: names, Vendors: map[string][]string{vendor: names}}, nil)
}
