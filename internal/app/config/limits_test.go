package config

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parley/parley/internal/usage"
)

func TestOwnLimitsAreReadAsPeopleNameTheirHolders(t *testing.T) {
	got := given{env: []string{"PARLEY_LIMITS_USERS_U0456EFGH_TOKENS_PER_DAY=0"}, yaml: `
teams: {acme: [T0123ABCD, 1234]}
limits:
  user: {cost_per_month: $20}
  users: {u0123abcd: {cost_per_month: 100}, 123456789012345678: {turns_per_hour: 5}}
  channels: {C0123ABCD: {tokens_per_day: 7}}
  contexts: {Code Review: {cost_per_month: 0}}
  teams: {Acme: {cost_per_month: 900}, t0999zzzz: {tokens_per_day: 9}}`}.load(t).Limits
	want := usage.Limits{
		User: usage.Limit{CostPerMonth: 20 * usage.Unit},
		Users: map[string]usage.OwnLimit{
			"U0123ABCD": {CostPerMonth: new(100 * usage.Unit)}, "123456789012345678": {TurnsPerHour: new(5)}, "U0456EFGH": {TokensPerDay: new(0)},
		},
		Channels: map[string]usage.OwnLimit{"C0123ABCD": {TokensPerDay: new(7)}},
		Contexts: map[string]usage.OwnLimit{"code review": {CostPerMonth: new(usage.Money)}},
		Teams:    map[string]usage.OwnLimit{"slack:T0123ABCD": {CostPerMonth: new(900 * usage.Unit)}, "slack:T0999ZZZZ": {TokensPerDay: new(9)}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAMistypedHolderIsRefused(t *testing.T) {
	for limits, want := range map[string]string{
		"users: {alice: {tokens_per_day: 1}}":                           "name one person by their ID",
		"users: {S0123ABCD: {tokens_per_day: 1}}":                       "name one person by their ID",
		"channels: {general: {tokens_per_day: 1}}":                      "name the channel by its ID",
		"teams: {amce: {tokens_per_day: 1}}":                            "is no team",
		"teams: {acme: {tokens_per_day: 1}, 1234: {tokens_per_day: 2}}": "are one team",
		"users: {U0123ABCD: {cost_per_mnoth: 1}}":                       "did you mean limits.users.U0123ABCD.cost_per_month",
		"user: {cost_per_month: 1,500}":                                 "a comma ends the value",
		"user: {tokens_per_day: 2,000,000}":                             "a comma ends the value",
		"team: {cost_per_month: 1.500}":                                 "could mark thousands",
		"contexts: {sre: {cost_per_month: 12.000 USD}}":                 "could mark thousands",
		"users: {cost_per_month: 5}":                                    "limits.users takes an ID or a name first",
		"contexts: {sre: {cost_per_month: lots}}":                       "must be an amount of money",
	} {
		_, err := Load(given{yaml: "teams: {acme: [T0123ABCD, 1234]}\nlimits: {" + limits + "}"}.sources(t))
		wantError(t, err, want)
	}
}

func TestABudgetInMoneyNeedsAPriceForEveryModel(t *testing.T) {
	const models = "model: {base_url: 'http://localhost:1/v1', name: small, price: {input: 0, output: 0}}\nmodels: {large: {name: large-2}}\n"
	err := given{yaml: models + "limits: {channels: {C0123ABCD: {cost_per_month: 5}}}"}.load(t).CheckServe()
	for _, want := range []string{"limits.channels.C0123ABCD.cost_per_month (p.yaml:3)", "large-2", "models.large.price.input"} {
		wantError(t, err, want)
	}
	if err := (given{yaml: models + "limits: {user: {tokens_per_day: 5, cost_per_month: 0}}"}).load(t).CheckServe(); err != nil {
		t.Error(err)
	}
}
