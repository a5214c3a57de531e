package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode"
)

const (
	defaultStall    = 2 * time.Minute
	defaultMaxBytes = 256 << 10
)

// checked returns cfg with its defaults filled in. Its errors never quote the
// URL or the key.
func (cfg Config) checked() (Config, error) {
	cfg.APIKey = strings.TrimSpace(cfg.APIKey)
	cfg.Stall = cmp.Or(cfg.Stall, defaultStall)
	cfg.MaxBytes = cmp.Or(cfg.MaxBytes, defaultMaxBytes)
	cfg.BaseURL = strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(cfg.BaseURL), "/"), "/chat/completions")
	if cfg.AzureAPIVersion != "" {
		cfg.BaseURL = strings.TrimSuffix(strings.TrimSuffix(cfg.BaseURL, "/openai/v1"), "/openai")
	}
	base, err := url.Parse(cfg.BaseURL)
	switch {
	case cfg.BaseURL == "":
		return cfg, errors.New("the model's base URL is not set")
	case err != nil || base.Hostname() == "" || (base.Scheme != "http" && base.Scheme != "https"):
		return cfg, errors.New("the model's base URL must start with http:// or https:// and a host, as in http://localhost:11434/v1")
	case strings.ContainsAny(cfg.BaseURL, "?#"):
		return cfg, errors.New("the model's base URL must not hold ? or #; Azure's API version is a setting of its own")
	case strings.TrimSpace(cfg.Model) == "":
		return cfg, errors.New("the model's name is not set")
	case strings.ContainsFunc(cfg.APIKey, unicode.IsControl):
		return cfg, errors.New("the model's API key holds a line break or another control character")
	case cfg.Retries < 0 || cfg.Stall < 0 || cfg.MaxBytes < 0 || cfg.Options.MaxTokens < 0:
		return cfg, errors.New("the model's retries, stall limit, byte limit and token limit must not be negative")
	}
	return cfg, checkTokenField(cfg.TokenField)
}

func checkTokenField(field string) error {
	if field != "" && field != maxTokensField && field != maxCompletionTokensField {
		return fmt.Errorf("the model's token field is %q: use %s or %s", field, maxTokensField, maxCompletionTokensField)
	}
	return nil
}
