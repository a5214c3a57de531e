package budgets_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/test/rig"
	"github.com/parley/parley/internal/tools"
	"github.com/parley/parley/internal/usage"
)

// saveDefault saves a context in a library, and makes it the team's default.
func (o *office) saveDefault(in, name string, sets ...string) library.Item {
	o.t.Helper()
	ctx, shelves, operator := o.t.Context(), o.Bot.Engine.Library, library.OperatorVia("cli")
	saved, err := shelves.Save(ctx, operator, in, library.Draft{Kind: library.Context, Name: name, Text: "Help " + in, Share: in == library.Global})
	o.Check(err)
	saved, err = shelves.SetTools(ctx, operator, in, saved.Item, sets)
	o.Check(err)
	o.Check(shelves.SetTeamDefault(ctx, operator, team, saved.Item))
	return saved.Item
}

func (o *office) slash(line string) string {
	return o.Bot.Command(o.t.Context(), platform.Call{ID: "slash", Place: rig.Channel, Caller: rig.Asker, Line: line}).Text
}

func TestNeitherARenameNorACopyFreesAContextFromItsOwnBudget(t *testing.T) {
	inOffice(t, usage.Limits{Contexts: map[string]usage.OwnLimit{"desk": {TokensPerDay: new(5)}}}, func(t *testing.T, o *office) {
		o.start()
		rename := func(in string, item library.Item, name string) {
			_, err := o.Bot.Engine.Library.Rename(t.Context(), library.OperatorVia("cli"), in, item, name, library.AnyCase)
			o.Check(err)
		}
		const refused = "budget of 5 tokens a day is used up"
		original := o.saveDefault(library.Global, "desk")
		o.WantNotice(o.Say(rig.Channel, "@bot one"), "Re ")
		rename(library.Global, original, "help")
		o.WantNotice(o.Say(rig.Channel, "@bot two"), refused)
		rename(team, o.saveDefault(team, "help"), "support")
		o.WantNotice(o.Say(rig.Channel, "@bot three"), refused)
		o.saveDefault(team, "another")
		o.WantNotice(o.Say(rig.Channel, "@bot four"), "Re ")
		o.wantHeard("W", "owner", 1, "The context ")
	})
}

func TestATurnOfManyRoundsStopsWhenItsBudgetIsUsedUp(t *testing.T) {
	inOffice(t, usage.Limits{Team: usage.Limit{TokensPerDay: 100_000}}, func(t *testing.T, o *office) {
		o.ToolSets = &tools.Registry{}
		o.Check(o.ToolSets.Add(tools.BuiltIn("wiki", tools.Tool{
			Name: "read", Schema: json.RawMessage(`{"type":"object"}`), ReadOnly: true, Unattended: true,
			Run: func(context.Context, tools.Call) (tools.Result, error) {
				o.spend(team, "colleague", usage.Amount{Input: 60_000})
				return tools.Result{Text: "a page"}, nil
			},
		})))
		o.start()
		o.saveDefault(team, "desk", "wiki")
		for _, id := range []string{"a", "b", "c", "d"} {
			o.Model.Next(rig.Answer{Calls: []llm.ToolCall{{ID: id, Name: "read", Arguments: "{}"}}})
		}
		asked := o.Say(rig.Channel, "@bot dig")
		o.WantNotice(asked, "budget of 100000 tokens a day is used up")
		o.WantOutcome(asked, outcome.OverBudget)
		rig.Equal(t, "the model's calls", o.Model.Calls(), 3)
	})
}

func TestATurnOnAModelWithNoPriceIsRefusedUnderABudgetInMoney(t *testing.T) {
	inOffice(t, hundredAMonth, func(t *testing.T, o *office) {
		o.start()
		o.WantNotice(o.Say(rig.Channel, "@bot hello"), "has no price")
		rig.Equal(t, "the model's calls", o.Model.Calls(), 0)
	})
}

func TestStatusAndUsageGiveOneFigureThatForgetMeLeavesAlone(t *testing.T) {
	inOffice(t, usage.Limits{User: hundredAMonth.Team, Team: hundredAMonth.Team}, func(t *testing.T, o *office) {
		o.start()
		o.spend(team, rig.Asker.ID, dollars(12))
		o.spend(rig.Platform+":X", rig.Asker.ID, dollars(5))
		if said := o.slash("forget-me confirm"); !strings.Contains(said, "emoved") {
			t.Errorf("forget-me says %q", said)
		}
		for command, figures := range map[string]int{"status": 2, "usage": 5} {
			if said := o.slash(command); strings.Count(said, "12.00") != figures {
				t.Errorf("%s does not give the figure %d times: %s", command, figures, said)
			}
		}
	})
}
