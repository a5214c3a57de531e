package usage

import "math"

// Amount is what was used.
type Amount struct {
	Turns, Input, Output int64
	// Cached is the part of Input that the provider read from its cache.
	Cached int64
	// Priced is the tokens whose model had a price at the time, and Cost is what those cost.
	Priced int64
	Cost   Money
	// Estimated is the tokens for which the provider gave no count.
	Estimated int64
}

// Tokens is the input and the output together.
func (a Amount) Tokens() int64 { return a.Input + a.Output }

// Unpriced is the tokens that Cost leaves out.
func (a Amount) Unpriced() int64 { return a.Tokens() - a.Priced }

// Plus returns the sum of two amounts.
func (a Amount) Plus(b Amount) Amount {
	return Amount{
		Turns: a.Turns + b.Turns, Input: a.Input + b.Input, Output: a.Output + b.Output, Cached: a.Cached + b.Cached,
		Priced: a.Priced + b.Priced, Cost: a.Cost + min(b.Cost, math.MaxInt64-a.Cost), Estimated: a.Estimated + b.Estimated,
	}
}

// NoPrice stands for the cost of tokens whose model had no price.
const NoPrice = "no price"

// Describe words what an amount cost, with all that makes the figure inexact: "$1.20",
// "$1.20 (estimated)", "$1.20 (partly estimated; some with no price)" or "no price".
func (c Currency) Describe(a Amount) string {
	if caveat := a.Caveat(); caveat != "" {
		return c.Figure(a) + " (" + caveat + ")"
	}
	return c.Figure(a)
}

// Figure is Describe without the caveat, for a page that shows that apart. Where no token
// was used it is a dash, since a zero would claim that there is a price.
func (c Currency) Figure(a Amount) string {
	switch {
	case a.Tokens() == 0:
		return "-"
	case a.Priced == 0:
		return NoPrice
	}
	return c.Format(a.Cost)
}

// Caveat says what makes a cost inexact. It is empty if nothing does, or if there is no cost.
func (a Amount) Caveat() string {
	var estimate string
	switch {
	case a.Priced == 0:
		return ""
	case a.Estimated > 0 && a.Estimated == a.Tokens():
		estimate = "estimated"
	case a.Estimated > 0:
		estimate = "partly estimated"
	}
	switch {
	case a.Unpriced() == 0:
		return estimate
	case estimate == "":
		return "some with " + NoPrice
	}
	return estimate + "; some with " + NoPrice
}

// counters are an amount under the stored names of its figures. Every account has a count
// of input, by which it is found. The figures that are mostly zero are left out when they are.
func (a Amount) counters(account string) map[string]int64 {
	counts := map[string]int64{counter(account, "turns"): a.Turns, counter(account, "input"): a.Input, counter(account, "output"): a.Output}
	for name, figure := range map[string]int64{"cached": a.Cached, "priced": a.Priced, "cost": int64(a.Cost), "estimated": a.Estimated} {
		if figure != 0 {
			counts[counter(account, name)] = figure
		}
	}
	return counts
}

// amountIn reads what counters wrote.
func amountIn(counts map[string]int64, account string) Amount {
	figure := func(name string) int64 { return counts[counter(account, name)] }
	return Amount{
		Turns: figure("turns"), Input: figure("input"), Output: figure("output"), Cached: figure("cached"),
		Priced: figure("priced"), Cost: Money(figure("cost")), Estimated: figure("estimated"),
	}
}
