package config

import (
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"github.com/parley/parley/internal/usage"
)

// pointedThousands is how much of Europe writes 1500.
var pointedThousands = regexp.MustCompile(`^[^\d.,]*[1-9]\d{0,2}\.\d{3}\D*$`)

// parseMoney refuses 1.500 as a budget, which would be a thousandth of what was likely meant.
// A price may well have three decimals.
func parseMoney(value string, tag reflect.StructTag) (usage.Money, error) {
	if tag.Get("key") == "cost_per_month" && pointedThousands.MatchString(value) {
		return 0, errors.New("has a point that could mark thousands or decimals; leave it out, or write two decimals")
	}
	return usage.ParseMoney(value)
}

// modelsByKey returns every model under its key in the settings: model or models.<id>.
func (c Config) modelsByKey() map[string]Model {
	models := map[string]Model{"model": c.Model}
	for name, m := range c.Models {
		models["models."+name] = m
	}
	return models
}

// UnpricedModels returns the keys of the models that have no price: model or models.<id>.
func (c Config) UnpricedModels() []string {
	models := c.modelsByKey()
	maps.DeleteFunc(models, func(_ string, m Model) bool { return m.Price.IsSet() })
	return slices.Sorted(maps.Keys(models))
}

// checkPrices refuses half a price, which would count the other half as free.
func (c Config) checkPrices(p *problems) {
	models := c.modelsByKey()
	for _, key := range c.UnpricedModels() {
		if models[key].Price != (usage.Price{}) {
			p.addf("%s.price needs both input and output; give 0 for one that is free", key)
		}
	}
}

// checkCurrency refuses an amount that is written in another currency than it would be shown in.
func (c Config) checkCurrency(l *loader, p *problems) {
	for _, name := range slices.Sorted(maps.Keys(l.winners)) {
		given := l.winners[name]
		setting, _, _ := l.schema.byPath(given.path)
		isMoney := setting.field.Type == reflect.TypeFor[usage.Money]() || setting.field.Type == reflect.TypeFor[*usage.Money]()
		if isMoney && !c.Currency.Fits(given.value) {
			p.addf("%s: is not in %s, and nothing is converted; set currency to the code that all prices and budgets are in", given.origin, c.Currency.Code())
		}
	}
}
