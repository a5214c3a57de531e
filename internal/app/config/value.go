package config

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/parley/parley/internal/usage"
)

const curlyQuotes = "“”„‘’‚«»"

// trimPasted undoes what copying from a document adds around a value: space,
// invisible characters and curly quotes.
func trimPasted(value string) string {
	blank := func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }
	return strings.TrimFunc(trimQuotes(strings.TrimFunc(value, blank), curlyQuotes), blank)
}

func trimQuotes(value, quotes string) string {
	runes := []rune(value)
	if last := len(runes) - 1; last > 0 && strings.ContainsRune(quotes, runes[0]) && strings.ContainsRune(quotes, runes[last]) {
		return string(runes[1:last])
	}
	return value
}

// assign parses an entry into a setting's field. An empty entry leaves it zero.
func assign(target reflect.Value, e entry, tag reflect.StructTag) error {
	switch {
	case e.value == "" && e.items == nil:
		return nil
	case e.fromFile:
		content, err := readFile(e.value)
		if err != nil {
			return fmt.Errorf("the file it names: %w", err)
		}
		e.value = trimPasted(content)
		if e.value == "" {
			return errors.New("the file it names is empty; put the value in it")
		}
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return parse(target.Elem(), e.value, tag)
	case reflect.Slice:
		return parseList(target, e, tag)
	default:
		return parse(target, e.value, tag)
	}
}

func parseList(target reflect.Value, e entry, tag reflect.StructTag) (err error) {
	items := e.items
	if items == nil && tag.Get("form") == "command" {
		if items, err = splitCommand(e.value); err != nil {
			return err
		}
	} else if items == nil {
		items = strings.Split(e.value, ",")
	}
	for i, item := range items {
		item = trimPasted(item)
		if item == "" {
			continue
		}
		element := reflect.New(target.Type().Elem()).Elem()
		if err := parse(element, item, tag); err != nil {
			return fmt.Errorf("item %d %w", i+1, err)
		}
		target.Set(reflect.Append(target, element))
	}
	return nil
}

func parse(target reflect.Value, value string, tag reflect.StructTag) (err error) {
	switch field := target.Addr().Interface().(type) {
	case *string:
		*field, err = parseText(value, tag)
	case *Secret:
		*field, err = parseSecret(value, tag)
	case *Pairs:
		*field, err = parsePairs(value)
	case *JSONSchema:
		*field, err = parseJSONSchema(value)
	case *usage.Money:
		*field, err = parseMoney(value, tag)
	case *usage.Currency:
		*field, err = usage.ParseCurrency(value)
	case *bool:
		*field, err = parseBool(value)
	case *int:
		*field, err = parseInRange(value, tag, strconv.Atoi, "a whole number, in digits only,")
	case *float64:
		*field, err = parseInRange(value, tag, parseFloat, "a number, with a point for decimals,")
	case *time.Duration:
		*field, err = parseInRange(strings.ToLower(value), tag, time.ParseDuration, "a duration with a unit (ms, s, m or h, as in 1m30s)")
	default:
		err = fmt.Errorf("has the unsupported type %s", target.Type())
	}
	return err
}

func parseText(value string, tag reflect.StructTag) (string, error) {
	if choices, ok := tag.Lookup("oneof"); ok {
		allowed := strings.Split(choices, ",")
		value = strings.ToLower(value)
		if !slices.Contains(allowed, value) {
			return "", fmt.Errorf("must be one of %s", strings.Join(allowed, ", "))
		}
	}
	if strings.TrimLeft(value, curlyQuotes) != value {
		return "", errors.New("starts with a curly quote that is not closed; use straight quotes, or none")
	}
	if strings.ContainsFunc(value, unicode.IsControl) {
		return "", errors.New("holds a line break or a control character; write it on one line")
	}
	return checkForm(tag.Get("form"), value)
}

func parseSecret(value string, tag reflect.StructTag) (Secret, error) {
	stray := func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) || strings.ContainsRune(curlyQuotes, r) }
	if strings.ContainsFunc(value, stray) {
		return "", errors.New("holds a space, a line break, a curly quote or an invisible character; copy the secret again, by itself")
	}
	value, err := parseText(value, tag)
	return Secret(value), err
}

func parseBool(value string) (bool, error) {
	switch strings.ToLower(value) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, errors.New("must be true or false")
}

func parseFloat(value string) (float64, error) { return strconv.ParseFloat(value, 64) }

func parseInRange[T cmp.Ordered](value string, tag reflect.StructTag, read func(string) (T, error), kind string) (T, error) {
	lowest := cmp.Or(tag.Get("min"), "0")
	number, valueErr := read(value)
	low, lowErr := read(lowest)
	// Asked this way round, NaN is out of range.
	ok := valueErr == nil && lowErr == nil && number >= low
	bounds := "of at least " + lowest
	if highest, bounded := tag.Lookup("max"); bounded {
		high, highErr := read(highest)
		ok = ok && highErr == nil && number <= high
		bounds = "from " + lowest + " to " + highest
	}
	if !ok {
		return number, fmt.Errorf("must be %s %s", kind, bounds)
	}
	return number, nil
}
