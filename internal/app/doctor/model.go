package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/app/config"
	"github.com/parley/parley/internal/engine/ability"
	"github.com/parley/parley/internal/llm"
)

// modelTimeout leaves a local server time to load its model.
const modelTimeout = 2 * time.Minute

// modelKeys are what one model's settings are called.
type modelKeys struct{ group, url, key, name string }

func examineModels(settings config.Config) []examination {
	all := []examination{examineModel("The default model", settings.Model, modelKeys{"model", "OPENAI_BASE_URL", "OPENAI_API_KEY", "OPENAI_MODEL"})}
	if err := settings.CheckModel(); err != nil {
		all[0] = func(context.Context) []Result { return []Result{resultOf("The default model", err)} }
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Models)) {
		model := settings.Models[name]
		group := "models." + name
		keys := modelKeys{group, group + ".base_url", group + ".api_key", group + ".name"}
		if model.BaseURL == settings.Model.BaseURL && model.APIKey == settings.Model.APIKey {
			keys.url = "OPENAI_BASE_URL"
			keys.key = "OPENAI_API_KEY"
		}
		all = append(all, examineModel("The model "+name, model, keys))
	}
	return all
}

func examineModel(check string, model config.Model, keys modelKeys) examination {
	return func(ctx context.Context) []Result {
		// The options go with each request, so that one can be left out.
		options := llm.Options{Temperature: model.Temperature, TopP: model.TopP, MaxTokens: model.MaxTokens, ReasoningEffort: model.ReasoningEffort}
		bare := model
		bare.Temperature = nil
		bare.TopP = nil
		bare.ReasoningEffort = ""
		bare.Retries = 0
		client, err := app.NewModelClient(bare)
		if err != nil {
			return []Result{resultOf(check, fmt.Errorf("%w: check %s, %s and %s", err, keys.url, keys.key, keys.name))}
		}
		defer client.Close()
		t := &trial{client: client, keys: keys, options: options}
		if err := t.answers(ctx); err != nil {
			return []Result{resultOf(check, err)}
		}
		results := []Result{resultOf(check, nil), t.usesTool(ctx, check+"'s tools"), t.takesImage(ctx, check+"'s images")}
		for _, option := range t.refused {
			results = append(results, Result{Failed, check + "'s settings", fmt.Sprintf("%s Change or unset %s.%s.", ability.Feature(option).Refusal(), keys.group, option)})
		}
		if !t.counted {
			results = append(results, Result{Warned, check + "'s usage", "The server counts no tokens, so Parley estimates them, and cannot notice a cut prompt: set " + keys.group + ".context_window."})
		}
		ctx, cancel := context.WithTimeout(ctx, serviceTimeout)
		defer cancel()
		return append(results, keys.judgeWindow(check+"'s context window", model.ContextWindow, client.AskWindow(ctx)))
	}
}

// smallWindow is a size under which little of a thread or a file fits.
const smallWindow = 8192

func (k modelKeys) judgeWindow(check string, setting int, told llm.Window) Result {
	key := k.group + ".context_window"
	window := ability.Window{Tokens: told.Tokens, Source: ability.Server}
	switch {
	case told.Tokens > 0 && setting > told.Tokens:
		return Result{Failed, check, fmt.Sprintf("%s is %d, but the server lists %d tokens: lower or unset it", key, setting, told.Tokens)}
	case setting > 0:
		window = ability.Window{Tokens: setting, Source: ability.Setting}
	case told.Tokens == 0:
		return Result{Passed, check, "the server does not list it, so Parley finds it when a prompt is too long, unless " + key + " is set"}
	case told.Tokens < smallWindow:
		return Result{Warned, check, window.String() + ". Little of a long thread fits: raise it on the server, on Ollama with OLLAMA_CONTEXT_LENGTH."}
	}
	return Result{Passed, check, window.String()}
}

func (k modelKeys) fix(fault llm.Fault) string {
	return llm.Keys{Group: k.group, URL: k.url, Key: k.key, Name: k.name}.Fix(fault)
}
