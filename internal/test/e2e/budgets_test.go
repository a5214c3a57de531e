package e2e

import (
	"testing"

	fakemodel "github.com/parley/parley/internal/test/fakes/model"
)

func TestABudgetThatIsSetInMidMonthRefusesAndItsAdminIsTold(t *testing.T) {
	onEachPlatform(t, onRedis, func(t *testing.T, w *world) {
		settings := []string{"PARLEY_MODEL_PRICE_INPUT=0", "PARLEY_MODEL_PRICE_OUTPUT=100000"}
		unlimited := w.start(settings...)
		w.model.Next(fakemodel.Says(prose(1900)))
		has(t, w.answer(w.send(w.asking(asker, w.channel))), "word0")
		unlimited.stop()

		settings = append(settings, "PARLEY_LIMITS_TEAM_COST_PER_MONTH=$2", "PARLEY_ACCESS_ADMINS="+newOffice(w).idOf(colleague))
		w.start(settings...)
		w.start(settings...)
		w.limited(w.asking(asker, w.newChannel()), "team's budget of $2.00 a month is used up", "It renews on 1 ")
		direct := w.dm(colleague)
		w.until("the notice", func() bool { return len(w.replies(direct)) > 0 })
		equal(t, "the notices", len(w.replies(direct)), 1)
		has(t, w.replies(direct)[0].text, "reached 80%", "The whole team", "of $2.00 used this month")
	})
}

func TestAChannelsOwnBudgetInMoneyIsSpentOverTwoInstances(t *testing.T) {
	onEachPlatform(t, onRedis, func(t *testing.T, w *world) {
		settings := []string{"PARLEY_MODEL_PRICE_INPUT=0", "PARLEY_MODEL_PRICE_OUTPUT=1000", "PARLEY_LIMITS_CHANNELS_" + w.channel.channel + "_COST_PER_MONTH=2"}
		w.model.Handle(func(c *fakemodel.Call) { // an answer costs $1
			c.Text("Paid for")
			c.Raw(`data: {"usage":{"prompt_tokens":10,"completion_tokens":1000}}` + "\n\ndata: [DONE]\n\n")
		})
		first := w.start(settings...)
		has(t, w.answer(w.send(w.asking(asker, w.channel))), "Paid for")
		w.start(settings...)
		first.stop()
		has(t, w.answer(w.send(w.asking(colleague, w.channel))), "Paid for")
		w.limited(w.asking(asker, w.channel), "This channel's budget of $2.00 a month is used up, with $2.00 spent", "It renews on 1 ")
		has(t, w.answer(w.send(w.asking(asker, w.newChannel()))), "Paid for")
	})
}
