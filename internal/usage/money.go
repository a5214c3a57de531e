package usage

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Money is an amount in billionths of the currency's unit. At that size one token of a
// cheap model still costs something, and sums are exact.
type Money int64

const (
	// Unit is one dollar, one euro, or one of whatever the currency is.
	Unit Money = 1_000_000_000
	// MaxMoney is the most that ParseMoney reads.
	MaxMoney = 1_000_000_000 * Unit

	decimals = 9
)

var errNotMoney = errors.New("must be an amount of money, such as 0.25 or 500")

// ParseMoney reads an amount as people type it: 0.25, $0.25, 0,25 €, 1,000.50 or 500 USD.
// Its errors follow a setting's name, and do not quote the value.
func ParseMoney(typed string) (Money, error) {
	number, mark := splitCurrency(typed)
	if strings.HasPrefix(strings.TrimSpace(typed), "-") || strings.HasPrefix(number, "-") {
		return 0, errors.New("must not be negative")
	}
	whole, fraction, err := splitDecimals(number, mark == "$" || mark == "£")
	if err != nil {
		return 0, err
	}
	if digits := whole + fraction; digits == "" || strings.Trim(digits, "0123456789") != "" {
		return 0, errNotMoney
	}
	fraction = strings.TrimRight(fraction, "0")
	if len(fraction) > decimals {
		return 0, fmt.Errorf("must have at most %d decimals", decimals)
	}
	amount, err := strconv.ParseInt(whole+fraction+strings.Repeat("0", decimals-len(fraction)), 10, 64)
	if err != nil || Money(amount) > MaxMoney {
		return 0, fmt.Errorf("must be at most %s", MaxMoney.Decimal())
	}
	return Money(amount), nil
}

// splitCurrency takes a currency's sign or three-letter code off either end of an amount.
func splitCurrency(typed string) (number, mark string) {
	isMark := func(r rune) bool { return unicode.Is(unicode.Sc, r) || unicode.IsLetter(r) }
	typed = strings.TrimSpace(typed)
	number = strings.TrimLeftFunc(typed, isMark)
	mark = strings.TrimSuffix(typed, number)
	if mark == "" {
		number = strings.TrimRightFunc(typed, isMark)
		mark = strings.TrimPrefix(typed, number)
	}
	if !isSign(mark) && !isCode(mark) {
		return typed, ""
	}
	return strings.TrimSpace(number), strings.ToUpper(mark)
}

// splitDecimals returns the digits on either side of the decimal point or comma.
func splitDecimals(number string, commaGroups bool) (whole, fraction string, err error) {
	last := strings.LastIndexAny(number, ".,")
	if last < 0 {
		return ungroup(number), "", nil
	}
	whole, fraction = number[:last], number[last+1:]
	mayGroup := number[last] == ',' && len(fraction) == 3 && strings.Trim(whole, "0") != "" && !strings.Contains(whole, ".")
	switch {
	case strings.IndexByte(whole, number[last]) >= 0, mayGroup && commaGroups:
		return ungroup(number), "", nil
	case mayGroup:
		return "", "", errors.New("has a comma that could mark thousands or decimals; leave it out, or write a point for decimals")
	}
	return ungroup(whole), fraction, nil
}

// ungroup removes the marks between thousands. It leaves a number alone if they are misplaced.
func ungroup(whole string) string {
	at := strings.IndexFunc(whole, func(r rune) bool { return strings.ContainsRune(",._'’", r) || unicode.IsSpace(r) })
	if at < 1 || at > 3 || whole[0] == '0' {
		return whole
	}
	groups := strings.Split(whole, string([]rune(whole[at:])[0]))
	for _, group := range groups[1:] {
		if len(group) != 3 {
			return whole
		}
	}
	return strings.Join(groups, "")
}

// Decimal is the exact amount with no currency, such as 0.000125 or 12.
func (m Money) Decimal() string {
	exact := fmt.Sprintf("%d.%0*d", m/Unit, decimals, m%Unit)
	return strings.TrimSuffix(strings.TrimRight(exact, "0"), ".")
}

// rounded has two decimals, and below one unit as many more as show three digits.
func (m Money) rounded() string {
	step := Unit / 100
	for m > 0 && step > 1 && m < 100*step {
		step /= 10
	}
	return ((m + step/2) / step * step).grouped()
}

// grouped is exact, with commas between thousands and at least two decimals.
func (m Money) grouped() string {
	whole, fraction, _ := strings.Cut(m.Decimal(), ".")
	for at := len(whole) - 3; at > 0; at -= 3 {
		whole = whole[:at] + "," + whole[at:]
	}
	return whole + "." + fraction + strings.Repeat("0", max(2-len(fraction), 0))
}
