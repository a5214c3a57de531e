package engine

import (
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/usage"
)

// bill counts the calls of one turn or one summary, each under the model that it went to
// and at that model's price.
type bill struct {
	engine *Engine
	// account names the model of the calls in unrecorded.
	account           usage.Account
	unrecorded, total usage.Amount
}

func (b *bill) add(m *model, calls []llm.Usage) {
	for _, call := range calls {
		b.turnTo(m)
		used := m.Price.Charge(call)
		b.engine.Observer.Used(m.label(), used, b.engine.Usage.Currency)
		b.unrecorded = b.unrecorded.Plus(used)
		b.total = b.total.Plus(used)
	}
}

// addTurn counts the turn itself, under the model that ended it.
func (b *bill) addTurn(m *model) {
	b.turnTo(m)
	b.unrecorded.Turns++
}

func (b *bill) turnTo(m *model) {
	if b.account.Model != m.Name {
		b.record()
		b.account.Model = m.Name
	}
}

// record passes on to the ledger what it does not have yet.
func (b *bill) record() {
	if b.unrecorded != (usage.Amount{}) {
		b.engine.Usage.Record(b.account, b.unrecorded)
		b.unrecorded = usage.Amount{}
	}
}
