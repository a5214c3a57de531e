package usage

import (
	"strings"
	"testing"

	"github.com/parley/parley/internal/llm"
)

func TestMoneyIsReadExactlyAsPeopleTypeIt(t *testing.T) {
	for exact, spellings := range map[string][]string{
		"0":           {"0", "0.00", "$0"},
		"0.25":        {"0.25", "$0.25", "0,25", ".25", "0,25 €", "€ 0,25", "usd 0.25", "0.250000000000", " 0.25\u00a0CHF "},
		"0.075":       {"0.075", "0,075"},
		"0.000000001": {"0.000000001"},
		"1.25":        {"1.250", "1,25"},
		"1000":        {"1000", "$1,000", "1 000", "1'000", "1_000", "1,000.00", "1.000,00", "1\u202f000 €"},
		"1234567.5":   {"1,234,567.5", "1.234.567,5"},
		"1000000":     {"1,000,000", "1.000.000"},
	} {
		for _, typed := range spellings {
			if got, err := ParseMoney(typed); err != nil || got.Decimal() != exact {
				t.Errorf("%q is %s, %v; want %s", typed, got.Decimal(), err, exact)
			}
		}
	}
}

func TestUnclearMoneyIsRefusedWithItsReason(t *testing.T) {
	for reason, spellings := range map[string][]string{
		"an amount of money":    {"", "$", ".", "free", "1e-3", "25c", "25¢", "5k", "0.25/1M", "1.2.3", "1,00,0", "NaN", "+1", "bash.25", "$1 €", "0,000,250"},
		"negative":              {"-1", "$-1", "-$1"},
		"thousands or decimals": {"1,250", "1,000 €"},
		"9 decimals":            {"0.0000000001"},
		"at most 1000000000":    {"1000000001", strings.Repeat("9", 40)},
	} {
		for _, typed := range spellings {
			if got, err := ParseMoney(typed); err == nil || !strings.Contains(err.Error(), reason) {
				t.Errorf("%q is %s, %v; want %q", typed, got.Decimal(), err, reason)
			}
		}
	}
}

func TestOnlyZeroIsShownAsZero(t *testing.T) {
	for m, want := range map[Money]string{
		0: "$0.00", 1: "$0.000000001", 125_400: "$0.000125", Unit / 4: "$0.25", Unit - 1: "$1.00", 1_234_565_000_000: "$1,234.57", MaxMoney: "$1,000,000,000.00",
	} {
		if got := Currency("").Format(m); got != want {
			t.Errorf("%d is %s, want %s", m, got, want)
		}
	}
	if got := Currency("CHF").Format(12 * Unit); got != "12.00 CHF" {
		t.Errorf("got %s", got)
	}
}

func TestACallIsChargedAndDescribed(t *testing.T) {
	price := Price{Input: new(2 * Unit), CachedInput: new(Unit / 2), Output: new(8 * Unit)}
	call := llm.Usage{Input: 1_000_000, Cached: 400_000, Output: 100_000}
	guess := llm.Usage{Input: 500_000, Estimated: true}
	for want, used := range map[string]Amount{
		"$2.20":                      price.Charge(call),
		"$2.80":                      Price{Input: price.Input, Output: price.Output}.Charge(call),
		"$2.00":                      Price{Input: price.Input, CachedInput: new(Money), Output: price.Output}.Charge(call),
		"$0.00":                      Price{Input: new(Money), Output: new(Money)}.Charge(call),
		"$0.00000001":                Price{Input: new(Unit / 100), Output: new(Money)}.Charge(llm.Usage{Input: 1}),
		"$1,000,000,000.00":          Price{Input: new(MaxMoney), Output: new(Money)}.Charge(llm.Usage{Input: 1 << 62, Output: -1}),
		"no price":                   Price{}.Charge(guess),
		"$1.00 (estimated)":          price.Charge(guess),
		"$3.20 (partly estimated)":   price.Charge(guess).Plus(price.Charge(call)),
		"$2.20 (some with no price)": price.Charge(call).Plus(Amount{Input: 1}),

		"$1.00 (partly estimated; some with no price)": price.Charge(guess).Plus(Amount{Input: 1}),
	} {
		if got := Currency("USD").Describe(used); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
