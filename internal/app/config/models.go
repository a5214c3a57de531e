package config

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/parley/parley/internal/text"
	"github.com/parley/parley/internal/usage"
)

const (
	defaultModel = "default"
	openAIURL    = "https://api.openai.com/v1"
)

// Model describes an OpenAI-compatible server and how to ask it.
type Model struct {
	BaseURL         string        `key:"base_url" env:"OPENAI_BASE_URL" form:"model-url"`
	APIKey          Secret        `key:"api_key" env:"OPENAI_API_KEY"`
	Name            string        `key:"name" env:"OPENAI_MODEL"`
	API             string        `key:"api" oneof:"chat_completions,responses"`
	Temperature     *float64      `key:"temperature" max:"2"`
	TopP            *float64      `key:"top_p" max:"1"`
	MaxTokens       int           `key:"max_tokens" max:"10000000"`
	ContextWindow   int           `key:"context_window" max:"100000000"`
	TokenField      string        `key:"token_field" oneof:"max_tokens,max_completion_tokens"`
	ReasoningEffort string        `key:"reasoning_effort" form:"word"`
	AzureAPIVersion string        `key:"azure_api_version" form:"word"`
	Retries         int           `key:"retries" max:"10" default:"3"`
	StallTimeout    time.Duration `key:"stall_timeout" min:"100ms" max:"24h" default:"2m"`
	MaxAnswerKiB    int           `key:"max_answer_kib" max:"4096"`
	Price           usage.Price   `key:"price"`
}

// resolveModels fills in where each model is. A key goes only to the server that it
// was given with. One given with none goes to OpenAI, unless it may be meant for
// Azure or for the default model's server.
func (c *Config) resolveModels() {
	if m := c.Model; m.BaseURL == "" && m.APIKey != "" && m.AzureAPIVersion == "" {
		c.Model.BaseURL = openAIURL
	}
	elsewhere := c.Model.AzureAPIVersion != "" || c.Model.BaseURL != "" && c.Model.BaseURL != openAIURL
	for name, m := range c.Models {
		switch {
		case m.BaseURL != "":
		case m.APIKey == "":
			m.BaseURL = c.Model.BaseURL
			m.APIKey = c.Model.APIKey
			m.AzureAPIVersion = cmp.Or(m.AzureAPIVersion, c.Model.AzureAPIVersion)
		case m.AzureAPIVersion == "" && !elsewhere:
			m.BaseURL = openAIURL
		}
		m.Name = cmp.Or(m.Name, name)
		c.Models[name] = m
	}
}

// checkModelNames reports references to models that are not there.
func (c Config) checkModelNames(p *problems) {
	names := slices.Sorted(maps.Keys(c.Models))
	for _, name := range names {
		if name == defaultModel {
			p.addf("models.%s: that is the name of the model under the key model; give this one another", name)
		} else if m := c.Models[name]; m.BaseURL == "" && m.APIKey != "" {
			p.addf("models.%s has a key but no server to send it to; set its base_url (OpenAI's is %s)", name, openAIURL)
		}
	}
	names = append(names, defaultModel)
	checkName := func(key, name string) {
		if name != "" && !slices.Contains(names, name) {
			p.addf("%s: names a model that is not under models; use %s", c.named(key), text.Either(names))
		}
	}
	checkName("fallback_model", c.FallbackModel)
	for _, id := range slices.Sorted(maps.Keys(c.Channels)) {
		for _, name := range c.Channels[id].Models {
			checkName("channels."+id+".models", name)
		}
	}
}
