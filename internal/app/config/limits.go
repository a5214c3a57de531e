package config

import (
	"maps"
	"slices"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/text"
	"github.com/parley/parley/internal/usage"
)

// resolveTeamLimits puts each team's own limits under the key that its usage is counted by.
func (c *Config) resolveTeamLimits(p *problems) {
	if len(c.Limits.Teams) == 0 {
		return
	}
	resolved, typed := map[string]usage.OwnLimit{}, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(c.Limits.Teams)) {
		team, err := locate.Teams(c.Teams).Find(name)
		first, repeated := typed[team]
		if refused, ok := refusal.From(err); ok {
			p.addf("limits.teams: %s", refused.Message)
		} else if repeated {
			p.addf("limits.teams.%s and limits.teams.%s are one team; give its limits once", first, name)
		} else {
			typed[team] = name
			resolved[team] = c.Limits.Teams[name]
		}
	}
	c.Limits.Teams = resolved
}

// checkBudgetsHavePrices refuses a budget in money beside a model whose calls it could not count.
func (c Config) checkBudgetsHavePrices(p *problems) {
	limits := c.Limits.ByKey()
	maps.DeleteFunc(limits, func(_ string, limit usage.Limit) bool { return limit.CostPerMonth == 0 })
	if len(limits) == 0 {
		return
	}
	budget := c.named("limits." + slices.Min(slices.Collect(maps.Keys(limits))) + ".cost_per_month")
	models := c.modelsByKey()
	for _, key := range c.UnpricedModels() {
		if name := models[key].Name; name != "" { // checkModel reports a model that is not set up
			p.addf("%s is a budget in money, but the model %s has no price; set %s.price.input and %s.price.output, to 0 if it is free",
				budget, text.Quote(name), key, key)
		}
	}
}
