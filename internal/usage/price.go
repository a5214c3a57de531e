package usage

import (
	"cmp"
	"math/bits"

	"github.com/parley/parley/internal/llm"
)

const (
	// pricedTokens is how many tokens a price is for.
	pricedTokens = 1_000_000
	// maxCallTokens is far above any model's window. A server that claims more for one
	// call is not believed, so that no sum can overflow.
	maxCallTokens = 1_000_000_000
)

// Price is what a million tokens of one model cost. A nil field was not given, and 0 is a
// price. The tags name its settings.
type Price struct {
	Input *Money `key:"input"`
	// CachedInput is Input unless it is given.
	CachedInput *Money `key:"cached_input"`
	Output      *Money `key:"output"`
}

// IsSet reports whether the model has a price.
func (p Price) IsSet() bool { return p.Input != nil && p.Output != nil }

// Charge returns what one call to the model used, at this price. It counts no turn.
func (p Price) Charge(call llm.Usage) Amount {
	believed := func(tokens int) int64 { return int64(min(max(tokens, 0), maxCallTokens)) }
	used := Amount{Input: believed(call.Input), Output: believed(call.Output)}
	used.Cached = min(believed(call.Cached), used.Input)
	if call.Estimated {
		used.Estimated = used.Tokens()
	}
	if p.IsSet() {
		used.Priced = used.Tokens()
		used.Cost = p.Input.times(used.Input-used.Cached) + cmp.Or(p.CachedInput, p.Input).times(used.Cached) + p.Output.times(used.Output)
	}
	return used
}

// times is what so many tokens cost at a price of m, to the nearest billionth and at most MaxMoney.
func (m Money) times(tokens int64) Money {
	high, low := bits.Mul64(uint64(m), uint64(tokens))
	low, carry := bits.Add64(low, pricedTokens/2, 0)
	if high+carry >= pricedTokens { // the quotient would not fit
		return MaxMoney
	}
	cost, _ := bits.Div64(high+carry, low, pricedTokens)
	return Money(min(cost, uint64(MaxMoney)))
}
