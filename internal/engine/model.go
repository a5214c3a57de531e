package engine

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/locate"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

// DefaultModel is the name of the model that needs none.
const DefaultModel = "default"

// toolsMemory is how long a model that refused tools is not offered any.
const toolsMemory = time.Hour

// ModelConfig is a model, under the name that people pick it by.
type ModelConfig struct {
	Name string
	llm.Config
	// Streamer, if set, answers in place of a client made from Config.
	Streamer Streamer
}

// Streamer asks a model, as llm.Client does.
type Streamer interface {
	Stream(ctx context.Context, request llm.Request, onText func(delta string)) (llm.Reply, error)
}

// Model names a model: Name for people, and ID for its server.
type Model struct{ Name, ID string }

// ModelChoice is the model that applies, and why.
type ModelChoice struct {
	Model
	Rule library.Rule
	// Missing is a model that was picked and is no longer allowed.
	Missing string
}

type model struct {
	ModelConfig
	refusedTools atomic.Int64 // when, in Unix seconds
}

func newModel(config ModelConfig) (*model, error) {
	if config.Streamer == nil && config.BaseURL != "" && config.Model != "" {
		client, err := llm.New(config.Config)
		if err != nil {
			return nil, fmt.Errorf("model %s: %w", config.Name, err)
		}
		config.Streamer = client
	}
	return &model{ModelConfig: config}, nil
}

func (m *model) close() {
	if client, ok := m.Streamer.(*llm.Client); ok {
		client.Close()
	}
}

func (m *model) takesTools() bool {
	return time.Since(time.Unix(m.refusedTools.Load(), 0)) > toolsMemory
}

// HasModel reports whether the default model can be asked.
func (e *Engine) HasModel() bool { return e.models[0].Streamer != nil }

// Models lists the models allowed in a place, its default first.
func (e *Engine) Models(at locate.Location) []Model {
	var models []Model
	for _, name := range e.config.ChannelModels[at.Place.Channel] {
		if m := e.modelNamed(name); m != nil {
			models = append(models, Model{m.Name, m.Model})
		}
	}
	if models == nil {
		for _, m := range e.models {
			models = append(models, Model{m.Name, m.Model})
		}
	}
	return models
}

// FindModel looks up a model allowed in a place, by its name or else its ID.
func (e *Engine) FindModel(at locate.Location, name string) (Model, error) {
	models := e.Models(at)
	var names []string
	for _, m := range models {
		if text.Fold(m.Name) == text.Fold(name) {
			return m, nil
		}
		names = append(names, m.Name)
	}
	if i := slices.IndexFunc(models, func(m Model) bool { return text.Fold(m.ID) == text.Fold(name) }); i >= 0 {
		return models[i], nil
	}
	return Model{}, refusal.New(refusal.NotFound, "There is no model named %s here. Pick %s.", text.Quote(name), text.Either(names))
}

func (e *Engine) modelNamed(name string) *model {
	for _, m := range e.models {
		if text.Fold(m.Name) == text.Fold(name) {
			return m
		}
	}
	return nil
}

func (e *Engine) chooseModel(at locate.Location, sessionPick, channelPick string) ModelChoice {
	choice := ModelChoice{Model: e.Models(at)[0], Rule: library.ConfiguredDefault}
	for rule, name := range []string{library.SessionPick: sessionPick, library.ChannelDefault: channelPick} {
		if name == "" {
			continue
		}
		if m, err := e.FindModel(at, name); err == nil {
			choice.Model, choice.Rule = m, library.Rule(rule)
			break
		}
		choice.Missing = name
	}
	return choice
}

// requestedModel is the model that an operator or a program names. A name that is
// not configured is taken to be another model on the default's server, and the
// caller must then close it.
func (e *Engine) requestedModel(at locate.Location, name string) (m *model, temporary bool, err error) {
	if found, err := e.FindModel(at, name); err == nil {
		return e.modelNamed(found.Name), false, nil
	}
	config := ModelConfig{Name: name, Config: e.models[0].Config}
	config.Model = name
	m, err = newModel(config)
	return m, true, err
}

// fallbackFor returns the model that may take over from m in a place, or nil. A
// channel's list of models decides where its text may go, so it binds here too.
func (e *Engine) fallbackFor(at locate.Location, m *model) *model {
	if e.config.Fallback == "" {
		return nil
	}
	found, err := e.FindModel(at, e.config.Fallback)
	if err != nil || found.Name == m.Name || e.modelNamed(found.Name).Streamer == nil {
		return nil
	}
	return e.modelNamed(found.Name)
}
