package config

import (
	"slices"
	"testing"

	"github.com/parley/parley/internal/usage"
)

func TestAPriceIsExactAndBelongsToOneModel(t *testing.T) {
	for name, g := range map[string]given{
		"YAML":      {yaml: "model:\n  price:\n    input: 0.1\n    cached_input: 0\n    output: $0.30\nmodels.fast.name: m"},
		"in euros":  {yaml: "currency: eur\nmodel:\n  price:\n    input: 0,10 €\n    cached_input: 0\n    output: 0,3\nmodels.fast.name: m"},
		"variables": env("PARLEY_MODEL_PRICE_INPUT=$0.1", "PARLEY_MODEL_PRICE_CACHED_INPUT=0", "PARLEY_MODEL_PRICE_OUTPUT=.3", "PARLEY_MODELS_FAST_NAME=m"),
	} {
		t.Run(name, func(t *testing.T) {
			c := g.load(t)
			if p := c.Model.Price; *p.Input != usage.Unit/10 || *p.CachedInput != 0 || *p.Output != 3*usage.Unit/10 {
				t.Errorf("got %d, %d and %d", *p.Input, *p.CachedInput, *p.Output)
			}
			if got := c.UnpricedModels(); !slices.Equal(got, []string{"models.fast"}) {
				t.Errorf("the unpriced models are %q", got)
			}
		})
	}
}

func TestThreeDecimalsAreReadWhereTheyCannotBeThousands(t *testing.T) {
	c := given{yaml: "model.price: {input: 1.125, output: 2}\nlimits: {user: {cost_per_month: 0.125}, team: {cost_per_month: '1.500,00'}}"}.load(t)
	got := []string{c.Model.Price.Input.Decimal(), c.Limits.User.CostPerMonth.Decimal(), c.Limits.Team.CostPerMonth.Decimal()}
	if want := []string{"1.125", "0.125", "1500"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestABadPriceNamesItsSetting(t *testing.T) {
	for want, g := range map[string]given{
		"model.price needs both input and output":                     {yaml: "model.price.input: 1"},
		"models.fast.price needs both input and output":               env("PARLEY_MODELS_FAST_PRICE_CACHED_INPUT=1"),
		"model.price.input (p.yaml:1): must be an amount of money":    {yaml: "model.price.input: cheap"},
		"model.price.input (p.yaml:1): is not in USD":                 {yaml: "model.price.input: 1 €\nmodel.price.output: 1"},
		"model.price.input (p.yaml:1): is not in EUR":                 {yaml: "model.price.input: $1\nmodel.price.output: 1\ncurrency: €"},
		"model.price (p.yaml:1): inside { }, a comma ends the value":  {yaml: "model.price: {input: 0,25, output: 2}"},
		"currency (p.yaml:1): must be a currency's three-letter code": {yaml: "currency: dollars"},
	} {
		t.Run(want, func(t *testing.T) {
			_, err := Load(g.sources(t))
			wantError(t, err, want)
		})
	}
}
