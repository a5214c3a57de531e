package usage

import (
	"cmp"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Currency is the three-letter code of the currency that prices and budgets are in. It
// only names amounts: nothing is converted. The zero value stands for USD.
type Currency string

// ParseCurrency reads a code in any letter case, or one of the signs that Format writes.
func ParseCurrency(typed string) (Currency, error) {
	for _, known := range []Currency{"USD", "EUR", "GBP", "JPY", "INR"} {
		if typed == known.sign() {
			return known, nil
		}
	}
	if !isCode(typed) {
		return "", errors.New("must be a currency's three-letter code, such as USD or EUR")
	}
	return Currency(strings.ToUpper(typed)), nil
}

func isCode(mark string) bool {
	code := strings.ToUpper(mark)
	return len(code) == 3 && strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

func isSign(mark string) bool {
	r, size := utf8.DecodeRuneInString(mark)
	return size == len(mark) && unicode.Is(unicode.Sc, r) && r != '¢' // cents are no whole units
}

// Code is the three letters.
func (c Currency) Code() string { return cmp.Or(string(c), "USD") }

// sign is empty for a currency that is written with its code.
func (c Currency) sign() string {
	switch c.Code() {
	case "USD":
		return "$"
	case "EUR":
		return "€"
	case "GBP":
		return "£"
	case "JPY":
		return "¥"
	case "INR":
		return "₹"
	}
	return ""
}

// Fits reports whether an amount, as it was typed, names no other currency than this one.
func (c Currency) Fits(typed string) bool {
	_, mark := splitCurrency(typed)
	if mark == "" || mark == c.Code() || mark == c.sign() {
		return true
	}
	// Many currencies share $ or ¥, or have a sign that is not listed here.
	return c.sign() == "" && isSign(mark) && mark != "€"
}

// Format words an amount for people, as $1,234.50, $0.000125 or 12.00 CHF. Only zero shows as zero.
func (c Currency) Format(m Money) string { return c.label(m.rounded()) }

// DescribePrice words a price, unrounded.
func (c Currency) DescribePrice(p Price) string {
	if !p.IsSet() {
		return NoPrice
	}
	input := c.label(p.Input.grouped()) + " in"
	if p.CachedInput != nil {
		input += ", " + c.label(p.CachedInput.grouped()) + " cached"
	}
	return input + " and " + c.label(p.Output.grouped()) + " out, per million tokens"
}

func (c Currency) label(number string) string {
	if c.sign() == "" {
		return number + " " + c.Code()
	}
	return c.sign() + number
}
