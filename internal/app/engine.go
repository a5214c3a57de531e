package app

import (
	"cmp"
	"maps"
	"slices"

	"github.com/parley/parley/configs"
	"github.com/parley/parley/internal/app/config"
	"github.com/parley/parley/internal/document"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/session/state"
)

func (a *App) newEngine() (*engine.Engine, error) {
	c := a.Config
	setup := engine.Config{
		Backend:       a.Backend,
		Logger:        a.Logger,
		DryRun:        a.dryRun,
		Observer:      a.metrics,
		Models:        []engine.ModelConfig{engineModel(engine.DefaultModel, c.Model)},
		Fallback:      c.FallbackModel,
		ChannelModels: map[string][]string{},
		Teams:         a.Teams,
		ToolSets:      a.Tools,
		ToolRounds:    c.Turns.ToolRounds,
		ToolTimeout:   c.Turns.ToolTimeout,
		Budget:        prompt.Budget{Messages: c.History.MaxMessages, Tokens: c.History.MaxTokens},
		Summaries:     c.History.Summary,
		Lease:         c.Turns.Lease,
		Timeout:       c.Turns.Timeout,
		Limits:        c.Limits,
		Currency:      c.Currency,
	}
	for _, name := range slices.Sorted(maps.Keys(c.Models)) {
		setup.Models = append(setup.Models, engineModel(name, c.Models[name]))
	}
	for id, channel := range c.Channels {
		setup.ChannelModels[id] = channel.Models
	}
	var err error
	if setup.Library, err = library.New(a.Backend.Records(), configs.Starters()); err != nil {
		return nil, err
	}
	setup.Library.DefaultContext = c.DefaultContext
	setup.Library.Extract = document.ReadFunc(a.files.Read).ForContext
	setup.Library.HasJoined = func(team string) bool {
		joined, err := a.Teams.Find(team)
		return err == nil && joined != team
	}
	if setup.Schema, err = state.Parse([]byte(cmp.Or(string(c.State.Schema), state.DefaultSchema))); err != nil {
		return nil, err
	}
	if c.State.Tool {
		tool, err := engine.StateTool(setup.Schema)
		if err != nil {
			return nil, err
		}
		setup.Tools = []engine.Tool{tool}
	}
	return engine.New(setup)
}

func engineModel(name string, model config.Model) engine.ModelConfig {
	return engine.ModelConfig{Name: name, Config: modelConfig(model), ContextWindow: model.ContextWindow, Price: model.Price}
}

func modelConfig(model config.Model) llm.Config {
	return llm.Config{
		BaseURL:         model.BaseURL,
		APIKey:          model.APIKey.Reveal(),
		Model:           model.Name,
		AzureAPIVersion: model.AzureAPIVersion,
		API:             llm.API(model.API),
		TokenField:      model.TokenField,
		Retries:         model.Retries,
		Stall:           model.StallTimeout,
		MaxBytes:        model.MaxAnswerKiB << 10,
		Options: llm.Options{
			Temperature: model.Temperature, TopP: model.TopP, MaxTokens: model.MaxTokens, ReasoningEffort: model.ReasoningEffort,
		},
	}
}

// NewModelClient returns a client of one model, which the caller must close.
func NewModelClient(model config.Model) (*llm.Client, error) { return llm.New(modelConfig(model)) }
