package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/parley/parley/internal/engine/ability"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/text"
	"github.com/parley/parley/internal/usage"
)

// DefaultModel is the name of the model that needs none.
const DefaultModel = "default"

// ModelConfig is a model, under the name that people pick it by.
type ModelConfig struct {
	Name   string
	Config llm.Config
	// ContextWindow is the tokens that the model takes, with its answer. If it is 0, the engine finds out.
	ContextWindow int
	// Price applies to this model alone.
	Price usage.Price
	// Streamer, if set, answers in place of a client made from Config.
	Streamer Streamer
	// unlisted marks a model that the settings lack, made for one turn.
	unlisted bool
}

// Streamer asks a model, as llm.Client does.
type Streamer interface {
	Stream(ctx context.Context, request llm.Request, onText func(delta string)) (llm.Reply, error)
}

// Model names a model: Name for people, and ID for its server.
type Model struct{ Name, ID string }

type model struct {
	ModelConfig
	// options are the settings' own. They are taken out of Config, so that a request can go without one.
	options   llm.Options
	abilities *ability.Tracker
	trouble   atomic.Pointer[Trouble]
}

func (e *Engine) newModel(config ModelConfig) (*model, error) {
	m := &model{ModelConfig: config, options: config.Config.Options}
	m.Config.Options = llm.Options{}
	if m.Streamer == nil && m.Config.BaseURL != "" && m.Config.Model != "" {
		client, err := llm.New(m.Config)
		if err != nil {
			return nil, fmt.Errorf("model %s: %w", m.Name, err)
		}
		m.Streamer = client
	}
	// A change to any of these settings makes what was known of the model void.
	identity, err := json.Marshal(struct {
		BaseURL, Model string
		API            llm.API
		Options        llm.Options
	}{m.Config.BaseURL, m.Config.Model, m.Config.API, m.options})
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", m.Name, err)
	}
	tracked := ability.Config{Key: fmt.Sprintf("%x", sha256.Sum256(identity)), Setting: m.ContextWindow, Logger: e.config.Logger.With("model", m.label())}
	if !m.unlisted { // the store must not grow with the names that callers give
		tracked.Records = e.config.Backend.Records()
	}
	if server, ok := m.Streamer.(ability.WindowAsker); ok && !e.config.DryRun {
		tracked.Server = server
	}
	m.abilities = ability.NewTracker(tracked)
	return m, nil
}

// optionsUnder returns a request's own options, and for the rest those of the settings that the model takes.
func (m *model) optionsUnder(own llm.Options) llm.Options {
	set := m.options
	for _, option := range ability.Options() {
		if !m.abilities.Takes(ability.Feature(option)) {
			set = set.Without(option)
		}
	}
	own.Temperature = cmp.Or(own.Temperature, set.Temperature)
	own.TopP = cmp.Or(own.TopP, set.TopP)
	own.MaxTokens = cmp.Or(own.MaxTokens, set.MaxTokens)
	own.ReasoningEffort = cmp.Or(own.ReasoningEffort, set.ReasoningEffort)
	return own
}

func (m *model) close() {
	if client, ok := m.Streamer.(*llm.Client); ok {
		client.Close()
	}
}

// label names the model in metrics, which must not grow with the names that callers give.
func (m *model) label() string {
	if m.unlisted {
		return "other"
	}
	return m.Name
}

func (m *model) takesTools() bool { return m.abilities.Takes(ability.Tools) }

// HasModel reports whether the default model can be asked.
func (e *Engine) HasModel() bool { return e.models[0].Streamer != nil }

// Models lists the models that the settings allow in a place, its default first.
func (e *Engine) Models(at locate.Location) []Model { return e.allowedIn(at.Place.Channel) }

// allowedIn is empty for a channel whose list names no model that is set up.
func (e *Engine) allowedIn(channelID string) []Model {
	var allowed []Model
	listed := e.config.ChannelModels[channelID]
	if len(listed) == 0 {
		for _, m := range e.models {
			allowed = append(allowed, Model{m.Name, m.Config.Model})
		}
	}
	for _, name := range listed {
		if m := e.modelNamed(name); m != nil {
			allowed = append(allowed, Model{m.Name, m.Config.Model})
		}
	}
	return allowed
}

// FindAmong looks up what someone typed, by name or else by ID. The name of a model
// that is not allowed never stands for another model that has it as its ID.
func (e *Engine) FindAmong(allowed []Model, typed string) (Model, error) {
	if found, ok := byName(allowed, typed); ok {
		return found, nil
	}
	i := slices.IndexFunc(allowed, func(m Model) bool { return text.Fold(m.ID) == text.Fold(typed) })
	if i >= 0 && e.modelNamed(typed) == nil {
		return allowed[i], nil
	}
	if len(allowed) == 0 {
		return Model{}, refusal.New(refusal.NotFound, "There is no model named %s here, nor any other.", text.Quote(typed))
	}
	return Model{}, refusal.New(refusal.NotFound, "There is no model named %s here. Pick %s.", text.Quote(typed), text.Either(namesOf(allowed)))
}

func byName(models []Model, name string) (Model, bool) {
	for _, m := range models {
		if text.Fold(m.Name) == text.Fold(name) {
			return m, true
		}
	}
	return Model{}, false
}

func namesOf(models []Model) []string {
	var names []string
	for _, m := range models {
		names = append(names, m.Name)
	}
	return names
}

func (e *Engine) modelNamed(name string) *model {
	for _, m := range e.models {
		if text.Fold(m.Name) == text.Fold(name) {
			return m
		}
	}
	return nil
}
